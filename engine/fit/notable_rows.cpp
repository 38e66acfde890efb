#include "engine/fit/notable_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sortal {
namespace {

// The scores of counts leave out ln x!, without which the largest counts would seem to fit best.
void add_common_parts(const Shards& rows, const Structure& structure, std::span<float> fits) {
  const CodesInUse used = structure.in_use();
  const auto is_density = [&](size_t i) { return structure.components()[i]->family() == std::string_view("normal"); };
  const Table& table = rows.local();
  rows.workers().for_runs(
      table.schema().real().empty() && table.schema().sparse() == nullptr ? 0 : table.blocks().size(), 1,
      [&](size_t number, size_t /*end*/) {
        std::vector<double> common(table.blocks()[number].rows());
        for (size_t i = 0; i < used.size(); ++i) {
          if (!is_density(i)) structure.components()[i]->add_common_parts(used[i], table.blocks()[number], common);
        }
        for (size_t row = 0; row < common.size(); ++row)
          fits[table.first_row(number) + row] += static_cast<float>(common[row]);
      });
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

NotableRows pick_notable_rows(const Dataset& data, const Shards& rows, const Structure& structure,
                              const RowResults& pass) {
  add_common_parts(rows, structure, pass.fit);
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
  if (std::ranges::any_of(data.columns, &ColumnInfo::covariate)) {
    Table described(data.described.shared_schema());
    described.append(data.described.gather(std::vector<uint32_t>(numbers.begin(), numbers.end())));
    notable.described = std::make_shared<Table>(std::move(described));
  }
  return notable;
}

}  // namespace sortal
