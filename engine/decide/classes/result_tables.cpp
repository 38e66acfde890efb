#include "engine/decide/classes/result_tables.h"
#include "engine/predict/numeric_distribution.h"

#include <algorithm>
#include <utility>

namespace sortal::decide {

namespace {

void tabulate_ranges(const NumericDistribution& column, size_t all, Memberships members, Measurement& measurement) {
  // A number is planned for as one of about this many ranges, which can only understate what it tells.
  constexpr size_t kNumberRanges = 96;
  const size_t parts = std::max<size_t>(kNumberRanges / members.size(), 2);
  const double last = 0.1 / static_cast<double>(parts);
  std::vector<double> cuts;
  for (const Membership& member : members) {
    const NumericShape& shape = *column.part(member.label).shape;
    cuts.insert(cuts.end(), {shape.quantile(last), shape.quantile(1 - last)});
    for (size_t part = 1; part < parts; ++part)
      cuts.push_back(shape.quantile(static_cast<double>(part) / static_cast<double>(parts)));
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  measurement.values = cuts.size() + 2;  // The last is the spike.
  measurement.probabilities.resize(all * measurement.values);
  for (const Membership& member : members) {
    const double spike = column.part(member.label).spike;
    double* row = &measurement.probabilities[member.label * measurement.values];
    double below = 0;
    for (const double cut : cuts) {
      const double up_to = column.part(member.label).shape->up_to(cut);
      *row++ = (1 - spike) * (up_to - std::exchange(below, up_to));
    }
    row[0] = (1 - spike) * (1 - below);
    row[1] = spike;
  }
}

}  // namespace

void tabulate_results(const ColumnDistribution& column, size_t parts, Memberships members, Measurement& measurement) {
  if (const auto* numbers = dynamic_cast<const NumericDistribution*>(&column))
    return tabulate_ranges(*numbers, parts, members, measurement);
  for (const Membership& member : members) {
    const Membership sure[] = {{member.label, 1}};
    const std::vector<double> probabilities = column.answer(sure).probabilities;
    measurement.values = probabilities.size();
    measurement.probabilities.resize(parts * measurement.values);
    std::copy(probabilities.begin(), probabilities.end(),
              &measurement.probabilities[member.label * measurement.values]);
  }
}

}  // namespace sortal::decide
