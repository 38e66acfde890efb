#include "engine/table/columns/value_names.h"

#include <algorithm>
#include <tuple>
#include <utility>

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
  for (const std::string& value : names.values) {
    if (!value.ends_with('.') || !profile.words.contains(value.substr(0, value.size() - 1))) continue;
    names.kept_apart.insert(names.kept_apart.end(), {value.substr(0, value.size() - 1), value});
  }
  return names;
}

ValueIndex::ValueIndex(const ColumnInfo& column)
    : unknown_code_(column.values.size()), missing_code_(unknown_code_ - (column.missing_is_value ? 1 : 0)) {
  for (uint16_t code = 0; code < missing_code_; ++code) {
    const std::string& value = column.values[code];
    exact_.emplace(value, code);
    if (const std::optional<double> number = parse_number(value, {})) {
      if (number_name(*number) == value) numbers_.emplace(*number, code);
    } else if (case_is_style(value)) {
      add_if_unique(folded_, folded(value), code, unknown_code_);
    }
  }
}

uint16_t ValueIndex::code_of(std::string_view text, Cell cell) const {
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
