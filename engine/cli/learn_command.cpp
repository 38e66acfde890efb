#include <nlohmann/json.hpp>

#include "engine/cli/console.h"
#include "engine/cli/result_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/learn/learn_output.h"
#include "engine/system/stopwatch.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_learn_options(po::options_description& options) {
  auto add = options.add_options();
  add("class", po::value<std::string>()->value_name("COL"), "the column of classes; a row without one is assigned");
  add("no-new-classes", po::bool_switch(), "put every row in one of the given classes");
  add_result_options(options);
  add_all_columns_option(options);
  add_effort_options(options, "normal");
  add_table_options(options);
}

ExitStatus run_learn(const Invocation& invocation) {
  const auto column = invocation.value<std::string>("class");
  if (!column) throw UsageError("name the column that holds the classes, with --class COL");
  const LearnOptions options{search_options(invocation), !invocation.flag("no-new-classes")};
  ReadOptions reading = table_options(invocation.given);
  reading.threads = invocation.threads;
  reading.labels = {*column};
  const auto folder = open_result_folder(invocation);

  Collective alone;
  const Stopwatch watch;
  Dataset& data = keep_until_exit(read_dataset(invocation.operands, reading, alone));
  RunRecord record{invocation.words, watch.seconds()};
  LearnResult result = learn_classes(data, options, progress_hooks(data.total_rows));
  result.fit.model.missing = reading.missing;
  record.extend_summary = [&](nlohmann::ordered_json& summary) { summary["learning"] = learning_json(result); };
  deliver_results(folder.get(), data, result.fit, record, {learning_section(result)});
  print_result("\n" + learning_text(result));
  return ExitStatus::kDone;
}

}  // namespace

Command learn_command() {
  return {"learn", "DATA...", "learn the classes that one column names, and assign the other rows", add_learn_options,
          run_learn};
}

}  // namespace sortal
