#include "engine/model/json_checksum.h"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

template <class Value>
void add_to_checksum(boost::crc_32_type& crc, Value value) {
  crc.process_bytes(&value, sizeof(value));
}

void add_text(boost::crc_32_type& crc, const std::string& text) { crc.process_bytes(text.c_str(), text.size() + 1); }

void add_json(boost::crc_32_type& crc, const nlohmann::ordered_json& json, int depth) {
  constexpr int kDeepest = 32;
  if (depth > kDeepest) throw InputError("it is nested too deeply");
  if (json.is_number()) {
    add_to_checksum(crc, json.get<double>() + 0.0);  // Adding zero takes the sign off a zero.
  } else if (json.is_string()) {
    add_text(crc, json.get_ref<const std::string&>());
  } else if (json.is_array()) {
    for (const auto& item : json) add_json(crc, item, depth + 1);
    add_to_checksum(crc, uint64_t{json.size()});
  } else if (json.is_object()) {
    uint64_t sum = 0;
    for (const auto& [key, value] : json.get_ref<const nlohmann::ordered_json::object_t&>()) {
      boost::crc_32_type member;
      add_text(member, key);
      add_json(member, value, depth + 1);
      sum += member.checksum();
    }
    add_to_checksum(crc, sum);
  } else {
    add_to_checksum(crc, json.is_null() ? 'n' : json.get<bool>() ? 't' : 'f');
  }
}

}  // namespace

std::string json_checksum(const nlohmann::ordered_json& json) {
  boost::crc_32_type crc;
  add_json(crc, json, 0);
  return fmt::format("{:08x}", crc.checksum());
}

}  // namespace sortal
