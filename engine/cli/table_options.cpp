#include "engine/cli/table_options.h"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>
#include <charconv>
#include <cmath>
#include <string_view>

#include "engine/cli/option_group.h"
#include "engine/table/cells/lexicon.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

namespace po = boost::program_options;
using Texts = std::vector<std::string>;

// Splits at commas. Double quotes protect an item that holds one.
Texts listed_items(const po::variables_map& given, const char* name) {
  Texts items;
  if (!given.contains(name)) return items;
  for (const std::string& list : given[name].as<Texts>()) {
    items.emplace_back();
    bool quoted = false;
    for (const char c : list) {
      if (c == '"') {
        quoted = !quoted;
      } else if (c == ',' && !quoted) {
        items.emplace_back();
      } else {
        items.back() += c;
      }
    }
  }
  for (std::string& item : items) item = std::string(trimmed(item));
  std::erase(items, "");
  return items;
}

std::string text_option(const po::variables_map& given, const char* name) {
  return given.contains(name) ? given[name].as<std::string>() : "";
}

size_t rows_option(const po::variables_map& given, const char* name, size_t least) {
  const std::string text = text_option(given, name);
  size_t rows = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), rows);
  if (error != std::errc() || end != text.data() + text.size() || rows < least) {
    throw UsageError(fmt::format("--{} takes a whole number, {} or more, not '{}'", name, least, text));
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
  throw UsageError(fmt::format("--separator takes one character, 'tab' or 'space', not '{}'", text));
}

char decimal_mark_named(const std::string& text) {
  if (text != "." && text != ",") throw UsageError(fmt::format("--decimal takes '.' or ',', not '{}'", text));
  return text[0];
}

std::pair<std::string, double> precision_named(const std::string& item) {
  const size_t equals = item.rfind('=');
  const char* end = item.data() + item.size();
  double step = 0;
  if (equals == std::string::npos || std::from_chars(item.data() + equals + 1, end, step).ptr != end ||
      !std::isfinite(step) || step <= 0) {
    throw UsageError(
        fmt::format("--precision takes COLUMN=STEP with a step above 0, such as mass=0.5, not '{}'", item));
  }
  return {item.substr(0, equals), step};
}

auto* text_value(const char* name) { return po::value<std::string>()->value_name(name); }
auto* list_value(const char* name) { return po::value<Texts>()->value_name(name)->composing(); }

void add_layout_options(po::options_description& options) {
  auto add = options.add_options();
  add("id", text_value("COL"), "the column that names each row, copied to the results (default: one that looks so)");
  add("weights", text_value("COL"), "the column that says how much each row counts in a fit");
  add("missing", list_value("TEXTS"), "texts that mean missing, besides a blank (default: NA,N/A,NaN,?)");
  add("separator", text_value("CHAR"), "what stands between cells: a character, tab or space (default: found)");
  add("decimal", text_value("CHAR"), "the decimal mark, . or , (default: found)");
  add("encoding", text_value("NAME"), "the encoding of the text, such as windows-1252 or utf-16 (default: UTF-8)");
  add("sheet", text_value("NAME"), "the sheet of a workbook, by name or position (default: the first with cells)");
  add("no-header", po::bool_switch(), "the first line is data; columns are named 1, 2, ...");
  add("header", po::bool_switch(), "the first line names the columns, even if it looks like data");
  add("skip-rows", text_value("N"), "skip this many lines at the top of each file (default: titles are found)");
  add("header-rows", text_value("N"),
      "the header has this many rows, of which the first has the names (default: found)");
}

constexpr const char* kReadingTitle = "Reading the table";

}  // namespace

void add_format_options(po::options_description& options) {
  po::options_description reading = option_group(kReadingTitle);
  add_layout_options(reading);
  options.add(reading);
}

void add_table_options(po::options_description& options) {
  po::options_description reading = option_group(kReadingTitle);
  auto add = reading.add_options();
  add("categorical", list_value("all|COLS"), "columns whose values are names; COLS is names or positions: age,sex,5-9");
  add("real", list_value("COLS"), "columns of measurements");
  add("count", list_value("COLS"), "columns of counts");
  add("ordinal", list_value("COLS"), "columns of categories that have an order, which is that of their numbers");
  add("counts-of", list_value("COLS"), "columns that are counts out of each row's total, such as of words or genes");
  add("lists", list_value("COLS"), "columns that list choices, such as a;c;d, to become one column for each choice");
  add("ignore", list_value("COLS"), "columns to leave out");
  add("describe", list_value("COLS"), "columns to describe for each class, without letting them shape the classes");
  add("weight-kind", text_value("KIND"), "sampling or frequency (default: sampling if any weight is not whole)");
  add("missing-as-value", po::bool_switch(), "treat missing as one more value of each categorical column");
  add("precision", list_value("COL=STEP"), "the step to which a numeric column was measured (default: from the data)");
  add_layout_options(reading);
  options.add(reading);
}

ReadOptions table_options(const po::variables_map& given) {
  const auto flag = [&](const char* name) { return given.contains(name) && given[name].as<bool>(); };
  ReadOptions options;
  if (given.contains("encoding")) options.format.encoding = text_option(given, "encoding");
  options.format.sheet = text_option(given, "sheet");
  if (given.contains("separator")) options.format.separator = separator_named(text_option(given, "separator"));
  if (given.contains("decimal")) options.format.decimal_mark = decimal_mark_named(text_option(given, "decimal"));
  if (flag("header") && flag("no-header")) throw UsageError("give --header or --no-header, not both");
  if (flag("header") || flag("no-header")) options.format.header = flag("header");
  if (given.contains("skip-rows")) options.format.skip_rows = rows_option(given, "skip-rows", 0);
  if (given.contains("header-rows")) options.format.header_rows = rows_option(given, "header-rows", 1);
  if (flag("no-header") && options.format.header_rows) throw UsageError("give --header-rows or --no-header, not both");
  if (given.contains("missing")) options.missing = listed_items(given, "missing");
  options.missing_as_value = flag("missing-as-value");
  options.categorical = listed_items(given, "categorical");
  options.all_categorical = std::erase(options.categorical, "all") > 0;
  options.real = listed_items(given, "real");
  options.count = listed_items(given, "count");
  options.ordinal = listed_items(given, "ordinal");
  options.counts_of = listed_items(given, "counts-of");
  options.lists = listed_items(given, "lists");
  options.ignore = listed_items(given, "ignore");
  options.describe = listed_items(given, "describe");
  options.id = text_option(given, "id");
  options.weights = text_option(given, "weights");
  if (given.contains("weight-kind")) {
    const std::string kind = text_option(given, "weight-kind");
    if (kind != "sampling" && kind != "frequency")
      throw UsageError(fmt::format("--weight-kind takes sampling or frequency, not '{}'", kind));
    options.weight_kind = kind == "sampling" ? WeightKind::kSampling : WeightKind::kFrequency;
  }
  for (const std::string& item : listed_items(given, "precision")) options.precision.push_back(precision_named(item));
  return options;
}

}  // namespace sortal
