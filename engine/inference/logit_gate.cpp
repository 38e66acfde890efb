#include "engine/inference/logit_gate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/inference/sums_of_products.h"
#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {
namespace {

// Changes of the log odds: the most that one step may make, and the most under which the curvature is kept.
constexpr double kLongestLogitStep = 3;
constexpr double kStaleCurvature = 0.3;
// For each row. It holds back a coefficient that is on its way to infinity, once floats cannot see what it gains.
constexpr double kLogitDamping = 1e-7;

class LogOddsScorer final : public TileScorer {
 public:
  LogOddsScorer(const Block& design, const std::vector<double>& coefficients)
      : design_(&design), coefficients_(coefficients.begin(), coefficients.end()) {}

  void add(const Block& /*block*/, size_t start, size_t rows, size_t lanes, float* scores) const override {
    const std::vector<RealFeature>& features = design_->schema().real();
    const size_t terms = features.size() + 1;
    for (size_t k = 1; k < coefficients_.size() / terms; ++k) {
      std::array<float, kTileRows> sums{};
      sums.fill(coefficients_[k * terms]);
      for (size_t term = 1; term < terms; ++term) {
        const float* cells = design_->cells<float>(features[term - 1].offset) + start;
        const float slope = coefficients_[k * terms + term];
        for (size_t row = 0; row < kTileRows; ++row) sums[row] += slope * cells[row];
      }
      for (size_t row = 0; row < rows; ++row) scores[row * lanes + k] += sums[row];
    }
  }

 private:
  const Block* design_;
  std::vector<float> coefficients_;
};

class TermSummer final : public TileSummer {
 public:
  TermSummer(const Block& design, double grid) : design_(&design), grid_(grid) {}

  void add(const TileClasses& tile) const override {
    const std::vector<RealFeature>& features = design_->schema().real();
    for (const TileClasses::Class& own : tile.classes) {
      if (own.label == 0) continue;
      if (own.rows.size() < kTileRows / 4) {
        for (size_t term = 0; term < features.size(); ++term) {
          const float* cells = design_->cells<float>(features[term].offset) + tile.start;
          for (const TileWeight& one : own.rows) own.own[term] += Rounding::to_grid(one.weight * cells[one.row], grid_);
        }
        continue;
      }
      std::array<double, kTileRows> weights{};
      for (const TileWeight& one : own.rows) weights[one.row] = one.weight;
      for (size_t term = 0; term < features.size(); ++term) {
        const float* cells = design_->cells<float>(features[term].offset) + tile.start;
        std::array<double, 8> sums{};
        for (size_t row = 0; row < kTileRows; row += sums.size()) {
          for (size_t i = 0; i < sums.size(); ++i)
            sums[i] += Rounding::to_grid(weights[row + i] * cells[row + i], grid_);
        }
        own.own[term] += std::accumulate(sums.begin(), sums.end(), 0.0);
      }
    }
  }

 private:
  const Block* design_;
  double grid_;
};

}  // namespace

LogitGate::LogitGate(const Table& design, size_t classes, double counts_grid, const Workers& workers)
    : design_(&design),
      classes_(classes),
      blank_(std::make_shared<Schema>()),
      rounding_{counts_grid, {}},
      workers_(workers) {
  Block block(blank_.schema(), design.rows());
  block.set_weights(design.blocks()[0].weights());
  blank_.append(std::move(block));
}

LogitGate::Coefficients LogitGate::by_shares(const Statistics& classes) const {
  Coefficients coefficients(classes_ * terms());
  for (size_t k = 0; k < classes_; ++k)
    coefficients[k * terms()] = std::log((classes.mass(k) + 0.5) / (classes.mass(0) + 0.5));
  return coefficients;
}

ClassTables LogitGate::odds_tables(const Coefficients& coefficients) const {
  ClassTables tables(classes_);
  std::fill(tables.base.begin() + static_cast<ptrdiff_t>(classes_), tables.base.end(), ClassTables::kNever);
  tables.scorers.push_back(std::make_shared<LogOddsScorer>(design_->blocks()[0], coefficients));
  return tables;
}

// A term's mean square is at most 1, so its sums are bounded as counts are.
Summing LogitGate::with_terms(Summing summing) const {
  summing.own.push_back({summing.own_slots, std::make_shared<TermSummer>(design_->blocks()[0], 2 * rounding_.counts)});
  summing.own_slots += terms() - 1;
  return summing;
}

// From a pass with_terms(). Class 0 has its mass alone.
std::vector<double> LogitGate::term_sums(const Statistics& classes) const {
  std::vector<double> sums;
  for (size_t k = 0; k < classes_; ++k) {
    sums.push_back(classes.mass(k));
    std::ranges::copy(classes.of(k).last(terms() - 1), std::back_inserter(sums));
  }
  return sums;
}

LogitGate::Expected LogitGate::expected_at(const Coefficients& coefficients) const {
  const Expectation found = expect_rows(blank_, odds_tables(coefficients), with_terms(rounding_), {}, workers_);
  return {coefficients, found.fit, term_sums(found.statistics)};
}

