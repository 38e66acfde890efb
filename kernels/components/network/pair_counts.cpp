#include "kernels/components/network/pair_counts.h"

#include <algorithm>

#include "kernels/base/special_functions.h"
#include "kernels/components/network/row_kernels.h"
#include "kernels/length.h"

namespace sortal {

PairCounts::PairCounts(const Block& block, std::span<const uint32_t> features, std::span<const double> sums) {
  std::vector<IndicatorColumn> columns;
  uint32_t indicators = 0;
  for (const uint32_t number : features) {
    const CategoricalFeature& feature = block.schema().categorical()[number];
    const std::span<const double> counts = sums.subspan(feature.slot, feature.values);
    const auto commonest = static_cast<uint32_t>(std::max_element(counts.begin(), counts.end()) - counts.begin());
    features_.push_back({feature.values, commonest, indicators});
    columns.push_back({block.cells<uint8_t>(feature.offset), feature.values, commonest, indicators});
    indicators += feature.values - 1;
  }
  width_ = (indicators + 15) / 16 * 16;
  counts_.resize(width_ * width_);
  count_indicator_pairs(block, columns, width_, counts_.data());
  for (size_t row = 0; row < block.rows(); ++row) mass_ += block.weight(row);
}

void PairCounts::append_table(size_t i, size_t j, std::vector<double>& cells) const {
  const Feature& a = features_[i];
  const Feature& b = features_[j];
  const size_t start = cells.size();
  cells.resize(start + a.values * b.values);
  double* table = &cells[start];
  const auto alone = [&](size_t indicator) { return counts_[indicator * (width_ + 1)]; };
  double rest = mass_;
  double* common_row = table + b.commonest * a.values;
  for (size_t x = 0, p = a.first; x < a.values; ++x) {
    if (x != a.commonest) rest -= common_row[x] = alone(p++);
  }
  for (size_t y = 0, q = b.first; y < b.values; ++y) {
    if (y == b.commonest) continue;
    double* row = table + y * a.values;
    double left = alone(q);
    for (size_t x = 0, p = a.first; x < a.values; ++x) {
      if (x == a.commonest) continue;
      row[x] = counts_[p++ * width_ + q];
      left -= row[x];
      common_row[x] -= row[x];
    }
    rest -= row[a.commonest] = left;
    ++q;
  }
  common_row[a.commonest] = rest;
  for (size_t cell = start; cell < cells.size(); ++cell) cells[cell] = std::max(cells[cell], 0.0);
}

std::vector<float> PairCounts::gains() const {
  // Both directions share the log-gammas of the cells. The rest depends on one feature's counts and the other's Q.
  std::vector<std::vector<double>> margins(features());
  std::vector<double> alone(features());
  for (size_t i = 0; i < features(); ++i) {
    const Feature& feature = features_[i];
    double rest = mass_;
    for (size_t p = feature.first; p < feature.first + feature.values - 1; ++p)
      rest -= margins[i].emplace_back(counts_[p * (width_ + 1)]);
    margins[i].push_back(std::max(rest, 0.0));
    alone[i] = code_nats(margins[i]);
  }
  std::vector<std::vector<double>> totals_by_values(256);
  const auto totals = [&](size_t parent, size_t values) {
    std::vector<double>& known = totals_by_values[values];
    const double half = static_cast<double>(values) / 2;
    for (size_t i = known.size(); i < features(); ++i) {
      known.push_back(-static_cast<double>(margins[i].size()) * (log_gamma(half) - 2 * half * log_gamma(0.5)));
      for (const double count : margins[i]) known.back() += log_gamma(count + half);
    }
    return known[parent];
  };

  std::vector<float> gains;
  gains.reserve(features() * features() / 2);
  std::vector<double> cells;
  std::vector<double> halves;
  for (size_t i = 1; i < features(); ++i) {
    cells.clear();
    for (size_t j = 0; j < i; ++j) append_table(i, j, cells);
    halves.resize(cells.size(), 0.5);
    map_sum(Function::kLogGamma, cells.data(), halves.data(), cells);
    for (size_t j = 0, cell = 0; j < i; ++j) {
      double gain = (alone[i] + alone[j] - totals(j, values(i)) - totals(i, values(j))) / 2;
      for (const size_t end = cell + values(i) * values(j); cell < end; ++cell) gain += cells[cell];
      gains.push_back(static_cast<float>(gain));
    }
  }
  return gains;
}

}  // namespace sortal
