#include "engine/decide/session/json_wording.h"

#include <nlohmann/json.hpp>

#include "engine/decide/wording.h"

namespace sortal::decide {

std::string plain(const Json& value, const char* between) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return rounded(value.get<double>());
  std::vector<std::string> parts;
  for (const auto& item : value.items())
    parts.push_back((value.is_object() ? item.key() + between : "") + plain(item.value()));
  return join(parts);
}

std::string filled(std::string_view pattern, const Json& object) {
  std::string text;
  for (size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const size_t close = pattern.find('}', open);
    const std::string key(pattern.substr(open + 1, close - open - 1));
    text.append(pattern.substr(0, open)).append(plain(object.at(key), key == "given" ? " = " : " "));
    pattern.remove_prefix(close + 1);
  }
  return text.append(pattern);
}

std::string filled_if(const char* key, std::string_view pattern, const Json& object) {
  return object.contains(key) && !object[key].empty() ? filled(pattern, object) : "";
}

const char* ranged_policy(const Json& summary) {
  return summary.contains("totals") && summary["totals"].contains("look_ahead") ? "policy of one stage alone"
                                                                                : "policy";
}

std::string change_text(const Json& end) {
  if (!end.contains("decision")) return "the policy changes";
  return filled("{decision} = {to}", end) + filled_if("given", " given {given}", end);
}

std::string range_text(const Json& range) {
  const bool probability = range["kind"] == "probability";
  const auto end = [&](const char* key) { return significant(range[key].get<double>()); };
  if (!range.contains("below") && !range.contains("above")) return "any value";
  if (!probability && !range.contains("below")) return end("high") + " or less";
  if (!probability && !range.contains("above")) return end("low") + " or more";
  return end("low") + " to " + end("high");
}

}  // namespace sortal::decide