// The block of classes k and l is the sum of p_k (1[k = l] - p_l) x x'. Probabilities sum to 1, so the blocks on the
// diagonal follow from the others.
void LogitGate::measure_curvature(const Coefficients& coefficients) {
  const Block& block = design_->blocks()[0];
  const size_t size = terms();
  const LogOddsScorer scorer(block, coefficients);
  const auto add_rows = [&](size_t first, size_t end, double* sums) {
    Products products(classes_ * size, sums);
    std::vector<float> scores(kTileRows * classes_);
    for (size_t row = first; row < end; ++row) {
      if (row % kTileRows == 0) {
        std::ranges::fill(scores, 0.0F);
        scorer.add(block, row, kTileRows, classes_, scores.data());
      }
      const std::span<float> odds = std::span(scores).subspan(row % kTileRows * classes_, classes_);
      const float top = std::ranges::max(odds);
      double sum = 0;
      for (float& one : odds) sum += one = std::exp(one - top);
      double* vector = products.add(block.weight(row) / (sum * sum)).data();
      for (const double one : odds) {
        *vector++ = one;
        for (const RealFeature& feature : block.schema().real()) *vector++ = one * block.number(feature, row);
      }
    }
  };
  const size_t all = classes_ * size;
  const std::vector<double> products =
      Products::matrix(sum_in_order(block.rows(), Products::slots(all), workers_, add_rows).data(), all);
  const size_t free = all - size;
  std::vector<double> matrix(free * free);
  scales_.assign(all, 0);
  double mass = 0;
  for (size_t k = 0; k < classes_; ++k) mass += expected_.sums[k * size];
  for (size_t i = 0; i < free; ++i) {
    for (size_t j = 0; j < all; ++j) {
      if (j / size == i / size + 1) continue;
      const double product = products[(size + i) * all + j];
      matrix[i * free + i / size * size + j % size] += product;
      if (j >= size) matrix[i * free + j - size] = -product;
    }
    scales_[size + i] = std::sqrt(matrix[i * (free + 1)]);
    matrix[i * (free + 1)] += kLogitDamping * mass;
  }
  curvature_ = sturdy_cholesky(matrix, free);
  curved_at_ = coefficients;
}

// In the log odds, by one deviation of a term or, if its values are 0 and 1, from the one to the other.
double LogitGate::largest_change(const Coefficients& from, const Coefficients& to) const {
  double largest = 0;
  for (size_t at = 0; at < from.size(); ++at) {
    const NumericScale* scale =
        at % terms() == 0 ? nullptr : &design_->schema().columns()[at % terms() - 1].scale.value();
    const bool indicator = scale != nullptr && scale->range.low == 0 && scale->range.high == 1;
    largest = std::max(largest, std::abs(to[at] - from[at]) / (indicator ? scale->spread : 1));
  }
  return largest;
}

LogitGate::Coefficients LogitGate::improved(std::span<const double> sums) {
  constexpr int kMostHalvings = 8;
  const Expected before = expected_;
  const Coefficients& from = before.coefficients;
  if (curved_at_.empty() || largest_change(curved_at_, from) > kStaleCurvature) measure_curvature(from);
  Coefficients change(from.size());
  for (size_t at = terms(); at < change.size(); ++at) change[at] = sums[at] - before.sums[at];
  curvature_.solve(std::span(change).subspan(terms()));

  double mass = 0;
  for (size_t k = 0; k < classes_; ++k) mass += sums[k * terms()];
  const double noise = 1e-6 * (mass + std::abs(before.normaliser));
  const double rise = std::inner_product(change.begin(), change.end(), sums.begin(), 0.0);
  double share = std::min(kLongestLogitStep / largest_change(Coefficients(from.size()), change), 1.0);
  for (int halvings = 0; halvings < kMostHalvings; ++halvings, share /= 2) {
    Coefficients to = from;
    for (size_t at = 0; at < to.size(); ++at) to[at] += share * change[at];
    expected_ = expected_at(to);
    if (share * rise >= expected_.normaliser - before.normaliser - noise) return to;
    curved_at_.clear();
  }
  return from;
}

Expectation LogitGate::step(const Table& items, ClassTables tables, const Summing& summing,
                            Coefficients& coefficients) {
  if (expected_.coefficients != coefficients) expected_ = expected_at(coefficients);
  ClassTables odds = odds_tables(coefficients);
  tables.base = odds.base;
  tables.scorers.push_back(odds.scorers[0]);
  Expectation found = expect_rows(items, tables, with_terms(summing), {}, workers_);
  const std::vector<double> sums = term_sums(found.statistics);
  Statistics classes(0, items.schema().slots() + summing.own_slots);
  for (size_t k = 0; k < classes_; ++k) classes.append(found.statistics.of(k).first(classes.slots()));
  found.statistics = std::move(classes);
  found.fit -= expected_.normaliser;
  coefficients = improved(sums);
  return found;
}

}  // namespace sortal
