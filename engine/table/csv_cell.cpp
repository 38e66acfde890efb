#include "engine/table/csv_cell.h"

#include <algorithm>
#include <atomic>
#include <charconv>

namespace sortal {
namespace {

bool raw_text_wanted = false;
std::atomic<bool> formula_guarded = false;

bool looks_like_formula(std::string_view text) {
  if (text.empty()) return false;
  const char first = text.front();
  if (first == '=' || first == '@' || first == '\t' || first == '\r') return true;
  if ((first != '+' && first != '-') || text.size() == 1) return false;
  const bool digit_follows = (text[1] >= '0' && text[1] <= '9') || text[1] == '.';
  double number = 0;
  const char* end = text.data() + text.size();
  return !digit_follows || std::from_chars(text.data() + 1, end, number).ptr != end;
}

bool needs_quotes(std::string_view text) {
  // A spreadsheet may split on semicolons and tabs too, and would then see a formula in the middle of a cell.
  const auto special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t'; };
  return std::any_of(text.begin(), text.end(), special) || text.starts_with(' ') || text.ends_with(' ');
}

}  // namespace

void append_csv_cell(std::string& line, std::string_view text) {
  const bool quoted = needs_quotes(text);
  if (quoted) line += '"';
  if (!raw_text_wanted && looks_like_formula(text)) {
    line += '\'';
    if (!formula_guarded) formula_guarded = true;  // Storing every time would pass the cache line from core to core.
  }
  if (!quoted) {
    line += text;
    return;
  }
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

void write_raw_text() { raw_text_wanted = true; }

bool take_formula_guarded() { return formula_guarded.exchange(false); }

std::string_view without_formula_guard(std::string_view text) {
  return text.starts_with('\'') && looks_like_formula(text.substr(1)) ? text.substr(1) : text;
}

}  // namespace sortal
