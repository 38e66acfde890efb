#include "engine/learn/leave_one_out.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/simd/passes.h"

namespace sortal {
namespace {

// What a row's score in its own class changes by when the row is taken out.
class OwnClassChange {
 public:
  OwnClassChange(const Structure& structure, const Statistics& classes, const Rounding& rounding)
      : structure_(structure),
        classes_(classes),
        rounding_(rounding),
        tables_(structure.tables(classes, Estimate::kLeaveOneOut)) {}

  std::vector<double> of_rows(const Table& batch, std::span<const Label> labels) const {
    // One row moves the parameters of a larger class by so little that the mean of that change will do.
    constexpr double kSmallClassRows = 200;
    const Block& block = batch.blocks()[0];
    const bool only_look_ups = tables_.real.empty() && tables_.scorers.empty();
    std::vector<double> changes(block.rows());
    for (uint32_t row = 0; row < block.rows(); ++row) {
      const Label k = labels[row];
      if (block.schema().sparse() != nullptr) {
        changes[row] =
            std::min(block.weight(row), 1.0) * (tables_.own_base[k] + tables_.scorers[0]->own_change(block, row, k));
        continue;
      }
      if (classes_.mass(k) < kSmallClassRows && (!only_look_ups || block.weight(row) < 1)) {
        changes[row] = refitted(batch, row, k);
        continue;
      }
      int32_t sum = 0;
      for (const uint32_t number : tables_.features) {
        const CategoricalFeature& feature = block.schema().categorical()[number];
        sum += tables_.own_entries[(feature.slot + block.code(feature, row)) * tables_.lanes + k];
      }
      changes[row] = std::min(block.weight(row), 1.0) * (tables_.own_base[k] + sum * tables_.unit);
    }
    return changes;
  }

 private:
  double refitted(const Table& batch, uint32_t row, Label k) const {
    Block block = batch.gather({&row, 1});
    block.set_weights({std::min(block.weight(0), 1.0)});
    Table one(batch.shared_schema());
    one.append(std::move(block));
    const Label twice[] = {k, k};
    Statistics both = classes_.select(twice);
    both.add(1, count_rows(one, {}, 1, structure_.summing(both, rounding_)).of(0), -1);
    float scores[2];
    score_rows(one, structure_.tables(both, Estimate::kPredictive), scores);
    return scores[1] - scores[0];
  }

  const Structure& structure_;
  const Statistics& classes_;
  const Rounding& rounding_;
  ClassTables tables_;
};

// Chooses a class for each row of the batch, and returns the weighted nats of the given ones.
double judge_batch(const Table& batch, const ClassTables& tables, const OwnClassChange& own,
                   std::span<const Label> given, std::span<Label> chosen) {
  const Block& block = batch.blocks()[0];
  std::vector<float> all_scores(block.rows() * tables.classes);
  score_rows(batch, tables, all_scores);
  const std::vector<double> changes = own.of_rows(batch, given);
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

LeaveOneOut leave_one_out(const Table& table, std::span<const Label> labels, const Structure& structure,
                          const Statistics& classes, const Rounding& rounding, int threads) {
  const size_t batch_rows = std::clamp<size_t>((1 << 20) / classes.classes(), 256, 4096);
  const ClassTables tables = structure.tables(classes, Estimate::kPredictive);
  const OwnClassChange own(structure, classes, rounding);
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
