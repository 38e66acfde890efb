#include "engine/cli/result_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"

namespace sortal {
namespace {

void add_learn_options(po::options_description& options) {
  auto add = options.add_options();
  add("class", po::value<std::string>()->value_name("COL"), "the column of classes; a row without one is assigned");
  add("no-new-classes", po::bool_switch(), "put every row in one of the given classes");
  add_result_options(options);
  add_fit_options(options, Task::kLearn);
  add_table_options(options);
}

ExitStatus run_learn_command(const Invocation& invocation) {
  const auto column = invocation.value<std::string>("class");
  if (!column) throw UsageError("name the column that holds the classes, with --class COL");
  FitPlan plan = fit_plan(invocation, Task::kLearn);
  const auto folder = open_result_folder(invocation, {invocation.operands});
  const Supervision given{*column, !invocation.flag("no-new-classes")};
  const auto& run =
      keep_until_exit(run_learn(invocation.operands, given, std::move(plan), console_control(invocation)));
  deliver_results(invocation, folder.get(), *run);
  return ExitStatus::kDone;
}

}  // namespace

Command learn_command() {
  return {"learn", "DATA...", "learn the classes that one column names, and assign the other rows", add_learn_options,
          run_learn_command};
}

}  // namespace sortal
