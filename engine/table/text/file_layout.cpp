#include "engine/table/text/file_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "engine/system/option_spelling.h"
#include "engine/table/cells/lexicon.h"
#include "engine/table/limits.h"
#include "engine/table/text/tokeniser.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

constexpr size_t kHeadBytes = size_t{64} << 10;
constexpr size_t kMostTitleLines = 100;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

void refuse_other_formats(std::string_view head, const std::string& name) {
  const auto refuse = [&](const char* what) { throw InputError(fmt::format("{} is {}", name, what)); };
  if (head.starts_with("\xD0\xCF\x11\xE0")) refuse("a spreadsheet file. Save the sheet as CSV, and give that file");
  if (head.starts_with("PAR1\x15") || head.starts_with(std::string_view("ARROW1\0", 7))) {
    refuse("Parquet or Arrow, which cannot be read from a pipe or an archive. Give the file itself");
  }
  for (const char* start : {"{\"", "[{", "[\n", "{\n"}) {
    if (head.starts_with(start)) refuse("JSON, not delimited text. Save it as CSV");
  }
}

// The first lines of a file, split by one separator.
class Head {
 public:
  Head(TextSource& source, std::optional<char> separator) : name_(source.name()) {
    // Enough lines to judge by, unless they are very long.
    for (size_t bytes = kHeadBytes;; bytes *= 4) {
      load(source.head(bytes), bytes);
      split(separator.value_or(','));
      if (whole_file_ || bytes >= kMaxRowBytes || records() >= (bytes < 64 * kHeadBytes ? 16 : 2)) break;
    }
  }

  void split(char separator) {
    separator_ = separator;
    marks_.find(text(), separator);
  }
  std::string_view text() const { return std::string_view(text_).substr(0, text_.size() - kTextPadding); }
  size_t records() const { return marks_.records(); }
  const Marks& marks() const { return marks_; }
  uint64_t offset_of(size_t record) const { return std::min(skipped_ + marks_.record_start(record), file_bytes_); }
  uint64_t line_of(size_t record) const { return 1 + count_lines(text().substr(0, marks_.record_start(record))); }
  bool is_blank(size_t record) const { return marks_.cells_in(record) == 1 && trimmed(marks_.cell(record, 0)).empty(); }

  std::string cell(size_t record, size_t position) const {
    std::string scratch;
    std::string_view field = marks_.cell(record, position);
    unquote(field, scratch);
    return std::string(field);
  }

  size_t filled_cells(size_t record) const {
    size_t filled = 0;
    for (size_t position = 0; position < marks_.cells_in(record); ++position) filled += !cell(record, position).empty();
    return filled;
  }

  // The commonest number of cells in a record, the earliest if several are as common, and how many records have it.
  std::pair<size_t, size_t> usual_width() const {
    std::map<size_t, size_t> counts;
    for (size_t record = 0; record < records(); ++record) counts[marks_.cells_in(record)] += !is_blank(record);
    std::pair<size_t, size_t> usual{0, 0};
    for (size_t record = 0; record < records(); ++record) {
      const size_t width = marks_.cells_in(record);
      if (!is_blank(record) && counts[width] > usual.second) usual = {width, counts[width]};
    }
    return usual;
  }

  [[noreturn]] void fail(uint64_t line, const std::string& message) const {
    throw InputError(fmt::format("{}, line {}: {}", name_, line, message));
  }

  [[noreturn]] void fail_without_header() const {
    const std::string_view rest = text().substr(marks_.record_start(records()));
    if (rest.empty()) throw InputError(fmt::format("{} is empty. It needs a header and at least one row", name_));
    fail(line_of(records()), unfinished_record_message(find_record_ends(rest, separator_).ends_in_quotes, rest.size()));
  }

 private:
  void load(std::string_view head, size_t asked) {
    refuse_other_formats(head, name_);
    file_bytes_ = head.size();
    whole_file_ = head.size() < asked;
    skipped_ = head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    text_ = head.substr(skipped_);
    if (whole_file_ && !text_.ends_with('\n')) text_ += '\n';
    text_.append(kTextPadding, '\n');
  }

  std::string name_;
  std::string text_;
  size_t skipped_ = 0;
  size_t file_bytes_ = 0;
  bool whole_file_ = false;
  char separator_ = ',';
  Marks marks_;
};

// The separator that splits the most records alike. A comma loses a tie, as it may be a decimal mark.
char find_separator(Head& head) {
  if (head.text().starts_with("sep=") && head.text().size() > 5 && trimmed(head.text().substr(5, 1)).empty() &&
      std::string_view(",;\t|").find(head.text()[4]) != std::string_view::npos) {
    return head.text()[4];
  }
  char best = ',';
  size_t most_alike = 0;
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (head.text().find(separator) == std::string_view::npos) continue;
    head.split(separator);
    const auto [width, alike] = head.usual_width();
    if (width > 1 && alike > most_alike) std::tie(best, most_alike) = std::pair(separator, alike);
  }
  if (most_alike > 0) return best;
  // One column of text may have spaces in it, so they must split every record alike, and into more than a name's parts.
  head.split(' ');
  const auto [width, alike] = head.usual_width();
  const bool quoted = head.text().starts_with('"');
  return width > (quoted ? 1 : 2) && alike + (quoted ? 1 : 0) >= head.records() ? ' ' : ',';
}

