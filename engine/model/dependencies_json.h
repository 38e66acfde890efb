// The part of model.json that says how columns depend on each other within classes.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/model/model.h"

namespace sortal {

nlohmann::ordered_json dependencies_json(const ColumnSet& set);

// The rest of the set must be read first. Throws InputError, or an exception of the JSON library.
Dependencies read_dependencies(const nlohmann::ordered_json& json, const ColumnSet& set);

}  // namespace sortal
