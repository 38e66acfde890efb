// What `update` says besides the results of any fit.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "engine/learn/update.h"

namespace sortal {

std::string update_text(const Model& saved, const UpdateResult& update);
nlohmann::ordered_json update_json(const Model& saved, const UpdateResult& update);
// The text of changes.csv, a piece at a time.
void write_changes(const Model& saved, const Dataset& data, const UpdateResult& update,
                   const std::function<void(std::string_view)>& write);

}  // namespace sortal
