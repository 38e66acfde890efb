#include <fmt/core.h>

#include "engine/cli/model_options.h"
#include "engine/cli/search_options.h"
#include "engine/output/sample_csv.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_sample_options(po::options_description& options) {
  add_file_options(options);
  auto add = options.add_options();
  add("rows,n", po::value<int64_t>()->value_name("N"), "how many rows to draw (default: 1000)");
  add("class", po::value<std::string>()->value_name("NAME"), "draw from this class alone");
  add("class-column", po::value<std::string>()->value_name("NAME"), "add a column of this name with each row's class");
  add_fit_options(options, Task::kDraw);
}

ExitStatus run_sample(const Invocation& invocation) {
  const auto rows = invocation.value<int64_t>("rows").value_or(1000);
  if (rows < 0) throw UsageError(fmt::format("--rows takes a number from 0 up, not {}", rows));
  const SampleOptions options{static_cast<uint64_t>(rows), fit_options(invocation, Task::kDraw).seed,
                              invocation.value<std::string>("class"), invocation.value<std::string>("class-column"),
                              invocation.threads};
  const ClassModel saved = open_model_by_cell(invocation);
  const Predictor& predictor = saved.predictor();
  OutputFile file(output_path(invocation, {}));
  write_sample(predictor, options, file);
  file.commit();
  return ExitStatus::kDone;
}

}  // namespace

Command sample_command() {
  return {"sample", "MODEL", "draw synthetic rows from a model", add_sample_options, run_sample};
}

}  // namespace sortal
