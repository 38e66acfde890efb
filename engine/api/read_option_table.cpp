#include "engine/api/read_option_table.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <string_view>

#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

using Items = const std::vector<std::string>&;

size_t rows_named(const std::string& text, const char* option, size_t least) {
  size_t rows = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), rows);
  if (error != std::errc() || end != text.data() + text.size() || rows < least) {
    throw UsageError(fmt::format("{} takes a whole number, {} or more, not '{}'", spelled(option), least, text));
  }
  return rows;
}

char separator_named(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() == 1 && std::string_view("\"\r\n").find(text[0]) == std::string_view::npos &&
      static_cast<unsigned char>(text[0]) < 128) {
    return text[0];
  }
  throw UsageError(fmt::format("{} takes one character, 'tab' or 'space', not '{}'", spelled("separator"), text));
}

char decimal_mark_named(const std::string& text) {
  if (text != "." && text != ",")
    throw UsageError(fmt::format("{} takes '.' or ',', not '{}'", spelled("decimal"), text));
  return text[0];
}

std::pair<std::string, double> precision_named(const std::string& item) {
  const size_t equals = item.rfind('=');
  const char* end = item.data() + item.size();
  double step = 0;
  if (equals == std::string::npos || std::from_chars(item.data() + equals + 1, end, step).ptr != end ||
      !std::isfinite(step) || step <= 0) {
    throw UsageError(fmt::format("{} takes COLUMN=STEP with a step above 0, such as mass=0.5, not '{}'",
                                 spelled("precision"), item));
  }
  return {item.substr(0, equals), step};
}

WeightKind weight_kind_named(const std::string& text) {
  if (text == "sampling" || text == "frequency")
    return text == "sampling" ? WeightKind::kSampling : WeightKind::kFrequency;
  throw UsageError(fmt::format("{} takes sampling or frequency, not '{}'", spelled("weight-kind"), text));
}

Store store_named(const std::string& text) {
  if (text == "sparse" || text == "plain") return text == "sparse" ? Store::kSparse : Store::kPlain;
  throw UsageError(fmt::format("{} takes sparse or plain, not '{}'", spelled("store"), text));
}

void set_header(TextFormat& format, std::optional<bool> header, std::optional<size_t> rows) {
  const auto refuse = [](const char* other) {
    throw UsageError(fmt::format("give {} or {}, not both", spelled(other), spelled("no-header")));
  };
  if (header && format.header && header != format.header) refuse("header");
  if (header == false && rows) refuse("header-rows");
  format.header = header;
  format.header_rows = rows;
}

template <auto kMember>
void set_list(Items items, ReadOptions& options) {
  options.*kMember = items;
}

}  // namespace

