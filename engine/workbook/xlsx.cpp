// Excel's workbooks (ECMA-376, part 1, section 18).
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <utility>

#include "engine/workbook/number_formats.h"
#include "engine/workbook/workbooks.h"

namespace sortal {
namespace {

// Excel writes _x000D_ for a character that XML would not keep, and _x005F_ for the underscore of such a text.
std::string without_escapes(std::string text) {
  for (size_t at = text.find("_x00"); at != std::string::npos; at = text.find("_x00", at + 1)) {
    uint8_t code = 0;
    const char* const digits = text.data() + at + 4;
    if (at + 7 > text.size() || digits[2] != '_' || std::from_chars(digits, digits + 2, code, 16).ptr != digits + 2) {
      continue;
    }
    if (code < 128) text.replace(at, 7, 1, static_cast<char>(code));
  }
  return text;
}

// Gathers a value, or the runs of a text without its phonetic guides.
class ValueText {
 public:
  void start(std::string_view name) {
    in_guide_ |= name == "rPh";
    open_ = !in_guide_ && (name == "t" || name == "v");
  }
  void end(std::string_view name) {
    in_guide_ &= name != "rPh";
    open_ = false;
  }
  void add(std::string_view text) { text_ += open_ ? text : std::string_view(); }
  std::string take() { return without_escapes(std::exchange(text_, {})); }

 private:
  std::string text_;
  bool open_ = false;
  bool in_guide_ = false;
};

class XlsxWorkbook final : public Workbook {
 public:
  struct Link {
    std::string type;  // The last word of it.
    std::string member;
  };

  // The members that one refers to, by their IDs.
  static std::map<std::string, Link> links_of(const XmlPackage& package, const std::filesystem::path& member) {
    std::map<std::string, Link> links;
    const std::filesystem::path folder = member.parent_path();
    const auto add = [&](const XmlElement& element) {
      const std::string_view type = element["Type"];
      links[std::string(element["Id"])] = {std::string(type.substr(type.rfind('/') + 1)),
                                           (folder / element["Target"]).lexically_normal().relative_path()};
    };
    package.read((folder / "_rels" / member.filename()).string() + ".rels", {.start = add});
    return links;
  }

  XlsxWorkbook(XmlPackage package, const std::string& member) : package_(std::move(package)) {
    std::map<std::string, Link> links = links_of(package_, member);
    for (const auto& [id, link] : links) {
      if (link.type == "sharedStrings" && package_.has(link.member)) read_texts(link.member);
      if (link.type == "styles" && package_.has(link.member)) read_styles(link.member);
    }
    const auto start = [&](const XmlElement& element) {
      if (element.name() == "workbookPr") from_1904_ = element["date1904"] == "1" || element["date1904"] == "true";
      if (element.name() != "sheet") return;
      const Link& link = links[std::string(element["id"])];
      if (link.type != "worksheet") return;
      sheets_.push_back({std::string(element["name"]), !element["state"].empty() && element["state"] != "visible"});
      members_.push_back(link.member);
    };
    package_.read(member, {.start = start});
  }

  void read(size_t sheet, SheetCells& cells) const override {
    size_t rows = 0;
    size_t columns = 0;
    Cell cell;
    ValueText value;
    const auto start = [&](const XmlElement& element) {
      const std::string_view name = element.name();
      value.start(name);
      if (name == "c") {
        columns = std::max<size_t>(element["r"].empty() ? columns + 1 : column_number(element["r"]), 1);
        cell = {std::max<size_t>(rows, 1) - 1, columns - 1, package_.count(element["s"]), std::string(element["t"])};
      } else if (name == "row") {
        rows = package_.count(element["r"], rows + 1);
        columns = 0;
      }
      cell.has_formula |= name == "f";
    };
    const auto end = [&](std::string_view name) {
      value.end(name);
      if (name == "c") add_cell(cell, value.take(), cells);
    };
    package_.read(members_[sheet], {start, end, [&](std::string_view text) { value.add(text); }});
  }

 private:
  struct Cell {
    size_t row = 0;
    size_t column = 0;
    size_t style = 0;
    std::string type;
    bool has_formula = false;
  };

  // From 1, for an address such as AB12.
  static size_t column_number(std::string_view address) {
    size_t number = 0;
    for (const char c : address.substr(0, 4)) number = c >= 'A' && c <= 'Z' ? 26 * number + (c - 'A' + 1) : number;
    return number;
  }

  void read_texts(const std::string& member) {
    ValueText value;
    const auto end = [&](std::string_view name) {
      value.end(name);
      if (name == "si") texts_.push_back(value.take());
    };
    package_.read(member, {[&](const XmlElement& element) { value.start(element.name()); }, end,
                           [&](std::string_view text) { value.add(text); }});
  }

  void read_styles(const std::string& member) {
    std::map<size_t, NumberLook> own_formats;
    bool in_cell_styles = false;
    const auto start = [&](const XmlElement& element) {
      in_cell_styles |= element.name() == "cellXfs";
      const size_t format = package_.count(element["numFmtId"]);
      if (element.name() == "numFmt") own_formats[format] = look_of_format(element["formatCode"]);
      if (element.name() != "xf" || !in_cell_styles) return;
      looks_.push_back(own_formats.contains(format) ? own_formats[format] : look_of_built_in_format(format));
    };
    package_.read(member, {start, [&](std::string_view name) { in_cell_styles &= name != "cellXfs"; }});
  }

  void add_cell(const Cell& cell, const std::string& value, SheetCells& cells) const {
    const auto& [row, column, style, type, has_formula] = cell;
    if (value.empty()) {
      if (has_formula && type != "str") cells.refuse(row, column, kUncomputedFormula);
    } else if (type == "s") {
      const size_t text = package_.count(value);
      if (text >= texts_.size()) package_.refuse_as_damaged("a cell's text is not there");
      cells.add_text(row, column, texts_[text]);
    } else if (type == "b") {
      cells.add_text(row, column, value == "0" || value == "false" ? "FALSE" : "TRUE");
    } else if (type.empty() || type == "n") {
      const NumberLook look = style < looks_.size() ? looks_[style] : NumberLook();
      const double number = package_.number(value);
      cells.add_number(row, column, look.kind >= NumberLook::Kind::kDate ? seconds_of(number, look) : number, look);
    } else {
      cells.add_text(row, column, value);
    }
  }

  double seconds_of(double days, NumberLook look) const {
    if (look.kind == NumberLook::Kind::kClock) return days * kSecondsInDay;
    // Excel counts a 29 February 1900.
    const double first_of_1970 = from_1904_ ? 24'107 : days < 60 ? 25'568 : 25'569;
    return (days - first_of_1970) * kSecondsInDay;
  }

  XmlPackage package_;
  std::vector<std::string> members_;  // By sheet.
  std::vector<std::string> texts_;
  std::vector<NumberLook> looks_;  // By style.
  bool from_1904_ = false;
};

}  // namespace

std::unique_ptr<Workbook> open_xlsx(XmlPackage package) {
  if (!package.has("_rels/.rels")) return nullptr;
  for (const auto& [id, link] : XlsxWorkbook::links_of(package, "")) {
    if (link.type != "officeDocument" || !link.member.ends_with(".xml")) continue;
    auto workbook = std::make_unique<XlsxWorkbook>(std::move(package), link.member);
    return workbook->sheets().empty() ? nullptr : std::move(workbook);
  }
  return nullptr;
}

}  // namespace sortal
