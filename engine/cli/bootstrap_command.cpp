#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/analysis/analysis_data.h"
#include "engine/analysis/analysis_text.h"
#include "engine/cli/analysis_options.h"
#include "engine/cli/console.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/model/model_file.h"
#include "engine/output/summary_json.h"
#include "engine/system/files.h"

namespace sortal {
namespace {

void add_bootstrap_options(po::options_description& options) {
  auto add = options.add_options();
  add("resamples", po::value<int64_t>()->value_name("N"), "how many times to resample the rows (default: 200)");
  add("level", po::value<double>()->value_name("P"), "the coverage of the intervals (default: 0.95)");
  add_analysis_options(options, "also write every interval as CSV");
  add_effort_options(options, "quick");
  add_format_options(options);
}

ExitStatus run_bootstrap(const Invocation& invocation) {
  BootstrapOptions options;
  options.resamples = count_option(invocation, "resamples", 2, kMostResamples).value_or(options.resamples);
  options.level = invocation.value<double>("level").value_or(options.level);
  if (invocation.given.contains("effort")) options.effort = search_options(invocation).effort;
  options.seed = seed_option(invocation);
  options.threads = invocation.threads;
  const Model model = load_model(invocation.operands[0]);
  std::optional<OutputFile> file;
  if (const std::optional<std::string> path = analysis_output(invocation)) file.emplace(*path);

  const Dataset data = read_model_table(invocation, table_options_like(invocation, model));
  const BootstrapResult result = bootstrap_classes(model, data, options, [&](size_t done) {
    print_progress(fmt::format("Resample {} of {}", done, options.resamples));
  });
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
          add_bootstrap_options, run_bootstrap};
}

}  // namespace sortal
