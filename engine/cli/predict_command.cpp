#include <fmt/core.h>

#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/table_options.h"
#include "engine/output/wording.h"
#include "engine/system/stopwatch.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_predict_options(po::options_description& options) {
  add_file_options(options);
  auto add = options.add_options();
  add("memberships", po::bool_switch(), "add each row's probability of every class");
  add("surprises", po::value<int>()->value_name("N"), "add the N cells of each row that surprise most");
  add_format_options(options);
}

ExitStatus run_predict(const Invocation& invocation) {
  const Stopwatch watch;
  const int surprises = invocation.value<int>("surprises").value_or(0);
  if (surprises < 0) throw UsageError(fmt::format("--surprises takes a number from 0 up, not {}", surprises));
  const ClassModel saved = surprises > 0 ? open_model_by_cell(invocation) : open_model(invocation);
  const Predictor& predictor = saved.predictor();
  if (surprises > 0) predictor.model().require_plain_columns("list surprising cells");
  const InputFiles source = input_files(invocation, predictor.model(), table_operands(invocation));
  OutputFile file(output_path(invocation, source.paths));
  const BatchSummary summary =
      write_predictions(predictor, source, {invocation.flag("memberships"), static_cast<size_t>(surprises)}, file);
  file.commit();
  print_notes(summary);
  print_log(fmt::format("Predicted {} in {:.2f} s", counted(summary.rows, "row"), watch.seconds()));
  return ExitStatus::kDone;
}

}  // namespace

Command predict_command() {
  return {"predict", "MODEL DATA...", "give each new row its class, and say how well it fits", add_predict_options,
          run_predict};
}

}  // namespace sortal
