#include "engine/table/columns/ticks.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/table/columns/value_names.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

constexpr size_t kBoxesInAQuestion = 3;

bool is_tick_mark(const std::string& small) {
  static const std::set<std::string> marks = {"x",   "y",  "yes", "true",    "checked", "selected", "ticked", "on",
                                              "oui", "ja", "si",  "s\u00ED", "\u2713",  "\u2714",   "\u2611", "\u00D7"};
  return marks.contains(small);
}

bool is_denial(const std::string& small) {
  static const std::set<std::string> denials = {"0", "n", "no", "f", "false", "none", "unchecked", "nein", "non"};
  return denials.contains(small);
}

struct BlankShare {
  void add(const ColumnProfile& profile) {
    blanks += static_cast<double>(profile.missing[0]);
    cells += static_cast<double>(profile.missing[0] + profile.filled());
  }
  double share() const { return cells == 0 ? 0 : blanks / cells; }

  double blanks = 0;
  double cells = 0;
};

struct Box {
  size_t column;
  std::string text;
  std::string small;
};

// The columns that have one value, and blanks.
std::vector<Box> find_boxes(const std::vector<ColumnProfile>& profiles, const std::vector<ColumnPlan>& plans) {
  std::vector<Box> boxes;
  for (size_t column = 0; column < plans.size(); ++column) {
    const ColumnProfile& profile = profiles[column];
    if (plans[column].info.type != ColumnType::kConstant || profile.missing[0] == 0) continue;
    const std::string text = name_values(profile, profile.words.empty()).values.front();
    if (!is_denial(folded(text))) boxes.push_back({column, text, folded(text)});
  }
  return boxes;
}

// Where a value also stands beside others, as in a table of genotypes, those columns show how often a cell is missing.
void drop_constants_with_gaps(const std::vector<ColumnProfile>& profiles, const std::vector<ColumnPlan>& plans,
                              std::vector<Box>& boxes) {
  std::map<std::string, std::array<BlankShare, 2>> shares;  // Where the value is alone, and where it is not.
  for (const Box& box : boxes) shares[box.text][0].add(profiles[box.column]);
  for (size_t column = 0; column < plans.size(); ++column) {
    for (const std::string& value : plans[column].info.values) {
      if (const auto found = shares.find(value); found != shares.end()) found->second[1].add(profiles[column]);
    }
  }
  std::erase_if(boxes, [&](const Box& box) { return shares[box.text][0].share() < 2 * shares[box.text][1].share(); });
}

}  // namespace

void settle_ticks(const std::vector<ColumnRequest>& requests, const std::vector<ColumnProfile>& profiles,
                  std::vector<ColumnPlan>& plans) {
  std::vector<Box> boxes = find_boxes(profiles, plans);
  if (boxes.empty()) return;
  drop_constants_with_gaps(profiles, plans, boxes);
  const auto ones = std::count_if(boxes.begin(), boxes.end(), [](const Box& box) { return box.text == "1"; });
  for (auto first = boxes.begin(), last = first; first != boxes.end(); first = last) {
    // Neighbours with one count are more likely constants, which the same rows lack.
    std::set<uint64_t> counts;
    for (; last != boxes.end() && last->column - first->column == static_cast<size_t>(last - first); ++last) {
      counts.insert(profiles[last->column].filled());
    }
    for (const Box& box : std::span(first, last)) {
      ColumnInfo& info = plans[box.column].info;
      const std::string name = folded(info.name);
      const bool is_named = name == box.small || (box.small.size() > 2 && name.find(box.small) != std::string::npos);
      if (!is_named && !is_tick_mark(box.small) && !(box.text == "1" && ones > 1) &&
          counts.size() < kBoxesInAQuestion) {
        continue;
      }
      info.use = requests[box.column].use;
      make_yes_or_no(info, box.text, profiles[box.column].missing[0]);
    }
  }
}

}  // namespace sortal
