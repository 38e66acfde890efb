#include "engine/fit/notable_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/base/special_functions.h"

namespace sortal {
namespace {

// The Poisson scores leave out ln x!, without which the largest counts would seem to fit best.
void add_factorials(const Table& table, uint32_t feature_number, std::span<float> fits) {
  const RealFeature& feature = table.schema().real()[feature_number];
  const NumericScale& scale = *table.schema().columns()[feature.column].scale;
  std::vector<float> factorials(static_cast<size_t>(scale.range.high) + 2);
  for (size_t x = 0; x < factorials.size(); ++x) factorials[x] = static_cast<float>(log_gamma(x + 1.0));
  auto fit = fits.begin();
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row, ++fit) {
      const double count = scale.centre + scale.spread * block.number(feature, row) + 0.5;
      if (count >= 0 && count < static_cast<double>(factorials.size())) *fit -= factorials[static_cast<size_t>(count)];
    }
  }
}

void keep_lowest(std::vector<Misfit>& rows, size_t count) {
  if (rows.size() <= count) return;
  std::nth_element(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(count) - 1, rows.end());
  rows.resize(count);
}

std::vector<Misfit> lowest_rows(std::span<const float> values, uint64_t first_row, size_t count) {
  std::vector<Misfit> lowest;
  float bar = std::numeric_limits<float>::infinity();
  const auto below_bar = [&bar](float value) { return value < bar; };
  for (auto at = values.begin(); (at = std::find_if(at, values.end(), below_bar)) != values.end(); ++at) {
    lowest.push_back({first_row + (at - values.begin()), *at});
    if (lowest.size() < 2 * count) continue;
    keep_lowest(lowest, count);
    bar = lowest.back().fit;
  }
  keep_lowest(lowest, count);
  return lowest;
}

std::vector<uint64_t> shortlist(const Shards& rows, const RowResults& pass) {
  constexpr size_t kCellsGathered = 20000;
  const size_t count = std::clamp<size_t>(kCellsGathered / (rows.schema().columns().size() + 1), 16, 1000);
  const std::span<const float> measures[] = {pass.probability, pass.fit};
  std::vector<Misfit> lists[2];
  rows.workers().loop(2, rows.local().rows() > 100000 ? rows.workers().count : 1,
                      [&](size_t i, int /*worker*/) { lists[i] = lowest_rows(measures[i], rows.first_row(), count); });
  std::vector<uint64_t> numbers;
  for (std::vector<Misfit>& list : lists) {
    list = rows.processes().concatenate(std::move(list));
    keep_lowest(list, count);
    for (const Misfit& row : list) numbers.push_back(row.row);
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

}  // namespace

NotableRows pick_notable_rows(const Dataset& data, const Shards& rows, const ClassTables& tables,
                              const RowResults& pass) {
  for (const ClassTables::RealTerm& term : tables.real) {
    if (!term.squared) add_factorials(rows.local(), term.feature, pass.fit);
  }
  const std::vector<uint64_t> numbers = shortlist(rows, pass);
  NotableRows notable;
  std::vector<char> id_bytes;
  std::vector<size_t> id_sizes;
  for (const uint64_t number : numbers) {
    const uint64_t row = number - rows.first_row();
    if (number < rows.first_row() || row >= rows.local().rows()) continue;
    notable.rows.push_back({number, pass.probability[row], pass.labels[row]});
    if (data.ids.empty()) continue;
    id_bytes.insert(id_bytes.end(), data.ids[row].begin(), data.ids[row].end());
    id_sizes.push_back(data.ids[row].size());
  }
  Collective& processes = rows.processes();
  notable.rows = processes.concatenate(std::move(notable.rows));
  id_bytes = processes.concatenate(std::move(id_bytes));
  const char* id = id_bytes.data();
  for (const size_t size : processes.concatenate(std::move(id_sizes))) {
    notable.ids.emplace_back(id, id + size);
    id += size;
  }
  notable.cells = std::make_shared<Table>(rows.gather(numbers));
  return notable;
}

}  // namespace sortal
