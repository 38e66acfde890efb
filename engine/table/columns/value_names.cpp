#include "engine/table/columns/value_names.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "engine/table/cells/list_text.h"
#include "engine/table/csv_cell.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

// One Unicode form, and 12 for 12.0, as whole numbers are written when their column has blanks.
std::string plain_spelling(std::string_view text) {
  const size_t mark = text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0);
  if (mark != std::string_view::npos && mark > 0 && is_digit(text[mark - 1]) && mark + 1 < text.size() &&
      (text[mark] == '.' || text[mark] == ',') && text.find_first_not_of('0', mark + 1) == std::string_view::npos &&
      text.size() - mark != 4) {  // But 12,000 may be thousands.
    return std::string(text.substr(0, mark));
  }
  return composed(text);
}

struct Spelling {
  bool is_word = false;
  double number = 0;
  std::string folded_text;
  std::string text;
  uint64_t cells = 0;

  auto order() const { return std::tie(is_word, number, folded_text, text); }
};

std::vector<Spelling> ordered_spellings(const ColumnProfile& profile) {
  TextCounts counts;
  for (const TextCounts* texts : {&profile.number_texts, &profile.words}) {
    for (const auto& [text, cells] : *texts) counts[plain_spelling(text)] += cells;
  }
  std::vector<Spelling> spellings;
  for (const auto& [text, cells] : counts) {
    const std::optional<double> number = parse_number(text, {});
    spellings.push_back({!number, number.value_or(0), folded(text), text, cells});
  }
  std::sort(spellings.begin(), spellings.end(), [](const auto& a, const auto& b) { return a.order() < b.order(); });
  return spellings;
}

// Such as 250 and 250.0, which may be two codes.
std::vector<std::string> merged_by_point(const ColumnProfile& profile) {
  std::map<std::string, std::string> pairs;
  for (const auto& [text, cells] : profile.number_texts) {
    const std::string plain = plain_spelling(text);
    if (plain != text && profile.number_texts.contains(plain)) pairs.emplace(text, plain);
  }
  std::vector<std::string> merged;
  for (const auto& [text, plain] : pairs) merged.insert(merged.end(), {plain, text});
  return merged;
}

// Keeps a key that two values share, with the code of neither.
template <class Key>
void add_if_unique(std::unordered_map<Key, uint16_t>& codes, const Key& key, uint16_t code, uint16_t neither) {
  if (const auto [place, added] = codes.emplace(key, code); !added) place->second = neither;
}

}  // namespace

ValueNames name_values(const ColumnProfile& profile, bool by_size) {
  ValueNames names;
  if (by_size) {
    std::vector<double> numbers(profile.numbers.begin(), profile.numbers.end());
    std::sort(numbers.begin(), numbers.end());
    for (const double number : numbers) names.values.push_back(number_name(number));
    names.merged = merged_by_point(profile);
    return names;
  }
  const std::vector<Spelling> spellings = ordered_spellings(profile);
  std::vector<std::string> commonest;  // Of each group that differs only in case.
  bool plain = true;
  for (auto first = spellings.begin(), last = first; first != spellings.end(); first = last) {
    last = std::find_if(first, spellings.end(), [&](const Spelling& s) { return s.folded_text != first->folded_text; });
    commonest.push_back(std::max_element(first, last, [](auto& a, auto& b) { return a.cells < b.cells; })->text);
    for (auto spelling = first; last - first > 1 && spelling != last; ++spelling) {
      names.merged.push_back(spelling->text);
      plain = plain && case_is_style(spelling->text);
    }
  }
  if (plain) {
    names.values = std::move(commonest);
  } else {
    names.kept_apart = std::exchange(names.merged, {});
    for (const Spelling& spelling : spellings) names.values.push_back(spelling.text);
  }
  for (std::string& text : merged_by_point(profile)) names.merged.push_back(std::move(text));
  for (const std::string& value : names.values) {
    if (!value.ends_with('.') || !profile.words.contains(value.substr(0, value.size() - 1))) continue;
    names.kept_apart.insert(names.kept_apart.end(), {value.substr(0, value.size() - 1), value});
  }
  return names;
}

void make_yes_or_no(ColumnInfo& column, std::string choice, uint64_t blanks) {
  column.type = ColumnType::kCategorical;
  column.reason.clear();
  column.values = {"no", "yes"};
  column.choice = std::move(choice);
  column.filled += blanks;
  column.missing -= blanks;
}

ValueIndex::ValueIndex(const ColumnInfo& column, bool in_list)
    : unknown_code_(column.values.size()), missing_code_(unknown_code_ - (column.missing_is_value ? 1 : 0)) {
  if (in_list || column.list.empty()) choice_ = folded(column.choice);
  if (in_list) list_separator_ = column.list_separator;
  for (uint16_t code = 0; code < missing_code_; ++code) {
    const std::string& value = column.values[code];
    exact_.emplace(value, code);
    if (const std::optional<double> number = parse_number(value, {})) {
      if (number_name(*number) == value) numbers_.emplace(*number, code);
    } else if (case_is_style(value)) {
      add_if_unique(folded_, folded(value), code, unknown_code_);
    }
  }
  // A file's cells come without their guard against formulas, and a frame's may have kept it.
  for (uint16_t code = 0; code < missing_code_; ++code) {
    if (column.values[code].starts_with('\'')) exact_.emplace(without_formula_guard(column.values[code]), code);
  }
}

std::optional<uint16_t> ValueIndex::code_of_tick(std::string_view text, Cell cell) const {
  if (cell.kind == CellKind::kMissing) return tag_of(cell.number) == 0 ? 0 : missing_code_;
  const auto is_choice = [&](std::string_view item) { return folded(item) == choice_; };
  if (!list_separator_.empty()) {
    const std::vector<std::string_view> items = items_of(text, list_separator_);
    return std::any_of(items.begin(), items.end(), is_choice) ? 1 : 0;
  }
  if (is_choice(text)) return 1;
  if (cell.number == 0) return 0;
  if (cell.kind != CellKind::kWord && parse_number(choice_, {}) == cell.number) return 1;
  return std::nullopt;
}

uint16_t ValueIndex::code_of(std::string_view text, Cell cell) const {
  if (const std::optional<uint16_t> tick = choice_.empty() ? std::nullopt : code_of_tick(text, cell)) return *tick;
  if (cell.kind == CellKind::kMissing) return missing_code_;
  if (const auto found = exact_.find(plain_spelling(text)); found != exact_.end()) return found->second;
  if (cell.kind != CellKind::kWord) {
    const auto found = numbers_.find(cell.number);
    return found == numbers_.end() ? unknown_code_ : found->second;
  }
  // The tables that `impute` and `sample` write have '+ve for +ve.
  if (const std::string_view bare = without_formula_guard(text); bare != text) return code_of(bare, cell);
  const auto found = folded_.find(folded(text));
  return found == folded_.end() || !case_is_style(text) ? unknown_code_ : found->second;
}

}  // namespace sortal
