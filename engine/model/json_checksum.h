// A checksum of what a JSON document says, which survives reformatting.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace sortal {

// Spaces, the order of keys and the spelling of numbers do not count. Throws InputError if it is nested very deeply.
std::string json_checksum(const nlohmann::ordered_json& json);

}  // namespace sortal
