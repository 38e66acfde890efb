#include "engine/learn/leave_one_out.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/families.h"
#include "kernels/simd/passes.h"
#include "kernels/terms_in_use.h"

namespace sortal {
namespace {

// A real cell's score as the kernels give it, less what is the same whatever the class's statistics.
class RealScore {
 public:
  RealScore(const Schema& schema, const Term& term, const double* sums) : normal_(term.family == Family::kNormal) {
    const RealFeature& feature = schema.real()[term.feature];
    if (normal_) {
      const NormalPosterior posterior(schema, feature, sums);
      centre_ = posterior.mean;
      slope_ = -0.5 / posterior.variance();
      constant_ = posterior.log_peak();
      return;
    }
    const NumericScale& scale = *schema.columns()[feature.column].scale;
    const double mean = PoissonPosterior(schema, feature, sums).mean();
    slope_ = scale.spread * std::log(mean);
    constant_ = scale.centre * std::log(mean) - mean;
  }

  double of(double z) const { return constant_ + slope_ * (normal_ ? (z - centre_) * (z - centre_) : z); }

 private:
  bool normal_;
  double centre_ = 0;
  double slope_ = 0;
  double constant_ = 0;
};

// What a row's score in its own class changes by when the row is taken out.
class OwnClassChange {
 public:
  OwnClassChange(const Schema& schema, const Statistics& classes, const Roles& roles)
      : schema_(schema), classes_(classes), terms_(schema, roles), whole_row_(classes.classes(), schema.slots()) {
    for (size_t k = 0; k < classes.classes(); ++k) {
      for (const uint32_t number : terms_.categorical) {
        const CategoricalFeature& feature = schema.categorical()[number];
        for (uint32_t code = 0; code < feature.values; ++code) {
          whole_row_.of(k)[feature.slot + code] = of_value(k, feature, code, 1);
        }
      }
    }
  }

  std::vector<double> of_rows(const Block& block, std::span<const Label> labels) const {
    std::vector<double> changes(block.rows());
    for (size_t row = 0; row < block.rows(); ++row) {
      changes[row] = log_shrinkage(classes_.mass(labels[row]), 0.5, taken(block, row));
    }
    for (const uint32_t number : terms_.categorical)
      add_categories(block, labels, schema_.categorical()[number], changes);
    for (const Term& term : terms_.real) add_numbers(block, labels, term, changes);
    return changes;
  }

 private:
  static double taken(const Block& block, size_t row) { return std::min(block.weight(row), 1.0); }

  static double log_shrinkage(double count, double prior, double weight) {
    return std::log((std::max(count - weight, 0.0) + prior) / (count + prior));
  }

  double of_value(size_t k, const CategoricalFeature& feature, uint32_t code, double weight) const {
    const double* counts = &classes_.of(k)[feature.slot];
    return log_shrinkage(counts[code], 0.5, weight) -
           log_shrinkage(counts[feature.values], 0.5 * feature.values, weight);
  }

  void add_categories(const Block& block, std::span<const Label> labels, const CategoricalFeature& feature,
                      std::span<double> changes) const {
    for (size_t row = 0; row < block.rows(); ++row) {
      const uint32_t code = block.code(feature, row);
      // The slot of a missing cell holds 0.
      changes[row] += block.weight(row) >= 1 || code == feature.values
                          ? whole_row_.of(labels[row])[feature.slot + code]
                          : of_value(labels[row], feature, code, block.weight(row));
    }
  }

  void add_numbers(const Block& block, std::span<const Label> labels, const Term& term,
                   std::span<double> changes) const {
    const RealFeature& feature = schema_.real()[term.feature];
    std::vector<RealScore> with_row;
    with_row.reserve(classes_.classes());
    for (size_t k = 0; k < classes_.classes(); ++k) with_row.emplace_back(schema_, term, &classes_.of(k)[feature.slot]);
    for (size_t row = 0; row < block.rows(); ++row) {
      const double z = block.number(feature, row);
      if (std::isnan(z)) continue;
      const double* sums = &classes_.of(labels[row])[feature.slot];
      const double weight = taken(block, row);
      const double others[] = {sums[0] - weight, sums[1] - weight * z, sums[2] - weight * z * z};
      changes[row] += RealScore(schema_, term, others).of(z) - with_row[labels[row]].of(z);
    }
  }

  const Schema& schema_;
  const Statistics& classes_;
  TermsInUse terms_;
  Statistics whole_row_;  // For each class and value: the change for a row of weight 1.
};

// Chooses a class for each row of the batch, and returns the weighted nats of the given ones.
double judge_batch(const Table& batch, const ClassTables& tables, const OwnClassChange& own,
                   std::span<const Label> given, std::span<Label> chosen) {
  const Block& block = batch.blocks()[0];
  std::vector<float> all_scores(block.rows() * tables.classes);
  score_rows(batch, tables, all_scores);
  const std::vector<double> changes = own.of_rows(block, given);
  double nats = 0;
  for (size_t row = 0; row < block.rows(); ++row) {
    const std::span<float> scores = std::span(all_scores).subspan(row * tables.classes, tables.classes);
    scores[given[row]] += static_cast<float>(changes[row]);
    const auto best = std::max_element(scores.begin(), scores.end());
    chosen[row] = best - scores.begin();
    double odds = 0;
    for (const float score : scores) odds += score > *best - kFullReach ? std::exp(score - *best) : 0;
    nats += block.weight(row) * (*best - scores[given[row]] + std::log(odds));
  }
  return nats;
}

}  // namespace

LeaveOneOut leave_one_out(const Table& table, std::span<const Label> labels, const Statistics& classes,
                          const Roles& roles, int threads) {
  const size_t batch_rows = std::clamp<size_t>((1 << 20) / classes.classes(), 256, 4096);
  const ClassTables tables(table.schema(), classes, roles, Estimate::kPredictive);
  const OwnClassChange own(table.schema(), classes, roles);
  std::vector<Label> chosen(table.rows());
  std::vector<double> nats((table.rows() + batch_rows - 1) / batch_rows);
  parallel_for(nats.size(), threads, [&](size_t number, int /*worker*/) {
    const size_t first = number * batch_rows;
    std::vector<uint32_t> rows(std::min(batch_rows, table.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    Table batch(table.shared_schema());
    batch.append(table.gather(rows));
    nats[number] = judge_batch(batch, tables, own, labels.subspan(first), std::span(chosen).subspan(first));
  });

  LeaveOneOut result{0, 0, std::accumulate(nats.begin(), nats.end(), 0.0),
                     ClassOverlap(table, labels, classes.classes(), chosen, classes.classes())};
  for (const ClassOverlap::Pair& pair : result.confusion.pairs) {
    result.mass += pair.mass;
    if (pair.first == pair.second) result.correct += pair.mass;
  }
  return result;
}

}  // namespace sortal
