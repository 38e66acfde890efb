#include "engine/table/cells/lexicon.h"

#include <algorithm>

#include "engine/table/cells/missing_marks.h"
#include "engine/table/cells/unit_text.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

bool is_padding(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\0'; }

std::string in_capitals(std::string text) {
  for (char& c : text) c = is_ascii_letter(c) ? static_cast<char>(c & ~0x20) : c;
  return text;
}

CellKind kind_of_number(std::string_view text, double number) {
  const bool padded = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  if (!padded && std::fabs(number) < kLongNumber) return CellKind::kNumber;
  if (!std::all_of(text.begin() + (text[0] == '-' ? 1 : 0), text.end(), is_digit)) return CellKind::kNumber;
  return padded ? CellKind::kPadded : CellKind::kLong;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  while (!text.empty() && (is_padding(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_padding(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_padding(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_padding(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

bool unquote(std::string_view& field, std::string& scratch) {
  const size_t first = field.find_first_not_of(' ');
  const bool quoted = first != std::string_view::npos && field[first] == '"';
  field = trimmed(field);
  if (!quoted) return true;
  if (field.size() < 2 || field.back() != '"') return false;
  std::string_view inner = field.substr(1, field.size() - 2);
  if (inner.find('"') != std::string_view::npos) {
    scratch.clear();
    for (size_t at = 0; at < inner.size(); ++at) {
      if (inner[at] == '"' && (++at == inner.size() || inner[at] != '"')) return false;
      scratch += inner[at];
    }
    inner = scratch;
  }
  field = trimmed(inner);
  return true;
}

Lexicon::Lexicon(const std::vector<std::string>& missing, NumberStyle style) : style_(style) {
  for (const std::string& listed : missing) {
    const std::string text(trimmed(listed));
    // Not every mix of cases: Na is sodium, and Nan is a name.
    for (const std::string& spelling : {text, folded(text), in_capitals(text)}) add_missing(spelling);
  }
}

void Lexicon::add_missing(const std::string& text) {
  if (std::find(missing_texts_.begin(), missing_texts_.end(), text) != missing_texts_.end()) return;
  if (const auto number = parse_number(text, {})) missing_numbers_.emplace_back(*number, missing_texts_.size());
  missing_texts_.push_back(text);
}

Lexicon Lexicon::with(const CellReading& reading) const {
  Lexicon lexicon = *this;
  lexicon.unit_ = reading.unit;
  lexicon.na_ = reading.na;
  if (reading.marks_are_missing) {
    lexicon.marks_tag_ = missing_texts_.size();
    lexicon.missing_texts_.emplace_back(".");
  }
  for (const std::string& text : reading.missing) lexicon.add_missing(text);
  return lexicon;
}

Cell Lexicon::read_word(std::string_view text) const {
  if (marks_tag_ != 0 && is_missing_mark(text)) return {tagged_nan(marks_tag_), CellKind::kMissing};
  std::optional<double> number = unit_.empty() ? std::nullopt : parse_number(without_unit(text, unit_), style_);
  if (!number) return {tagged_nan(kWordTag), CellKind::kWord};
  tag_missing_numbers({&*number, 1});
  return {*number, std::isnan(*number) ? CellKind::kMissing : CellKind::kNumber};
}

Cell Lexicon::read(std::string_view text, bool quoted) const {
  for (size_t tag = 0; tag < missing_texts_.size(); ++tag) {
    if (text != missing_texts_[tag]) continue;
    if (na_ == NaReading::kAllAreValues && tag > 0) break;
    const bool is_na = text == "NA";
    if (is_na && (na_ == NaReading::kValue || (na_ == NaReading::kValueIfQuoted && quoted))) {
      return {tagged_nan(kWordTag), CellKind::kWord, quoted};
    }
    return {tagged_nan(tag), CellKind::kMissing, is_na && quoted};
  }
  std::optional<double> number = parse_number(text, style_);
  if (!number) return read_word(text);
  tag_missing_numbers({&*number, 1});
  return {*number, std::isnan(*number) ? CellKind::kMissing : kind_of_number(text, *number)};
}

void Lexicon::tag_missing_numbers(std::span<double> numbers) const {
  for (const auto& [missing, tag] : missing_numbers_) {
    std::replace(numbers.begin(), numbers.end(), missing, tagged_nan(tag));
  }
}

std::string Lexicon::text_of(double number) const {
  return std::isnan(number) ? missing_texts_[tag_of(number)] : number_name(number, style_.decimal_mark);
}

}  // namespace sortal