const std::vector<ReadOption>& read_option_table() {
  using enum ReadOption::Form;
  static const std::vector<ReadOption> table = {
      {"categorical", kList, "all|COLS", "columns whose values are names; COLS is names or positions: age,sex,5-9",
       [](Items items, ReadOptions& options) {
         options.categorical = items;
         options.all_categorical = std::erase(options.categorical, "all") > 0;
       }},
      {"real", kList, "COLS", "columns of measurements", set_list<&ReadOptions::real>},
      {"count", kList, "COLS", "columns of counts", set_list<&ReadOptions::count>},
      {"ordinal", kList, "COLS", "columns of categories that have an order, which is that of their numbers",
       set_list<&ReadOptions::ordinal>},
      {"counts-of", kList, "COLS", "columns that are counts out of each row's total, such as of words or genes",
       set_list<&ReadOptions::counts_of>},
      {"lists", kList, "COLS", "columns that list choices, such as a;c;d, to become one column for each choice",
       set_list<&ReadOptions::lists>},
      {"ignore", kList, "COLS", "columns to leave out", set_list<&ReadOptions::ignore>},
      {"describe", kList, "COLS", "columns to describe for each class, without letting them shape the classes",
       set_list<&ReadOptions::describe>},
      {"weight-kind", kText, "KIND", "sampling or frequency (default: sampling if any weight is not whole)",
       [](Items items, ReadOptions& options) { options.weight_kind = weight_kind_named(items[0]); }},
      {"missing-as-value", kSwitch, "", "treat missing as one more value of each categorical column",
       [](Items /*items*/, ReadOptions& options) { options.missing_as_value = true; }},
      {"precision", kList, "COL=STEP", "the step to which a numeric column was measured (default: from the data)",
       [](Items items, ReadOptions& options) {
         for (const std::string& item : items) options.precision.push_back(precision_named(item));
       }},
      {"store", kText, "FORM", "a matrix or an alignment: as one sparse column, or as plain ones (default: chosen)",
       [](Items items, ReadOptions& options) { options.matrix.store = store_named(items[0]); }},
      {"id", kText, "COL", "the column that names each row, copied to the results (default: one that looks so)",
       [](Items items, ReadOptions& options) { options.id = items[0]; }, true},
      {"weights", kText, "COL", "the column that says how much each row counts in a fit",
       [](Items items, ReadOptions& options) { options.weights = items[0]; }, true},
      {"missing", kList, "TEXTS", "texts that mean missing, besides a blank (default: NA,N/A,NaN,?)",
       set_list<&ReadOptions::missing>, true},
      {"separator", kText, "CHAR", "what stands between cells: a character, tab or space (default: found)",
       [](Items items, ReadOptions& options) { options.format.separator = separator_named(items[0]); }, true},
      {"decimal", kText, "CHAR", "the decimal mark, . or , (default: found)",
       [](Items items, ReadOptions& options) { options.format.decimal_mark = decimal_mark_named(items[0]); }, true},
      {"encoding", kText, "NAME", "the encoding of the text, such as windows-1252 or utf-16 (default: UTF-8)",
       [](Items items, ReadOptions& options) { options.format.encoding = items[0]; }, true},
      {"sheet", kText, "NAME", "the sheet of a workbook, by name or position (default: the first with a table)",
       [](Items items, ReadOptions& options) { options.format.sheet = items[0]; }, true},
      {"no-header", kSwitch, "", "the first line is data; columns are named 1, 2, ...",
       [](Items /*items*/, ReadOptions& options) { set_header(options.format, false, options.format.header_rows); },
       true},
      {"header", kSwitch, "", "the first line names the columns, even if it looks like data",
       [](Items /*items*/, ReadOptions& options) { set_header(options.format, true, options.format.header_rows); },
       true},
      {"skip-rows", kText, "N", "skip this many lines at the top of each file (default: titles are found)",
       [](Items items, ReadOptions& options) { options.format.skip_rows = rows_named(items[0], "skip-rows", 0); },
       true},
      {"header-rows", kText, "N", "the header has this many rows, of which the first has the names (default: found)",
       [](Items items, ReadOptions& options) {
         set_header(options.format, options.format.header, rows_named(items[0], "header-rows", 1));
       },
       true},
      {"long", kList, "COLS", "the table has a line for each cell of a matrix: its columns ROW,ITEM or ROW,ITEM,COUNT",
       [](Items items, ReadOptions& options) { options.matrix.long_columns = items; }, true},
      {"transpose", kSwitch, "", "the columns of a sparse matrix's file are the rows to classify",
       [](Items /*items*/, ReadOptions& options) { options.matrix.transpose = true; }, true},
      {"row-names", kText, "FILE", "the names of a sparse matrix's rows, one on each line (default: NAME.rows)",
       [](Items items, ReadOptions& options) { options.matrix.row_names = items[0]; }, true},
      {"column-names", kText, "FILE", "the names of its columns (default: NAME.columns)",
       [](Items items, ReadOptions& options) { options.matrix.column_names = items[0]; }, true},
      {"row-table", kText, "FILE", "a table of labels, weights or columns to describe, for a matrix or an alignment",
       [](Items items, ReadOptions& options) { options.matrix.row_table = items[0]; }, true},
  };
  return table;
}

}  // namespace sortal
