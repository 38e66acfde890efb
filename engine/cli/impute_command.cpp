#include <fmt/core.h>

#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/output/imputed_csv.h"
#include "engine/output/wording.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_impute_options(po::options_description& options) {
  add_file_options(options);
  add_weighing_option(options);
  options.add_options()("draw", po::bool_switch(),
                        "draw values at random, not the best guess: for multiple imputation");
  add_fit_options(options, Task::kDraw);
  add_format_options(options);
}

ExitStatus run_impute(const Invocation& invocation) {
  ImputeOptions options{weighing_option(invocation), {}};
  if (invocation.flag("draw")) {
    options.seed = fit_options(invocation, Task::kDraw).seed;
  } else if (invocation.given.contains("seed")) {
    throw UsageError("--seed changes nothing without --draw; add that, or leave it out");
  }
  const ClassModel saved = open_model_by_cell(invocation);
  const Predictor& predictor = saved.predictor();
  const InputFiles source = input_files(invocation, predictor.model(), table_operands(invocation));
  OutputFile file(output_path(invocation, source.paths));
  const ImputeSummary summary = write_imputed(predictor, source, options, file);
  file.commit();
  print_notes(summary.rows);
  print_log(
      fmt::format("Filled {} in a table of {}", counted(summary.filled, "cell"), counted(summary.rows.rows, "row")));
  return ExitStatus::kDone;
}

}  // namespace

Command impute_command() {
  return {"impute", "MODEL DATA...", "write a table with its missing cells filled in", add_impute_options, run_impute};
}

}  // namespace sortal
