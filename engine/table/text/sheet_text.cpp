#include "engine/table/text/sheet_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "engine/system/module.h"
#include "engine/table/cells/number_text.h"
#include "engine/table/cells/time_text.h"
#include "engine/table/text/sheet_cells.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr uint64_t kMostSheetBytes = uint64_t{1} << 31;

// A zip, by the name of its first member.
bool starts_a_workbook(std::string_view start) {
  constexpr size_t kNameOffset = 30;
  if (!start.starts_with("PK\x03\x04") || start.size() < kNameOffset) return false;
  for (const char* name : {"[Content_Types].xml", "_rels/", "docProps/", "docMetadata/", "customXml/", "xl/",
                           "mimetype", "META-INF/", "Configurations2/", "content.xml"}) {
    if (start.substr(kNameOffset).starts_with(name)) return true;
  }
  return false;
}

std::string cell_address(size_t row, size_t column) {
  std::string letters;
  for (++column; column > 0; column = (column - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (column - 1) % 26));
  return letters + std::to_string(row + 1);
}

// Spreadsheets keep to 15 digits, beyond which a formula's result is only the error of its rounding.
std::string sheet_number_text(double number, char decimal_mark) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 15).ptr;
  if (!is_whole(number)) std::from_chars(digits.data(), end, number);
  return number_name(number, decimal_mark);
}

// Each line runs from the first column that has a cell to the last, so that line N is the sheet's row N.
class SheetText final : public SheetCells, public ByteStream {
 public:
  SheetText(std::string place, char decimal_mark) : place_(std::move(place)), decimal_mark_(decimal_mark) {}

  static constexpr int kSurelyATable = 3;

  // 0 if it is empty, and 1 for what may be a cover or a note.
  int likeness_to_table() const {
    constexpr size_t kLongerThanACover = 20;
    if (lines_.size() >= kLongerThanACover) return kSurelyATable;
    return lines_.empty() ? 0 : lines_.size() > 2 && right_ > left_ ? 2 : 1;
  }
  // Whether the numbers that were typed as text have decimal commas.
  bool has_decimal_commas() const { return met_comma_ && !met_point_; }

  void add_text(size_t row, size_t column, std::string_view text) override {
    if (const size_t mark = text.find_last_of(".,"); mark != std::string_view::npos) {
      const bool by_point = parse_number(text, {'.', true}).has_value();
      const bool by_comma = parse_number(text, {',', true}).has_value();
      const bool may_be_list = parse_number(text.substr(0, mark), {}) < parse_number(text.substr(mark + 1), {});
      met_point_ |= by_point && !by_comma;
      met_comma_ |= by_comma && !by_point && !may_be_list;
    }
    add_cell(row, column, text);
  }

  void add_cell(size_t row, size_t column, std::string_view text) {
    if (text.empty()) return;
    if (lines_.empty() || row > lines_.back().row) {
      lines_.push_back({row, column, column, text_.size()});
    } else if (row < lines_.back().row || column <= lines_.back().last) {
      refuse(row, column, "it is out of order, so the file is damaged. Save the workbook again");
    }
    left_ = std::min(left_, column);
    right_ = std::max(right_, column);
    if (text_.size() + static_cast<double>(row + 1) * static_cast<double>(right_ - left_ + 1) > kMostSheetBytes) {
      refuse(row, column, "the sheet reaches the limit of 2 GiB as text. Clear any stray cells, or save it as CSV");
    }
    text_.append(column - std::exchange(lines_.back().last, column), ',');
    if (text.find_first_of(",\"\r\n") == std::string_view::npos) {
      text_ += text;
      return;
    }
    text_ += '"';
    for (const char c : text) text_.append(c == '"' ? 2 : 1, c);
    text_ += '"';
  }

  void add_number(size_t row, size_t column, double number, NumberLook look) override {
    using enum NumberLook::Kind;
    if (look.kind >= kDate) {
      return add_cell(row, column, time_in_seconds_text(number, look.kind != kClock, look.kind != kDate));
    }
    if (look.kind == kPercent) return add_cell(row, column, sheet_number_text(100 * number, decimal_mark_) + '%');
    std::string text = sheet_number_text(number, decimal_mark_);
    if (number >= 0 && is_whole(number) && text.size() < look.least_digits) {
      text.insert(0, look.least_digits - text.size(), '0');
    }
    add_cell(row, column, text);
  }

  [[noreturn]] void refuse(size_t row, size_t column, std::string_view complaint) override {
    throw InputError(fmt::format("{}, cell {}: {}", place_, cell_address(row, column), complaint));
  }

