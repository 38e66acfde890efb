#include "engine/analysis/newick.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/table/unicode.h"

namespace sortal {
namespace {

std::string newick_label(const std::string& name) {
  if (std::ranges::all_of(name, [](char c) { return is_digit(c) || is_ascii_letter(c) || c == '.'; })) return name;
  std::string quoted = "'";
  for (const char c : name) quoted.append(c == '\'' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
  return quoted + "'";
}

}  // namespace

std::string newick_text(const Model& model, const MergeTree& tree) {
  std::vector<std::string> texts;
  for (size_t k = 0; k < tree.classes; ++k) texts.push_back(newick_label(model.class_name(k)));
  std::vector<double> heights(tree.classes);
  for (const MergeTree::Merge& merge : tree.merges) {
    const double height = heights[merge.first] + heights[merge.second] + to_bits(std::max(merge.nats, 0.0));
    texts.push_back(fmt::format("({}:{:.3f},{}:{:.3f})", std::exchange(texts[merge.first], {}),
                                height - heights[merge.first], std::exchange(texts[merge.second], {}),
                                height - heights[merge.second]));
    heights.push_back(height);
  }
  return (tree.merges.empty() ? "(" + texts.back() + ")" : texts.back()) + ";\n";
}

}  // namespace sortal
