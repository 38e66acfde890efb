#include "engine/table/cells/list_text.h"

#include <algorithm>

#include "engine/table/cells/lexicon.h"

namespace sortal {

std::vector<std::string_view> items_of(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const size_t end = separator.empty() ? text.size() : std::min(text.find(separator), text.size());
    if (const std::string_view item = trimmed(text.substr(0, end)); !item.empty()) items.push_back(item);
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
  return items;
}

}  // namespace sortal
