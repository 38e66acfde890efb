#include "engine/table/text/second_header.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "engine/table/cells/lexicon.h"
#include "engine/table/cells/missing_marks.h"
#include "engine/table/cells/time_text.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

constexpr size_t kMostHeaderRows = 3;
constexpr size_t kLeastRowsToJudge = 5;
constexpr double kUnlikelyRow = 1e-6;

bool is_amount_or_time(const std::string& text) {
  return parse_number(text, {'.', true}) || parse_number(text, {',', true}) || looks_like_time(text);
}

// What one column holds in the rows that are surely data.
struct CellsBelow {
  CellsBelow(const Head& head, size_t first, size_t position) {
    const Lexicon lexicon(kDefaultMissing, {});
    for (size_t record = first; record < head.records(); ++record) {
      if (head.is_blank(record)) continue;
      ++rows;
      const std::string text = head.cell(record, position);
      if (lexicon.read(text).kind == CellKind::kMissing || is_missing_mark(text)) continue;
      ++filled;
      amounts += is_amount_or_time(text);
      ++counts[folded(text)];
    }
  }

  bool is_numeric() const { return filled > 0 && 10 * amounts >= 9 * filled; }
  bool is_key() const { return counts.size() == rows; }
  // Good and Turing's estimate.
  double chance_of_a_new_value() const {
    const auto once = std::count_if(counts.begin(), counts.end(), [](auto& value) { return value.second == 1; });
    return static_cast<double>(once + 1) / static_cast<double>(filled + 1);
  }

  size_t rows = 0;
  size_t filled = 0;
  size_t amounts = 0;
  std::unordered_map<std::string, size_t> counts;
};

std::string letters_and_digits(std::string_view text) {
  std::string kept = folded(text);
  std::erase_if(kept, [](char c) { return c == ' ' || c == '_' || c == '.'; });
  return kept;
}

// Signs, in one cell, that it says more about the name above it.
bool explains_name(const std::string& text, const std::string& name) {
  return name.empty() || text == "Response" || text == "Open-Ended Response" || text.ends_with('?') ||
         letters_and_digits(text) == letters_and_digits(name);
}

bool is_bracketed(std::string_view text) {
  return (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
}

}  // namespace

bool holds_import_ids(const Head& head, size_t record) {
  if (record >= head.records()) return false;
  const std::string first = head.cell(record, 0);
  return first.starts_with("{\"ImportId\"") || first.starts_with("{'ImportId'");
}

RowVerdict judge_row(const Head& head, size_t header, size_t record) {
  const size_t width = head.cells_in(header);
  const size_t first_below = header + kMostHeaderRows;
  if (record >= first_below || first_below + kLeastRowsToJudge > head.records()) return RowVerdict::kData;
  if (head.cells_in(record) != width || head.record(record).starts_with("# ")) return RowVerdict::kData;

  const Lexicon lexicon(kDefaultMissing, {});
  std::unordered_set<std::string> texts;
  size_t filled = 0;
  size_t words_over_numbers = 0;
  size_t explaining = 0;
  size_t ticks = 0;
  bool has_unit = false;
  bool lacks_key = false;
  double chance = 1;
  for (size_t position = 0; position < width; ++position) {
    const std::string text = head.cell(record, position);
    const bool blank = lexicon.read(text).kind == CellKind::kMissing || is_missing_mark(text);
    if (!blank && is_amount_or_time(text)) return RowVerdict::kData;
    const CellsBelow below(head, first_below, position);
    if (blank) {
      lacks_key |= below.is_key();
      continue;
    }
    const std::string name = head.cell(header, position);
    if (below.counts.contains(folded(text))) {
      // SurveyMonkey names each box of a question by the text that its ticked cells hold.
      if (below.counts.size() > 1) return RowVerdict::kData;
      ticks += name.empty();
      continue;
    }
    ++filled;
    texts.insert(text);
    explaining += explains_name(text, name);
    words_over_numbers += below.is_numeric();
    has_unit |= below.is_numeric() && is_bracketed(text) && std::none_of(text.begin(), text.end(), is_digit);
    if (!below.is_numeric()) chance *= below.chance_of_a_new_value();
  }
  const bool strange = words_over_numbers > 0 || chance < 0.05;
  // Units for some columns, or a third row that names pandas' index.
  const bool is_sparse = filled > 0 && filled < width &&
                         (filled == words_over_numbers || (strange && record > header + 1 && 2 * filled < width));
  if (is_sparse || words_over_numbers > 1 || has_unit || (words_over_numbers > 0 && lacks_key) ||
      (ticks > 0 && lacks_key) || (strange && (explaining > 1 || (explaining > 0 && lacks_key)))) {
    return RowVerdict::kHeader;
  }
  return filled > 2 && texts.size() == filled && chance < kUnlikelyRow ? RowVerdict::kEither : RowVerdict::kData;
}

}  // namespace sortal