bool is_title(const Head& head, size_t record, size_t width) {
  const size_t filled = head.filled_cells(record);
  const size_t cells = head.marks().cells_in(record);
  if (filled == 0 || (cells != width && head.marks().record(record).starts_with('#'))) return true;
  if (head.marks().record(record).starts_with("sep=")) return true;
  if (cells != width) {
    const bool gap_follows = record + 2 < head.records() && head.is_blank(record + 1) && cells < width;
    return gap_follows || (filled < width && filled <= std::max<size_t>(width / 2, 1));
  }
  // A spreadsheet pads a title with separators. A header may lack the name of the index, or of columns that are empty.
  if (filled == width || (filled + 1 == width && head.cell(record, 0).empty())) return false;
  size_t fullest = 0;
  for (size_t next = record + 1; next < std::min(head.records(), record + 12); ++next) {
    fullest = std::max(fullest, head.filled_cells(next));
  }
  return 2 * filled <= fullest + 1 && filled < fullest;
}

// The header, or without one the first row.
size_t find_first_record(const Head& head, bool has_header, std::vector<std::string>& notes) {
  const size_t width = head.usual_width().first;
  size_t first = 0;
  while (first < head.records() && head.is_blank(first)) ++first;
  if (first == head.records()) head.fail_without_header();
  if (!has_header) return first;
  size_t header = first;
  while (header < std::min(head.records(), kMostTitleLines) && is_title(head, header, width)) ++header;
  if (header == first || header == std::min(head.records(), kMostTitleLines)) return first;
  notes.push_back(fmt::format("The header is on line {}. What stands above it was skipped: {}.", head.line_of(header),
                              shown(trimmed(head.marks().record(first)))));
  return header;
}

// R's write.table gives each row a quoted name, and the header no cell for it.
bool rows_have_names(const Head& head, size_t header) {
  for (size_t record = header + 1; record < head.records(); ++record) {
    if (head.is_blank(record)) continue;
    const size_t cells = head.marks().cells_in(record);
    if (cells != head.marks().cells_in(header) + 1 || !head.marks().record(record).starts_with('"')) return false;
  }
  return header + 3 < head.records() && !head.cell(header + 1, head.marks().cells_in(header)).empty();
}

bool is_empty_below(const Head& head, size_t first, size_t position) {
  for (size_t record = first; record < head.records(); ++record) {
    if (position < head.marks().cells_in(record) && !head.cell(record, position).empty()) return false;
  }
  return true;
}

std::vector<std::string> read_names(const Head& head, size_t first, bool has_header) {
  const std::string_view through_first = head.text().substr(0, head.marks().record_start(first + 1));
  const size_t valid = std::min(valid_utf8_length(through_first), through_first.find('\0'));
  if (valid < through_first.size()) head.fail(1 + count_lines(through_first.substr(0, valid)), not_utf8_message());
  size_t width = head.marks().cells_in(first);
  if (width > kMaxColumns) {
    head.fail(head.line_of(first), fmt::format("there are {} columns, and the limit is {}", width, kMaxColumns));
  }
  while (width > 1 && is_empty_below(head, first, width - 1)) --width;
  std::vector<std::string> names(width);
  if (!has_header) return names;
  std::string scratch;
  for (size_t position = 0; position < width; ++position) {
    std::string_view field = head.marks().cell(first, position);
    if (!unquote(field, scratch)) head.fail(head.line_of(first), stray_quote_message(field));
    if (field.size() > kMaxCellBytes) head.fail(head.line_of(first), "a column's name is over the limit of 1 MiB");
    names[position] = composed(field);
  }
  if (rows_have_names(head, first)) names.insert(names.begin(), "row_name");
  return names;
}

// Settles the decimal mark by the numbers that can be read in only one way.
void find_number_style(const Head& head, size_t body, FileLayout& layout) {
  size_t points = 0;
  size_t commas = 0;
  std::optional<std::pair<size_t, std::string>> ambiguous;
  for (size_t record = body; record < head.records() && (commas > 0 || points < 100); ++record) {
    for (size_t position = 0; position < head.marks().cells_in(record); ++position) {
      const std::string_view field = head.marks().cell(record, position);
      if (std::none_of(field.begin(), field.end(), [](char c) { return c == '.' || c == ','; })) continue;
      const std::string text = head.cell(record, position);
      const bool by_point = parse_number(text, {'.', true}).has_value();
      const bool by_comma = parse_number(text, {',', true}).has_value();
      const bool has_comma = text.find(',') != std::string::npos;
      points += by_point && !by_comma && text.find('.') != std::string::npos;
      commas += by_comma && !by_point && has_comma;
      const bool either = layout.separator == ';' || (has_comma && layout.separator != ',');
      if (by_point && by_comma && either && !ambiguous) ambiguous = {record, text};
    }
  }
  layout.shows_decimal_mark = points + commas > 0;
  layout.style = {commas > points ? ',' : '.', layout.shows_decimal_mark || layout.separator == ','};
  if (ambiguous && !layout.shows_decimal_mark) {
    head.fail(head.line_of(ambiguous->first),
              fmt::format("{} may have a decimal mark or a mark between thousands. Give {} or {}",
                          shown(ambiguous->second), spelled("decimal", "."), spelled("decimal", ",")));
  }
}

