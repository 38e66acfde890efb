#include "search/moves/seeds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/row_mover.h"
#include "search/moves/row_moves.h"

namespace sortal {

Roles open_roles(const Problem& problem, const Classification& classification) {
  Roles roles = classification.roles;
  const Costs costs = problem.costs(classification.statistics);
  for (size_t column = 0; column < roles.size(); ++column) {
    const std::vector<Code>& codes = problem.schema().columns()[column].codes;
    if (roles[column] != kBackground && codes[roles[column]].kind != CodeKind::kBins) continue;
    double shortest = std::numeric_limits<double>::infinity();
    for (size_t code = 0; code < codes.size() && codes[code].kind != CodeKind::kBins; ++code) {
      double nats = problem.background->columns[column].code_nats[code];
      for (const uint32_t term : codes[code].terms) nats += costs.terms[term] + problem.outside.terms[term];
      if (nats < shortest) roles[column] = static_cast<int8_t>(code);
      shortest = std::min(shortest, nats);
    }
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

Statistics lean_towards_rows(const Problem& problem, std::span<const double> parent, size_t ways,
                             const std::function<size_t()>& draw_row) {
  // The lean makes a difference of a few nats to a row's score, however many columns there are.
  const double lean = std::min(0.3, 3 / std::sqrt(static_cast<double>(parent.size())));
  const double share = 1 / static_cast<double>(ways);
  RowMover row(problem.schema(), {}, problem.background->rounding);
  Statistics classes(ways, parent.size());
  for (size_t k = 0; k < ways; ++k) {
    classes.add(k, parent, share * (1 - lean));
    row.hold(problem.block(), draw_row(), share * lean * parent[0]);
    row.add_to(classes.of(k), 1);
  }
  return classes;
}

Classification seed_by_rows(const Problem& problem, std::span<const double> parent, size_t ways, Random random) {
  return assign_rows(problem, lean_towards_rows(problem, parent, ways, [&] { return draw_row(problem, random); }),
                     *problem.fixed_roles);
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
  if (schema.columns().size() > 1) {
    classification.roles[column] = kBackground;
    shake(problem, classification, 1, random);
    classification.roles = *problem.fixed_roles;
  }
  return classification;
}

Classification seed_at_random(const Problem& problem, size_t ways, Random random) {
  std::vector<Label> labels(problem.rows());
  for (Label& label : labels) label = random.below(ways);
  return from_labels(problem, std::move(labels), ways);
}

}  // namespace sortal
