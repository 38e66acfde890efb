#include "engine/model/matrix_json.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

using MatrixJson = nlohmann::ordered_json;

void require_of_matrix(bool holds) {
  if (!holds) throw InputError("its matrix is not valid");
}

void read_patterns(const MatrixJson& json, SparseLayout& layout) {
  layout.kind = SparseLayout::Kind::kSites;
  json.at("first_items").get_to(layout.first_items);
  const std::vector<uint32_t>& firsts = layout.first_items;
  require_of_matrix(firsts.size() > 1 && firsts[0] == 0 && firsts.back() == layout.items() &&
                    std::ranges::adjacent_find(firsts, [](size_t a, size_t b) { return b < a + 2; }) == firsts.end());
  layout.copies.resize(firsts.size() - 1);
  for (uint32_t pattern = 0; pattern < layout.patterns(); ++pattern)
    layout.pattern_of.resize(firsts[pattern + 1], pattern);
  const std::shared_ptr<const SiteMap> map = read_site_map(json);
  for (size_t site = 0; site < map->patterns.size(); ++site) {
    const uint32_t pattern = map->patterns[site];
    require_of_matrix(pattern < layout.patterns() &&
                      map->values_of(site).size() == firsts[pattern + 1] - firsts[pattern]);
    ++layout.copies[pattern];
  }
  require_of_matrix(std::ranges::count(layout.copies, 0) == 0);
}

}  // namespace

MatrixJson item_sums_json(const Statistics& classes) {
  MatrixJson list = MatrixJson::array();
  for (size_t k = 0; k < classes.classes(); ++k) {
    const std::span<const ItemSum> own = classes.of(k).listed_items();
    MatrixJson::array_t numbers;
    numbers.reserve(2 * own.size());
    uint32_t last = 0;
    for (const auto [item, sum] : own) {
      numbers.emplace_back(item - std::exchange(last, item));
      sum == std::floor(sum) ? numbers.emplace_back(static_cast<int64_t>(sum)) : numbers.emplace_back(sum);
    }
    list.push_back(std::move(numbers));
  }
  return list;
}

void add_matrix_json(const ColumnInfo& column, const ColumnSet& set, MatrixJson& json) {
  const SparseLayout& layout = *set.schema().sparse();
  // An ordered_json that grows copies its members.
  constexpr size_t kMostKeys = 32;
  json.get_ref<MatrixJson::object_t&>().reserve(kMostKeys);
  json["width"] = column.width;
  json["cells"] = layout.cells;
  json["cells_in_a_row"] = layout.cells_in_a_row;
  json["mean_total"] = layout.mean_total;
  json["largest_count"] = layout.largest_count;
  json["row_total_nats"] = set.background.row_total_nats;
  json["levels"] = layout.levels;
  if (column.sites) {
    json["by_position"] = column.sites->by_position;
    json["first_items"] = layout.first_items;
    json["patterns"] = column.sites->patterns;
    json["site_values"] = column.sites->values;
  }
  json["all_items"] = item_sums_json(set.background.total);
  json["class_items"] = item_sums_json(set.statistics);
}

std::shared_ptr<const SiteMap> read_site_map(const MatrixJson& json) {
  auto map = std::make_shared<SiteMap>(SiteMap{json.at("by_position"), json.at("patterns"), json.at("site_values")});
  require_of_matrix(map->patterns.size() == json.at("values").size() && map->values.size() == map->patterns.size());
  return map;
}

std::shared_ptr<const SparseLayout> read_sparse_layout(const MatrixJson& json) {
  auto layout = std::make_shared<SparseLayout>();
  json.at("levels").get_to(layout->levels);
  json.at("cells").get_to(layout->cells);
  json.at("cells_in_a_row").get_to(layout->cells_in_a_row);
  json.at("mean_total").get_to(layout->mean_total);
  json.at("largest_count").get_to(layout->largest_count);
  require_of_matrix(layout->items() > 0 && layout->cells_in_a_row > 0 && layout->mean_total > 0 &&
                    layout->largest_count >= 1);
  if (json.at("type") == name_of(ColumnType::kSites)) {
    read_patterns(json, *layout);
  } else {
    require_of_matrix(json.at("values").size() == layout->items());
  }
  return layout;
}

void read_item_sums(const MatrixJson& json, const SparseLayout& layout, Statistics& classes) {
  require_of_matrix(json.size() == classes.classes());
  for (size_t k = 0; k < classes.classes(); ++k) {
    const MatrixJson& numbers = json.at(k);
    std::vector<ItemSum> sums;
    sums.reserve(numbers.size() / 2);
    for (size_t at = 0, item = 0; at < numbers.size(); at += 2) {
      const auto gap = numbers.at(at).get<uint32_t>();
      require_of_matrix((gap > 0 || at == 0) && (item += gap) < layout.items());
      sums.push_back({static_cast<uint32_t>(item), numbers.at(at + 1).get<double>()});
    }
    classes.set_items(k, std::make_shared<const std::vector<ItemSum>>(std::move(sums)));
  }
}

}  // namespace sortal
