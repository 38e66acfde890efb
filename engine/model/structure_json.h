// The part of model.json that holds a mixture's components, their own sums and the columns' roles.
#pragma once

#include <nlohmann/json.hpp>

#include "engine/model/model.h"

namespace sortal {

nlohmann::ordered_json structure_json(const ColumnSet& set);

// These take a set whose statistics are those of the table's features, and give it its structure and the other sums.
// They throw InputError, or an exception of the JSON library.
void read_structure(const nlohmann::ordered_json& json, ColumnSet& set);

// Format 1 had fixed priors, a code's name for each column, and `dependencies`, which may be null.
void read_format_1_structure(std::span<const std::string> codes, const nlohmann::ordered_json& dependencies,
                             ColumnSet& set);

}  // namespace sortal
