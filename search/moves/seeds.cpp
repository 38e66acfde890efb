#include "search/moves/seeds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "search/moves/row_moves.h"

namespace sortal {

Roles open_roles(const Problem& problem, const Classification& classification) {
  const Structure& structure = classification.structure;
  Costs costs = problem.costs(classification);
  costs.add(problem.outside);
  const CodeLengths codes(*problem.background, structure, costs);
  const auto is_bins = [&](int32_t code) { return structure.code(code).covers == Code::Covers::kBoth; };
  Roles roles = structure.roles;
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] != kBackground && !is_bins(roles[column])) continue;
    const std::span<const int32_t> choices = structure.choices(column);
    roles[column] = *std::min_element(choices.begin(), choices.end(), [&](int32_t a, int32_t b) {
      return std::pair(is_bins(a), codes.nats[a]) < std::pair(is_bins(b), codes.nats[b]);
    });
  }
  return roles;
}

size_t draw_row(const Problem& problem, Random& random) {
  constexpr int kMostDraws = 8;
  size_t row = random.below(problem.rows());
  for (int draws = 1; draws < kMostDraws && random.uniform() > problem.block().weight(row); ++draws)
    row = random.below(problem.rows());
  return row;
}

// The lean makes a difference of a few nats to a row's score, however many columns there are.
double lean_of(const Problem& problem) {
  return std::min(0.3, 3 / std::sqrt(static_cast<double>(problem.schema().slots())));
}

Statistics lean_towards_rows(const Problem& problem, OneClass parent, size_t ways,
                             const std::function<size_t()>& draw_row) {
  std::vector<uint32_t> drawn(ways);
  std::generate(drawn.begin(), drawn.end(), draw_row);
  Block block = problem.table->gather(drawn);
  block.set_weights({});
  Table rows(problem.table->shared_schema());
  rows.append(std::move(block));
  std::vector<Label> labels(ways);
  std::iota(labels.begin(), labels.end(), 0);
  const Statistics shares = shared_out(parent, ways);
  const Statistics seeds = count_rows(rows, labels, ways, problem.summing(problem.structure, shares));
  Statistics classes(ways, parent.size());
  for (size_t k = 0; k < ways; ++k) {
    classes.add(k, shares.of(k), 1 - lean_of(problem));
    classes.add(k, seeds.of(k), lean_of(problem) * shares.mass(k));
  }
  return classes;
}

Classification seed_by_rows(const Problem& problem, OneClass parent, size_t ways, Random random) {
  const Statistics seeds = lean_towards_rows(problem, parent, ways, [&] { return draw_row(problem, random); });
  Scoring scoring(Estimate::kPredictive, false);
  scoring.lean = lean_of(problem);
  return assign_rows(problem, problem.structure.tables(seeds, scoring, problem.workers), problem.structure, seeds);
}

Classification seed_by_column(const Problem& problem, std::span<const double> parent, size_t ways, Random random) {
  // Of a few columns, take the one whose commonest value is the least dominant.
  constexpr int kDraws = 3;
  const Schema& schema = problem.schema();
  size_t column = 0;
  double least_top = std::numeric_limits<double>::infinity();
  for (int draw = 0; draw < kDraws; ++draw) {
    const size_t candidate = random.below(schema.columns().size());
    const CategoricalFeature& feature = schema.categorical()[schema.columns()[candidate].categories];
    const std::span<const double> counts = parent.subspan(feature.slot, feature.values);
    const double top =
        *std::max_element(counts.begin(), counts.end()) + parent[0] - parent[feature.slot + feature.values];
    if (top < least_top) column = candidate;
    least_top = std::min(least_top, top);
  }

  // Runs of neighbouring values with about equal mass become the classes.
  const CategoricalFeature& feature = schema.categorical()[schema.columns()[column].categories];
  std::vector<Label> class_of(feature.values + 1);
  double below = 0;
  for (size_t value = 0; value < feature.values; ++value) {
    const double count = parent[feature.slot + value];
    class_of[value] = std::min<size_t>(ways - 1, static_cast<size_t>(static_cast<double>(ways) * (below + count / 2) /
                                                                     (parent[feature.slot + feature.values] + 1e-9)));
    below += count;
  }
  std::vector<Label> labels(problem.rows());
  for (size_t row = 0; row < labels.size(); ++row) labels[row] = class_of[problem.block().code(feature, row)];

  // The column itself would hold every row where it is, so the other columns get one say without it.
  Classification classification = from_labels(problem, std::move(labels), ways);
  if (schema.columns().size() > 1 && problem.structure.joint_code(column) == kBackground) {
    classification.structure.roles[column] = kBackground;
    sweep_at_once(problem, classification, 1, random);
    classification.structure.roles = problem.structure.roles;
  }
  return classification;
}

Classification seed_at_random(const Problem& problem, size_t ways, Random random) {
  std::vector<Label> labels(problem.rows());
  for (Label& label : labels) label = random.below(ways);
  return from_labels(problem, std::move(labels), ways);
}

}  // namespace sortal
