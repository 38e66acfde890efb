#include "engine/table/text/separator.h"

#include <tuple>

#include "engine/table/cells/lexicon.h"

namespace sortal {
namespace {

// How the records that are neither blank nor comments fall into words.
struct Spacing {
  explicit Spacing(Head& head) {
    head.split(' ', true);
    width = head.usual_width().first;
    size_t cells = 0;
    size_t numbers = 0;
    for (size_t record = 0; record < head.records(); ++record) {
      if (head.is_blank(record) || head.record(record).starts_with('#')) continue;
      const std::string_view line = head.record(record);
      // R and pandas print no name over the names of the rows.
      const bool lacks_corner = records++ == 0 && line.starts_with(' ') && head.cells_in(record) + 1 == width;
      alike += head.cells_in(record) == width || lacks_corner;
      padded += line.starts_with(' ') || trimmed(line).find("  ") != std::string_view::npos;
      if (records > 100 || parse_number(trimmed(line), {})) continue;  // 1 234 is one number.
      for (size_t position = 0; position < head.cells_in(record); ++position, ++cells) {
        const std::string cell = head.cell(record, position);
        const bool is_number = parse_number(cell, {}).has_value();
        numbers += is_number;
        has_fractions |= is_number && cell.find('.') != std::string::npos;
      }
    }
    has_numbers = 3 * numbers > cells;
    all_numbers = cells > 0 && numbers + 2 * width + cells / 10 >= cells && 2 * numbers > cells;
  }

  // One column of text may have spaces in it, so it takes padding or numbers to show a table.
  bool is_table() const {
    if (width > 2 && 10 * padded >= 9 * records) return true;  // Its ragged lines will be named.
    if (width < 2 || 10 * alike < 8 * records) return false;
    if (alike == records && has_fractions && has_numbers) return true;
    return 2 * padded >= records || (all_numbers && (alike == records || has_fractions));
  }

  size_t width = 0;
  size_t records = 0;
  size_t alike = 0;
  size_t padded = 0;
  bool has_numbers = false;
  bool all_numbers = false;
  bool has_fractions = false;
};

// Then two spaces in a row stand round a blank cell. They must split every record alike, into more than a name's parts.
bool single_spaces_fit(Head& head) {
  head.split(' ');
  const auto [width, alike] = head.usual_width();
  const bool quoted = head.text().starts_with('"');
  return width > (quoted ? 1 : 2) && alike + (quoted ? 1 : 0) >= head.records();
}

Separator find_spaces(Head& head, bool given) {
  const Spacing spacing(head);
  const bool fit = single_spaces_fit(head);
  // A header that lacks one name, over cells that are one space apart, is how pandas writes its index.
  if (fit && (spacing.alike < spacing.records || 2 * spacing.padded <= spacing.records)) return {' ', false};
  if (spacing.is_table() || (spacing.width > 2 && spacing.alike == spacing.records && spacing.records > 2)) {
    return {' ', true};
  }
  return {given || fit ? ' ' : ',', false};
}

}  // namespace

// The separator that splits the most records alike. A comma loses a tie, as it may be a decimal mark.
Separator find_separator(Head& head, std::optional<char> given) {
  if (given) return given == ' ' ? find_spaces(head, true) : Separator{*given};
  if (head.text().starts_with("sep=") && head.text().size() > 5 && trimmed(head.text().substr(5, 1)).empty() &&
      std::string_view(",;\t|").find(head.text()[4]) != std::string_view::npos) {
    return {head.text()[4]};
  }
  char best = ',';
  size_t most_alike = 0;
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (head.text().find(separator) == std::string_view::npos) continue;
    head.split(separator);
    const auto [width, alike] = head.usual_width();
    // Under another separator, the lines of a quoted cell would count as records.
    if (width > 1 && alike > 2 && alike == head.records()) return {separator};
    if (width > 1 && alike > most_alike) std::tie(best, most_alike) = std::pair(separator, alike);
  }
  if (most_alike == 0) return find_spaces(head, false);
  if (best == ',' && most_alike < head.records()) {
    // The commas may be in the numbers of aligned columns.
    const Spacing spacing(head);
    if (spacing.is_table() && spacing.alike == spacing.records && spacing.alike > most_alike) return {' ', true};
  }
  return {best};
}

}  // namespace sortal
