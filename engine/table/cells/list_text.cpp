#include "engine/table/cells/list_text.h"

#include <algorithm>

#include "engine/table/cells/lexicon.h"

namespace sortal {

namespace {

std::string_view without_pair(std::string_view text, std::initializer_list<std::string_view> pairs) {
  for (const std::string_view pair : pairs) {
    if (text.size() > 1 && text.front() == pair[0] && text.back() == pair[1]) return text.substr(1, text.size() - 2);
  }
  return text;
}

}  // namespace

std::vector<std::string_view> items_of(std::string_view text, std::string_view separator) {
  const size_t written = text.size();
  text = without_pair(text, {"[]", "{}"});
  const bool bracketed = text.size() < written;
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    std::string_view item = trimmed(text.substr(0, end));
    if (bracketed) item = without_pair(item, {"''", "\"\""});
    if (!item.empty()) items.push_back(item);
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
  return items;
}

}  // namespace sortal
