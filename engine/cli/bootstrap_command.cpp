#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/analysis/analysis_data.h"
#include "engine/analysis/analysis_text.h"
#include "engine/api/fit_run.h"
#include "engine/cli/analysis_options.h"
#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/output/summary_json.h"
#include "engine/system/files.h"

namespace sortal {
namespace {

void add_bootstrap_options(po::options_description& options) {
  auto add = options.add_options();
  add("resamples", po::value<int64_t>()->value_name("N"), "how many times to resample the rows (default: 200)");
  add("level", po::value<double>()->value_name("P"), "the coverage of the intervals (default: 0.95)");
  add_analysis_options(options, "also write every interval as CSV");
  add_fit_options(options, Task::kBootstrap);
  add_format_options(options);
}

ExitStatus run_bootstrap_command(const Invocation& invocation) {
  Resampling options;
  options.resamples = count_option(invocation, "resamples", 2, kMostResamples).value_or(options.resamples);
  options.level = invocation.value<double>("level").value_or(options.level);
  const FitOptions given = fit_options(invocation, Task::kBootstrap);
  if (invocation.given.contains("effort")) options.effort = given.effort;
  options.seed = given.seed;
  const ClassModel saved = open_model(invocation);
  const Model& model = saved.predictor().model();
  std::optional<OutputFile> file;
  if (const std::optional<std::string> path = analysis_output(invocation)) file.emplace(*path);

  const auto show = [&](size_t done) { print_progress(fmt::format("Resample {} of {}", done, options.resamples)); };
  const BootstrapResult result =
      run_bootstrap(model, table_operands(invocation), options, reading_options(invocation, &model), show);
  if (file) {
    file->write(bootstrap_csv(model, result));
    file->commit();
  }
  print_result(invocation.flag("json") ? json_text(bootstrap_json(model, result)) : bootstrap_text(model, result));
  return ExitStatus::kDone;
}

}  // namespace

Command bootstrap_command() {
  return {"bootstrap", "MODEL DATA...", "give intervals for class sizes and profiles, and each class's stability",
          add_bootstrap_options, run_bootstrap_command};
}

}  // namespace sortal
