#include "kernels/length.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/special_functions.h"
#include "kernels/families.h"

namespace sortal {

namespace {

constexpr double kLogGammaHalf = 0.57236494292470008707;

// Adds the cost of these terms in each class of `values` to `nats`.
void add_terms(const Schema& schema, std::span<const double> values, std::span<const Term> terms, double* nats) {
  size_t first = schema.slots();
  size_t end = 0;
  for (const Term& term : terms) {
    if (term.family != Family::kCategorical) continue;
    const CategoricalFeature& feature = schema.categorical()[term.feature];
    first = std::min<size_t>(first, feature.slot);
    end = std::max<size_t>(end, feature.slot + feature.values + 1);
  }
  first = std::min(first, end);
  std::vector<double> log_gammas(end - first);
  for (size_t at = 0; at < values.size(); at += schema.slots()) {
    const double* sums = &values[at];
    // The slots of real features may be negative; their log-gammas are meaningless, and go unread.
    map_sum(Function::kLogGamma, sums + first, schema.prior().data() + first, log_gammas);
    for (size_t number = 0; number < terms.size(); ++number) {
      const Term& term = terms[number];
      if (term.family != Family::kCategorical) {
        nats[number] += real_term_nats(schema, term, sums + schema.real()[term.feature].slot);
        continue;
      }
      const CategoricalFeature& feature = schema.categorical()[term.feature];
      const double* own = &log_gammas[feature.slot - first];
      double sum = own[feature.values] - feature.empty_nats;
      for (size_t value = 0; value < feature.values; ++value) sum -= own[value];
      nats[number] += sum;
    }
  }
}

}  // namespace

double size_nats(double mass) { return log_gamma(mass + 0.5) - kLogGammaHalf; }

double code_nats(std::span<const double> counts) {
  const double half_values = static_cast<double>(counts.size()) / 2;
  double total = 0;
  double nats = 0;
  for (const double count : counts) {
    total += count;
    nats -= size_nats(count);
  }
  return nats + log_gamma(total + half_values) - log_gamma(half_values);
}

Costs::Costs(const Schema& schema, std::span<const double> one_class) : Costs(schema) {
  add_classes(schema, one_class, {});
}

Costs::Costs(const Schema& schema, const Statistics& statistics, const Workers& workers) : Costs(schema) {
  add_classes(schema, statistics.values(), workers);
}

void Costs::add_classes(const Schema& schema, std::span<const double> values, const Workers& workers) {
  for (size_t at = 0; at < values.size(); at += schema.slots()) {
    classes += 1;
    mass += values[at];
    sizes += size_nats(values[at]);
  }
  workers.for_items(4 * values.size()).for_runs(terms.size(), [&](size_t first, size_t end) {
    add_terms(schema, values, std::span(schema.terms()).subspan(first, end - first), &terms[first]);
  });
}

void Costs::add(const Costs& other, double factor) {
  classes += factor * other.classes;
  mass += factor * other.mass;
  sizes += factor * other.sizes;
  for (size_t term = 0; term < terms.size(); ++term) terms[term] += factor * other.terms[term];
}

double partition_nats(double classes, double mass, double sizes, Objective objective) {
  const double orderings = objective == Objective::kPartition ? log_gamma(classes + 1) : 0;
  return std::log(classes) + log_gamma(mass + classes / 2) - log_gamma(classes / 2) - sizes - orderings;
}

ColumnLength by_class_length(const Background& background, const Costs& costs, size_t column) {
  const std::vector<Code>& codes = background.schema->columns()[column].codes;
  ColumnLength best;
  for (size_t code = 0; code < codes.size(); ++code) {
    double nats = background.columns[column].code_nats[code];
    for (const uint32_t term : codes[code].terms) nats += costs.terms[term];
    if (code == 0 || nats < best.nats) best = {nats, static_cast<int8_t>(code)};
  }
  return best;
}

double choose_marks(std::span<const double> extra, std::span<const double> flag_nats, std::vector<uint8_t>& marks) {
  // One mark changes the cost of the marks by at most ln(2D - 1), so only closer calls need sorting.
  const double doubt = std::log(2 * static_cast<double>(extra.size()) + 1);
  marks.assign(extra.size(), 0);
  size_t sure = 0;
  std::vector<std::pair<double, uint32_t>> close;
  for (size_t item = 0; item < extra.size(); ++item) {
    if (extra[item] < -doubt) {
      marks[item] = 1;
      ++sure;
    } else if (extra[item] <= doubt) {
      close.emplace_back(extra[item], item);
    }
  }
  std::sort(close.begin(), close.end());
  size_t taken = 0;
  double shortest = flag_nats[sure];
  double sum = 0;
  for (size_t count = 1; count <= close.size(); ++count) {
    sum += close[count - 1].first;
    if (sum + flag_nats[sure + count] < shortest) {
      shortest = sum + flag_nats[sure + count];
      taken = count;
    }
  }
  for (size_t i = 0; i < taken; ++i) marks[close[i].second] = 1;
  return flag_nats[sure + taken];
}

Scored message_length(const Background& background, const Costs& costs, Message message, double entropy) {
  Scored scored;
  Length& length = scored.length;
  length.entropy = entropy;
  length.classes = std::log(costs.classes);
  length.assignments = partition_nats(costs.classes, costs.mass, costs.sizes, message.objective) - length.classes;

  const size_t columns = background.columns.size();
  scored.roles.resize(columns);
  std::vector<double> by_class(columns);
  std::vector<double> extra(columns);
  for (size_t column = 0; column < columns; ++column) {
    const ColumnLength best = by_class_length(background, costs, column);
    scored.roles[column] = best.code;
    by_class[column] = best.nats;
    extra[column] = best.nats - background.columns[column].nats;
  }
  std::vector<uint8_t> marks(columns, 1);
  if (!message.all_columns) length.roles = background.flat_flag_nats + choose_marks(extra, background.flag_nats, marks);
  for (size_t column = 0; column < columns; ++column) {
    length.data += marks[column] != 0 ? by_class[column] : background.columns[column].nats;
    if (marks[column] == 0) scored.roles[column] = kBackground;
  }
  return scored;
}

Roles all_by_class(const Background& background, const Costs& costs) {
  Roles roles(background.columns.size());
  for (size_t column = 0; column < roles.size(); ++column)
    roles[column] = by_class_length(background, costs, column).code;
  return roles;
}

}  // namespace sortal
