#include "engine/decide/classes/result_tables.h"

#include <algorithm>
#include <utility>

namespace sortal::decide {

void tabulate_codes(const CategoricalDistribution& distribution, size_t classes, Memberships members,
                    Measurement& measurement) {
  measurement.probabilities.resize(classes * measurement.values);
  for (const Membership& member : members) {
    for (size_t code = 0; code < measurement.values; ++code)
      measurement.probabilities[member.label * measurement.values + code] =
          distribution.probability(member.label, code);
  }
}

NumberByClass::NumberByClass(const ColumnSet& set, size_t column) : spike_shares(set.statistics.classes()) {
  const Column& layout = set.schema().columns()[column];
  for (size_t k = 0; k < spike_shares.size(); ++k)
    shapes.emplace_back(set.schema(), layout, layout.codes[set.roles[column]].kind, set.statistics.of(k));
  if (layout.flag == Column::kNone) return;
  const CategoricalDistribution spike(set, column, layout.flag);
  for (size_t k = 0; k < spike_shares.size(); ++k) spike_shares[k] = spike.probability(k, 1);
}

void NumberByClass::tabulate(Memberships members, Measurement& measurement) const {
  // A number is planned for as one of about this many ranges, which can only understate what it tells.
  constexpr size_t kNumberRanges = 96;
  const size_t parts = std::max<size_t>(kNumberRanges / members.size(), 2);
  const double last = 0.1 / static_cast<double>(parts);
  std::vector<double> cuts;
  for (const Membership& member : members) {
    const NumericShape& shape = shapes[member.label];
    cuts.insert(cuts.end(), {shape.quantile(last), shape.quantile(1 - last)});
    for (size_t part = 1; part < parts; ++part)
      cuts.push_back(shape.quantile(static_cast<double>(part) / static_cast<double>(parts)));
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  measurement.values = cuts.size() + 2;  // The last is the spike.
  measurement.probabilities.resize(shapes.size() * measurement.values);
  for (const Membership& member : members) {
    const double spike = spike_shares[member.label];
    double* row = &measurement.probabilities[member.label * measurement.values];
    double below = 0;
    for (const double cut : cuts) {
      const double up_to = shapes[member.label].up_to(cut);
      *row++ = (1 - spike) * (up_to - std::exchange(below, up_to));
    }
    row[0] = (1 - spike) * (1 - below);
    row[1] = spike;
  }
}

}  // namespace sortal::decide
