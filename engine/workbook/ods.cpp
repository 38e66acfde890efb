// OpenDocument spreadsheets (OASIS OpenDocument 1.3, part 3, section 9).
#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "engine/workbook/workbooks.h"

namespace sortal {
namespace {

// The events of one table. A row or a cell may stand for many that are alike.
class OdsTable {
 public:
  OdsTable(const XmlPackage& package, SheetCells& cells) : package_(package), cells_(cells) {}

  void start(const XmlElement& element) {
    const std::string_view name = element.name();
    if (skipped_ > 0 || (in_cell_ && paragraph_depth_ == 0 && name != "p") || name == "annotation" ||
        name == "shapes") {
      ++skipped_;
    } else if (name == "table-row") {
      repeats_ = package_.count(element["number-rows-repeated"], 1);
      column_ = 0;
    } else if (name == "table-cell" || name == "covered-table-cell") {
      start_cell(element);
    } else if (in_cell_) {
      std::string& text = row_.back().text;
      if (paragraph_depth_++ == 0 && !text.empty()) text += '\n';
      if (name == "s") text.append(std::min<size_t>(package_.count(element["c"], 1), UINT16_MAX), ' ');
      if (name == "tab" || name == "line-break") text += name == "tab" ? '\t' : '\n';
    }
  }

  void add(std::string_view text) {
    if (skipped_ == 0 && paragraph_depth_ > 0) row_.back().text += text;
  }

  void end(std::string_view name) {
    if (skipped_ > 0) {
      --skipped_;
    } else if (paragraph_depth_ > 0) {
      --paragraph_depth_;
    } else if (std::exchange(in_cell_, false)) {
      const Cell& cell = row_.back();
      if (!cell.value.empty() || !cell.text.empty()) return;
      if (cell.is_uncomputed) cells_.refuse(rows_, cell.column, kUncomputedFormula);
      row_.pop_back();
    } else if (name == "table-row") {
      for (size_t row = rows_; !row_.empty() && row < rows_ + repeats_; ++row) {
        for (const Cell& cell : row_) add_cell(row, cell);
      }
      rows_ += repeats_;
      row_.clear();
    }
  }

 private:
  struct Cell {
    size_t column;
    size_t repeats;
    std::string type;
    std::string value = {};
    std::string text = {};  // As it is shown.
    bool is_uncomputed = false;
  };

  void start_cell(const XmlElement& element) {
    const size_t repeats = std::max<size_t>(package_.count(element["number-columns-repeated"], 1), 1);
    Cell& cell = row_.emplace_back(Cell{column_, repeats, std::string(element["value-type"])});
    const bool is_number = cell.type == "float" || cell.type == "percentage" || cell.type == "currency";
    cell.value = element[is_number ? "value" : cell.type + "-value"];
    cell.is_uncomputed = !element["formula"].empty() && is_number;
    column_ += repeats;
    in_cell_ = true;
  }

  void add_cell(size_t row, const Cell& cell) {
    const auto& [first, repeats, type, value, text, is_uncomputed] = cell;
    const bool is_digits = text.find_first_not_of("0123456789") == std::string::npos;
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    for (size_t column = first; column < first + repeats; ++column) {
      if (value.empty() || type == "string") {
        cells_.add_text(row, column, value.empty() ? text : value);
      } else if (type == "boolean") {
        cells_.add_text(row, column, value == "false" || value == "0" ? "FALSE" : "TRUE");
      } else if (type == "date") {
        cells_.add_text(row, column, value.size() > 11 ? value.substr(0, 10) + ' ' + value.substr(11) : value);
      } else if (type != "time") {
        const auto kind = type == "percentage" ? NumberLook::Kind::kPercent : NumberLook::Kind::kPlain;
        cells_.add_number(row, column, package_.number(value), {kind, is_digits && text[0] == '0' ? text.size() : 0});
      } else if (std::sscanf(value.c_str(), "PT%8dH%2dM%2d", &hours, &minutes, &seconds) == 3) {
        cells_.add_number(row, column, 3600.0 * hours + 60 * minutes + seconds, {NumberLook::Kind::kClock});
      } else {
        cells_.add_text(row, column, text.empty() ? value : text);
      }
    }
  }

  const XmlPackage& package_;
  SheetCells& cells_;
  std::vector<Cell> row_;
  size_t rows_ = 0;
  size_t repeats_ = 1;
  size_t column_ = 0;
  bool in_cell_ = false;
  size_t paragraph_depth_ = 0;
  size_t skipped_ = 0;  // The depth within a comment or a drawing.
};

class OdsWorkbook final : public Workbook {
 public:
  explicit OdsWorkbook(XmlPackage package) : package_(std::move(package)) {
    std::set<std::string, std::less<>> hidden_styles;
    std::string style;
    bool in_spreadsheet = false;
    const auto start = [&](const XmlElement& element) {
      const std::string_view name = element.name();
      in_spreadsheet |= name == "spreadsheet";
      if (name == "style") style = element["name"];
      if (name == "table-properties" && element["display"] == "false") hidden_styles.insert(style);
      if (name != "table" || !in_spreadsheet) return;
      sheets_.push_back({std::string(element["name"]), hidden_styles.contains(element["style-name"])});
    };
    package_.read("content.xml", {.start = start});
  }

  void read(size_t sheet, SheetCells& cells) const override {
    OdsTable table(package_, cells);
    size_t tables = 0;
    bool inside = false;
    const auto start = [&](const XmlElement& element) {
      if (element.name() == "table") inside = tables++ == sheet;
      if (inside) table.start(element);
    };
    const auto end = [&](std::string_view name) {
      inside &= name != "table";
      if (inside) table.end(name);
    };
    package_.read("content.xml", {start, end, [&](std::string_view text) { table.add(text); }});
  }

 private:
  XmlPackage package_;
};

}  // namespace

std::unique_ptr<Workbook> open_ods(XmlPackage package) {
  auto workbook = std::make_unique<OdsWorkbook>(std::move(package));
  return workbook->sheets().empty() ? nullptr : std::move(workbook);
}

}  // namespace sortal
