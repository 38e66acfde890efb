// The sparse column of a model in its file.
#pragma once

#include <nlohmann/json.hpp>

#include "engine/model/model.h"

namespace sortal {

// What follows the keys that every column has.
void add_matrix_json(const ColumnInfo& column, const ColumnSet& set, nlohmann::ordered_json& json);

// For each class: the gaps between the items that it has, and their sums.
nlohmann::ordered_json item_sums_json(const Statistics& classes);

// These throw InputError or a JSON exception.
std::shared_ptr<const SparseLayout> read_sparse_layout(const nlohmann::ordered_json& json);
std::shared_ptr<const SiteMap> read_site_map(const nlohmann::ordered_json& json);
void read_item_sums(const nlohmann::ordered_json& json, const SparseLayout& layout, Statistics& classes);

}  // namespace sortal