 private:
  struct Line {
    size_t row;
    size_t first;  // The columns of its first and last cells.
    size_t last;
    size_t start;  // In the text.
  };

  size_t produce(std::span<char> buffer) override {
    if (given_ == ready_.size()) {
      ready_.clear();
      given_ = 0;
      while (line_ < lines_.size() && ready_.size() < kStreamBufferBytes) add_next_row();
    }
    const size_t bytes = ready_.copy(buffer.data(), buffer.size(), given_);
    given_ += bytes;
    return bytes;
  }

  void add_next_row() {
    const Line& line = lines_[line_];
    if (row_++ < line.row) {
      ready_.append(right_ - left_, ',');
    } else {
      const size_t end = ++line_ < lines_.size() ? lines_[line_].start : text_.size();
      ready_.append(line.first - left_, ',').append(text_, line.start, end - line.start);
      ready_.append(right_ - line.last, ',');
    }
    ready_ += '\n';
  }

  std::string place_;
  char decimal_mark_;
  std::string text_;
  std::vector<Line> lines_;
  size_t left_ = SIZE_MAX;
  size_t right_ = 0;
  bool met_point_ = false;
  bool met_comma_ = false;

  size_t row_ = 0;
  size_t line_ = 0;
  std::string ready_;
  size_t given_ = 0;
};

// By name, in any letter case, or else by position from 1.
size_t find_sheet(const std::vector<std::string>& names, const std::string& given, const std::string& file) {
  const auto is_named = [&](const std::string& name) { return folded(name) == folded(given); };
  if (const auto found = std::ranges::find_if(names, is_named); found != names.end()) return found - names.begin();
  size_t position = 0;
  const char* const end = given.data() + given.size();
  if (std::from_chars(given.data(), end, position).ptr == end && position - 1 < names.size()) return position - 1;
  throw UsageError(fmt::format("{}: {} has no sheet {}. Its sheets are {}", spelled("sheet"), file, shown(given),
                               shown_list(names, 40)));
}

}  // namespace

std::optional<SheetChoice> open_sheet(std::unique_ptr<ByteStream>& stream, const TextFormat& format,
                                      const std::string& name) {
  if (!starts_a_workbook(stream->peek(64))) return {};
  const auto open = reinterpret_cast<OpenWorkbook*>(module_entry("workbook"));
  if (open == nullptr) {
    throw InputError(name +
                     " is a workbook, and this build has no Expat library to read it with. Install Expat and "
                     "build Sortal again, or save the sheet as CSV");
  }
  std::string bytes;
  std::vector<char> buffer(kStreamBufferBytes);
  while (const size_t size = stream->read(buffer)) bytes.append(buffer.data(), size);
  std::unique_ptr<Workbook> workbook;
  open(bytes, name, workbook);

  std::vector<std::string> names;
  std::vector<size_t> candidates;
  for (const Workbook::Sheet& sheet : workbook->sheets()) {
    if (!sheet.hidden) candidates.push_back(names.size());
    names.push_back(sheet.name);
  }
  if (!format.sheet.empty()) candidates = {find_sheet(names, format.sheet, name)};
  if (candidates.empty())
    throw InputError(fmt::format("{} hides all its sheets. Give one to {}", name, spelled("sheet")));

  const auto place_of = [&](size_t sheet) {
    return names.size() == 1 ? name : fmt::format("{}, sheet {}", name, shown(names[sheet]));
  };
  const auto read = [&](size_t sheet, char decimal_mark) {
    auto text = std::make_unique<SheetText>(place_of(sheet), decimal_mark);
    workbook->read(sheet, *text);
    return text;
  };
  char mark = format.decimal_mark.value_or('.');
  size_t chosen = candidates[0];
  std::unique_ptr<SheetText> best = read(chosen, mark);
  for (size_t next = 1; next < candidates.size() && best->likeness_to_table() < SheetText::kSurelyATable; ++next) {
    std::unique_ptr<SheetText> text = read(candidates[next], mark);
    if (text->likeness_to_table() <= best->likeness_to_table()) continue;
    best = std::move(text);
    chosen = candidates[next];
  }
  if (!format.decimal_mark && best->has_decimal_commas()) best = read(chosen, mark = ',');
  stream = std::move(best);
  const std::string note = fmt::format("Read the sheet {}, of {}. {} picks another.", shown(names[chosen]),
                                       shown_list(names), spelled("sheet"));
  return SheetChoice{place_of(chosen), candidates.size() > 1 ? note : "", mark};
}

}  // namespace sortal
