#include "engine/cli/job.h"
#include "engine/cli/option_group.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"

namespace sortal {
namespace {

void add_options_of_fit(po::options_description& options) {
  add_result_options(options);
  po::options_description search = option_group("The search");
  add_fit_options(search, Task::kFit);
  options.add(search);
  add_job_options(options);
  add_table_options(options);
}

ExitStatus fit_table(Job& job) {
  const Invocation& invocation = job.invocation();
  FitPlan plan = fit_plan(invocation, Task::kFit);
  RunInputs inputs{invocation.operands};
  if (!plan.start_file.empty()) inputs.starts.push_back(plan.start_file);
  job.open_folder(inputs);
  return job.deliver(*keep_until_exit(run_fit(invocation.operands, std::move(plan), console_control(invocation), job)));
}

ExitStatus run_fit_command(const Invocation& invocation) { return run_job(invocation, fit_table); }

}  // namespace

Command fit_command() {
  return {"fit", "DATA...", "find the classes in a table, and how many there are", add_options_of_fit, run_fit_command};
}

}  // namespace sortal
