#include <fmt/core.h>

#include "engine/cli/command.h"
#include "engine/cli/console.h"
#include "engine/decide/facts/fact_table.h"
#include "engine/system/files.h"

namespace sortal {
namespace {

void add_facts_options(po::options_description& options) {
  auto add = options.add_options();
  add("rows", po::value<std::string>()->value_name("TYPE")->required(), "give a row to each X with a fact TYPE(X)");
  add("output,o", po::value<std::string>()->value_name("FILE"), "the CSV file to write (default: standard output)");
  add("by-position", po::bool_switch(), "count each argument position apart, for relations that have a direction");
}

ExitStatus run_facts(const Invocation& invocation) {
  const std::string output = invocation.value<std::string>("output").value_or("-");
  std::vector<decide::Source> sources;
  for (const std::string& path : invocation.operands) {
    refuse_overwriting(path, output);
    sources.push_back(decide::read_source(path));
  }
  const decide::FactTable table =
      decide::tabulate_facts(sources, {invocation.given["rows"].as<std::string>(), invocation.flag("by-position")});
  write_file(output, table.csv);
  for (const std::string& note : table.notes) print_warning(note);
  print_log(fmt::format("Wrote {} rows of {} attributes", table.rows, table.columns));
  return ExitStatus::kDone;
}

}  // namespace

Command facts_command() {
  return {"facts", "FACTS...", "turn relational facts into a table for fit", add_facts_options, run_facts};
}

}  // namespace sortal
