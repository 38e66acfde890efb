#include "engine/predict/row_scorer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/simd/passes.h"

namespace sortal {
namespace {

constexpr size_t kScoresHeld = size_t{1} << 18;
// No category's probability is so small that leaving its cell out could revive a class this far below the best.
constexpr double kFaintestLogShare = -36;

Roles roles_without(Roles roles, std::optional<size_t> hidden) {
  if (hidden) roles[*hidden] = kBackground;
  return roles;
}

// A flat column scores as one with no counts does.
ClassTables background_tables(const ColumnSet& set, std::optional<size_t> hidden) {
  const Schema& schema = set.schema();
  Statistics counts = set.background.total;
  Roles scored(set.roles.size(), kBackground);
  for (size_t column = 0; column < scored.size(); ++column) {
    if (set.roles[column] != kBackground || schema.columns()[column].scale || column == hidden) continue;
    scored[column] = 0;
    const CategoricalFeature& feature = schema.categorical()[schema.columns()[column].categories];
    if (set.background.columns[column].flat) std::fill_n(&counts.of(0)[feature.slot], feature.values + 1, 0.0);
  }
  return {schema, counts, scored, Estimate::kPredictive};
}

// Returns the best class.
Label weigh_scores(std::span<const float> scores, std::vector<double>& log_shares, std::vector<Membership>& members) {
  const auto best = std::max_element(scores.begin(), scores.end());
  members.clear();
  double sum = 0;
  for (size_t k = 0; k < scores.size(); ++k) {
    log_shares[k] = static_cast<double>(scores[k]) - *best;
    if (log_shares[k] < kFaintestLogShare) continue;
    members.push_back({static_cast<Label>(k), std::exp(log_shares[k])});
    sum += members.back().share;
  }
  const double log_sum = std::log(sum);
  for (double& log_share : log_shares) log_share -= log_sum;
  for (Membership& member : members) member.share /= sum;
  return static_cast<Label>(best - scores.begin());
}

}  // namespace

RowScorer::RowScorer(const ColumnSet& set, std::optional<size_t> hidden)
    : RowScorer(set, roles_without(set.roles, hidden), hidden) {}

RowScorer::RowScorer(const ColumnSet& set, const Roles& roles, std::optional<size_t> hidden)
    : classes_(set.tables(hidden)),
      empty_class_(set.schema(), Statistics(1, set.schema().slots()), roles, Estimate::kPredictive),
      background_(background_tables(set, hidden)),
      empty_class_log_weight_(-std::log(2 * set.statistics.pooled().mass(0) + static_cast<double>(classes_.classes))) {
  for (size_t column = 0; column < roles.size(); ++column) {
    if (set.schema().columns()[column].scale && column != hidden) numeric_.emplace_back(set, column);
  }
}

Predictions RowScorer::predict(const Table& table) const {
  const size_t rows = table.rows();
  Predictions found{std::vector<Label>(rows), std::vector<float>(rows), {}, std::vector<double>(rows)};
  std::vector<float> scores(rows);
  label_rows(table, classes_, {.labels = found.labels, .probability = found.probability, .fit = scores});
  found.log_likelihood.assign(scores.begin(), scores.end());

  score_rows(table, empty_class_, scores);
  for (size_t row = 0; row < rows; ++row) {
    const double log_odds = scores[row] + empty_class_log_weight_ - found.log_likelihood[row];
    found.new_class_probability[row] = 1 / (1 + std::exp(-log_odds));
  }

  if (!background_.features.empty()) {
    score_rows(table, background_, scores);
    for (size_t row = 0; row < rows; ++row) found.log_likelihood[row] += scores[row];
  }
  for (size_t number = 0; number < table.blocks().size(); ++number) {
    const Block& block = table.blocks()[number];
    const auto own = std::span(found.log_likelihood).subspan(table.first_row(number), block.rows());
    for (const NumericDistribution& column : numeric_) column.add_common_parts(block, own);
  }
  return found;
}

void RowScorer::visit_beliefs(const Table& table, std::span<const uint32_t> rows, const Visit& visit) const {
  const size_t classes = classes_.classes;
  const size_t step = std::max(kScoresHeld / classes, 4 * kTileRows);
  std::vector<float> scores(std::min(step, rows.size()) * classes);
  std::vector<double> log_shares(classes);
  std::vector<Membership> members;
  for (size_t first = 0; first < rows.size(); first += step) {
    const std::span<const uint32_t> some = rows.subspan(first, std::min(step, rows.size() - first));
    Table gathered(table.shared_schema());
    if (some.size() < table.rows()) gathered.append(table.gather(some));
    score_rows(some.size() < table.rows() ? gathered : table, classes_, scores);
    for (size_t i = 0; i < some.size(); ++i) {
      const Label best = weigh_scores(std::span(scores).subspan(i * classes, classes), log_shares, members);
      visit({some[i], best, log_shares, members});
    }
  }
}

void RowScorer::visit_beliefs(const Table& table, const Visit& visit) const {
  std::vector<uint32_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  visit_beliefs(table, rows, visit);
}

}  // namespace sortal
