#include "engine/table/text/decimal_mark.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "engine/table/cells/unit_text.h"
#include "engine/table/unicode.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

// How many small whole numbers the text lists, if they rise: 1,3 or 2,5,11. Otherwise 0.
size_t rising_codes_in(std::string_view text) {
  size_t codes = 0;
  for (double last = -1;; ++codes) {
    const std::string_view part = text.substr(0, text.find(','));
    const std::optional<double> code = parse_number(part, {});
    if (!code || part.size() > 2 || (part.size() == 2 && part[0] == '0') || *code <= last) return 0;
    if (part.size() == text.size()) return codes + 1;
    last = *code;
    text.remove_prefix(part.size() + 1);
  }
}

struct MarkEvidence {
  void add(const std::string& text, size_t record, char separator) {
    const bool by_point = parse_number(text, {'.', true}).has_value();
    const bool by_comma = parse_number(text, {',', true}).has_value();
    const bool has_comma = text.find(',') != std::string::npos;
    points += by_point && !by_comma && text.find('.') != std::string::npos;
    commas += by_comma && !by_point && has_comma;
    const bool either = separator == ';' || (has_comma && separator != ',');
    if (by_point && by_comma && either && !ambiguous) ambiguous = {record, text};
  }
  bool settles() const { return points + commas > 0; }

  size_t points = 0;
  size_t commas = 0;
  std::optional<std::pair<size_t, std::string>> ambiguous;
};

// The commas of one column, which may all be in lists of codes.
struct CommaCells {
  size_t pairs = 0;
  bool has_longer_list = false;
  bool has_other_commas = false;
};

}  // namespace

void find_number_style(const Head& head, size_t body, FileLayout& layout) {
  MarkEvidence plain;
  MarkEvidence with_units;
  std::map<size_t, CommaCells> columns;
  for (size_t record = body; record < head.records() && (plain.commas > 0 || plain.points < 100); ++record) {
    for (size_t position = 0; position < head.cells_in(record); ++position) {
      const std::string_view field = head.marks().cell(record, position);
      if (std::none_of(field.begin(), field.end(), [](char c) { return c == '.' || c == ','; })) continue;
      const std::string text = head.cell(record, position);
      if (const std::string_view unit = unit_of(text); !unit.empty()) {
        const std::string bare = without_unit(text, unit);
        if (bare.find_first_of(".,") != std::string::npos) with_units.add(bare, record, layout.separator);
      }
      plain.add(text, record, layout.separator);
      if (text.find(',') == std::string::npos) continue;
      const size_t codes = rising_codes_in(text);
      CommaCells& column = columns[position];
      column.pairs += codes == 2;
      column.has_longer_list |= codes > 2;
      column.has_other_commas |= codes < 2;
    }
  }
  for (const auto& [position, column] : columns) {
    if (column.has_longer_list || (!column.has_other_commas && plain.points > 0 && layout.separator == ',')) {
      plain.commas -= std::min(plain.commas, column.pairs);
    }
  }
  const MarkEvidence& evidence = plain.settles() || (plain.ambiguous && !with_units.settles()) ? plain : with_units;
  layout.shows_decimal_mark = evidence.settles();
  layout.style = {evidence.commas > evidence.points ? ',' : '.', layout.shows_decimal_mark || layout.separator == ','};
  if (evidence.ambiguous && !layout.shows_decimal_mark) {
    head.fail(head.line_of(evidence.ambiguous->first),
              fmt::format("{} may have a decimal mark or a mark between thousands. Give {} or {}",
                          shown(evidence.ambiguous->second), spelled("decimal", "."), spelled("decimal", ",")));
  }
}

}  // namespace sortal
