#include "engine/cli/table_options.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>

#include "engine/api/read_option_table.h"
#include "engine/cli/option_group.h"
#include "engine/table/cells/lexicon.h"

namespace sortal {
namespace {

namespace po = boost::program_options;
using Texts = std::vector<std::string>;

// Splits at commas. Double quotes protect an item that holds one.
Texts listed_items(const Texts& lists) {
  Texts items;
  for (const std::string& list : lists) {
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

void add_reading_options(po::options_description& options, bool with_types) {
  po::options_description reading = option_group("Reading the table");
  auto add = reading.add_options();
  for (const auto& [name, form, value_name, help, apply, for_new_rows] : read_option_table()) {
    if (!with_types && !for_new_rows) continue;
    if (form == ReadOption::Form::kSwitch) add(name, po::bool_switch(), help);
    if (form == ReadOption::Form::kText) add(name, po::value<std::string>()->value_name(value_name), help);
    if (form == ReadOption::Form::kList) add(name, po::value<Texts>()->value_name(value_name)->composing(), help);
  }
  options.add(reading);
}

}  // namespace

void add_format_options(po::options_description& options) { add_reading_options(options, false); }
void add_table_options(po::options_description& options) { add_reading_options(options, true); }

ReadOptions table_options(const po::variables_map& given) {
  ReadOptions options;
  for (const ReadOption& option : read_option_table()) {
    if (!given.contains(option.name)) continue;
    const po::variable_value& value = given[option.name];
    if (option.form == ReadOption::Form::kSwitch && value.as<bool>()) option.apply({}, options);
    if (option.form == ReadOption::Form::kText) option.apply({value.as<std::string>()}, options);
    if (option.form == ReadOption::Form::kList) option.apply(listed_items(value.as<Texts>()), options);
  }
  return options;
}

}  // namespace sortal