// Numbers make sense as names if they count the columns, or are years.
bool names_are_data(const std::vector<std::string>& names, NumberStyle style) {
  std::vector<double> numbers;
  for (const std::string& name : names) {
    if (const std::optional<double> number = parse_number(name, style)) numbers.push_back(*number);
  }
  if (numbers.empty()) return false;
  bool counting = numbers[0] == 0 || numbers[0] == 1;
  bool years = true;
  for (size_t i = 0; i < numbers.size(); ++i) {
    counting &= numbers[i] == numbers[0] + static_cast<double>(i);
    years &= is_whole(numbers[i]) && numbers[i] >= 1800 && numbers[i] <= 2200;
  }
  return !((counting || years) && numbers.size() > 1);
}

// A header is data if every column of numbers has a number for its name.
void refuse_data_as_header(const Head& head, size_t header, const FileLayout& layout) {
  const Lexicon lexicon(kDefaultMissing, layout.style);
  if (!names_are_data(layout.names, layout.style)) return;
  for (size_t position = 0; position < layout.names.size(); ++position) {
    if (lexicon.read(layout.names[position]).kind != CellKind::kWord) continue;
    size_t numbers = 0;
    size_t words = 0;
    for (size_t record = header + 1; record < std::min(head.records(), header + 50); ++record) {
      if (position >= head.marks().cells_in(record)) continue;
      const CellKind kind = lexicon.read(head.cell(record, position)).kind;
      words += kind == CellKind::kWord;
      numbers += kind != CellKind::kWord && kind != CellKind::kMissing;
    }
    if (numbers > 0 && words == 0) return;
  }
  head.fail(head.line_of(header),
            fmt::format("{} looks like data, not the names of columns. Give {} if it is data, or {} if it is not",
                        shown(trimmed(head.marks().record(header))), spelled("no-header"), spelled("header")));
}

}  // namespace

FileLayout find_layout(TextSource& source, const TextFormat& format) {
  Head head(source, format.separator);
  FileLayout layout;
  layout.separator = format.separator ? *format.separator : find_separator(head);
  head.split(layout.separator);

  const bool has_header = format.header.value_or(true);
  const size_t first = find_first_record(head, has_header, layout.notes);
  const size_t body = first + (has_header ? 1 : 0);
  layout.names = read_names(head, first, has_header);
  layout.body_offset = head.offset_of(body);
  layout.body_line = head.line_of(body);
  layout.typical_row_bytes = 1 + (head.offset_of(head.records()) - layout.body_offset) / (head.records() - first);

  if (format.decimal_mark) {
    layout.style = {*format.decimal_mark, true};
    layout.shows_decimal_mark = true;
  } else {
    find_number_style(head, body, layout);
  }
  if (!format.header) refuse_data_as_header(head, first, layout);
  return layout;
}

void make_names_distinct(std::vector<std::string>& names, std::vector<std::string>& notes) {
  const std::unordered_set<std::string> given(names.begin(), names.end());
  std::unordered_set<std::string> taken;
  std::vector<std::string> renamed;
  for (size_t position = 0; position < names.size(); ++position) {
    std::string& name = names[position];
    if (!name.empty() && taken.insert(name).second) continue;
    const bool repeated = !name.empty();
    name = repeated ? fmt::format("{} ({})", name, position + 1) : std::to_string(position + 1);
    while (given.contains(name) || !taken.insert(name).second) name += '_';
    if (repeated) renamed.push_back(name);
  }
  if (renamed.empty()) return;
  notes.push_back(fmt::format("Names that repeat now end in their column's position: {}.", shown_list(renamed)));
}

std::string not_utf8_message() {
  return fmt::format("the text is not UTF-8. Give its encoding, such as {} or {}", spelled("encoding", "windows-1252"),
                     spelled("encoding", "utf-16"));
}

std::string unfinished_record_message(bool in_quotes, size_t bytes) {
  constexpr const char* kRemedy = "Close it, or write a quote inside quoted text as \"\"";
  if (bytes + kTextPadding < kMaxRowBytes) return fmt::format("a quote is opened and never closed. {}", kRemedy);
  if (in_quotes) return fmt::format("a quote is still open at the limit of 64 MiB for a row. {}", kRemedy);
  return "the row is longer than the limit of 64 MiB. Check that the file is a table with one row to a line";
}

std::string stray_quote_message(std::string_view field) {
  return fmt::format(
      "text follows the closing quote in {}. Close every quote, and write one inside quoted text as \"\"",
      shown(field));
}

}  // namespace sortal
