#include <fmt/core.h>

#include "engine/batch/combine_output.h"
#include "engine/cli/console.h"
#include "engine/cli/result_options.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_combine_options(po::options_description& options) {
  add_folder_options(options);
  options.add_options()("json", po::bool_switch(), "print the comparison as JSON");
}

void save_combination(const Combination& combination, const std::string& path, const Invocation& invocation) {
  std::vector<std::string> summaries;
  for (const ComparedRun& run : combination.runs) {
    if (std::error_code absent; std::filesystem::equivalent(run.folder, path, absent)) {
      throw UsageError(fmt::format("{} holds one of the runs; choose another folder for the combination", path));
    }
    summaries.push_back(run.folder / kSummaryFile);
  }
  ResultFolder folder(path, run_fingerprint(summaries, "combine"), invocation.flag("overwrite"), {summaries});
  write_combination(folder, combination, invocation.threads);
  print_log(fmt::format("Saved the best run's files and agreement.csv in {}", path));
}

ExitStatus run_combine(const Invocation& invocation) {
  const Combination combination = combine_runs(invocation.operands, invocation.threads);
  for (const std::string& warning : combination.warnings) print_warning(warning);
  if (const auto path = invocation.value<std::string>("output")) save_combination(combination, *path, invocation);
  print_result(invocation.flag("json") ? combination_json_text(combination) : combination_text(combination));
  return ExitStatus::kDone;
}

}  // namespace

Command combine_command() {
  return {"combine", "DIR...", "pick the best of runs with different seeds, and say how far they agree",
          add_combine_options, run_combine};
}

}  // namespace sortal
