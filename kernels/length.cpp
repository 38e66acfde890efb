#include "kernels/length.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/base/special_functions.h"

namespace sortal {
namespace {

void add_class_costs(const Structure& structure, OneClass sums, Costs& costs) {
  costs.sizes.classes += 1;
  costs.sizes.mass += sums[0];
  costs.sizes.log_gammas += size_nats(sums[0]);
  costs.codes.resize(structure.codes());
  for (size_t i = 0; i < structure.components().size(); ++i)
    structure.components()[i]->add_costs(structure.sums(i, sums), structure.all_codes(i),
                                         costs.codes.data() + structure.first_code(i));
}

}  // namespace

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

Costs::Costs(const Structure& structure, OneClass one_class) { add_class_costs(structure, one_class, *this); }

// The runs of classes do not depend on the workers, so neither does the rounding of the sums.
Costs::Costs(const Structure& structure, const Statistics& statistics, const Workers& workers)
    : codes(structure.codes()) {
  constexpr size_t kSlotsInARun = 1024;
  const size_t run = std::max(kSlotsInARun / statistics.slots(), statistics.classes() / 64) + 1;
  std::vector<Costs> runs((statistics.classes() + run - 1) / run);
  workers.for_items(4 * statistics.values().size() + 50 * structure.schema().real().size() * statistics.classes())
      .for_runs(statistics.classes(), run, [&](size_t first, size_t end) {
        for (size_t k = first; k < end; ++k) add_class_costs(structure, statistics.of(k), runs[first / run]);
      });
  for (const Costs& part : runs) add(part);
}

void Costs::add(const Costs& other, double factor) {
  sizes.classes += factor * other.sizes.classes;
  sizes.mass += factor * other.sizes.mass;
  sizes.log_gammas += factor * other.sizes.log_gammas;
  codes.resize(std::max(codes.size(), other.codes.size()));
  for (size_t code = 0; code < other.codes.size(); ++code) codes[code] += factor * other.codes[code];
}

CodeLengths::CodeLengths(const Background& background, const Structure& structure, const Costs& costs)
    : nats(costs.codes) {
  for (size_t i = 0; i < structure.components().size(); ++i) {
    const Component& component = *structure.components()[i];
    description += component.close(background, costs.sizes.classes,
                                   std::span(nats).subspan(structure.first_code(i), component.codes().size()));
  }
  for (int32_t code = 0; code < static_cast<int32_t>(nats.size()); ++code) {
    if (structure.spike_code(code) != kBackground) nats[code] += nats[structure.spike_code(code)];
  }
}

int32_t CodeLengths::best_choice(const Structure& structure, size_t column) const {
  const std::span<const int32_t> choices = structure.choices(column);
  return *std::min_element(choices.begin(), choices.end(), [&](int32_t a, int32_t b) { return nats[a] < nats[b]; });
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

Scored message_length(const Background& background, const Structure& structure, const Costs& costs, Message message,
                      double entropy) {
  Scored scored;
  Length& length = scored.length;
  length.entropy = entropy;
  length.classes = std::log(costs.sizes.classes);
  length.assignments = structure.gate().nats(costs.sizes, message.objective) - length.classes;

  const CodeLengths codes(background, structure, costs);
  const size_t columns = background.columns.size();
  scored.roles.resize(columns);
  std::vector<double> extra(columns, -std::numeric_limits<double>::infinity());
  for (size_t column = 0; column < columns; ++column) {
    int32_t& role = scored.roles[column] = structure.joint_code(column);
    if (role != kBackground) continue;
    role = codes.best_choice(structure, column);
    extra[column] = codes.nats[role] - background.columns[column].nats;
  }
  std::vector<uint8_t> marks(columns, 1);
  length.roles = codes.description;
  if (!message.all_columns)
    length.roles += background.flat_flag_nats + choose_marks(extra, background.flag_nats, marks);
  for (size_t column = 0; column < columns; ++column) {
    length.data += marks[column] != 0 ? codes.nats[scored.roles[column]] : background.columns[column].nats;
    if (marks[column] == 0) scored.roles[column] = kBackground;
  }
  return scored;
}

Scored message_length(const Background& background, const Structure& structure, const Statistics& statistics,
                      Message message, double entropy) {
  return message_length(background, structure, Costs(structure, statistics.select(statistics.occupied())), message,
                        entropy);
}

}  // namespace sortal
