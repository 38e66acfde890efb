#include <filesystem>

#include "engine/cli/model_options.h"
#include "engine/cli/result_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"

namespace sortal {
namespace {

void add_update_options(po::options_description& options) {
  add_result_options(options);
  add_fit_options(options, Task::kUpdate);
  add_table_options(options);
}

ExitStatus run_update_command(const Invocation& invocation) {
  const ClassModel model = open_model(invocation);
  FitPlan plan = fit_plan(invocation, Task::kUpdate, &model.predictor().model());
  // A run is known by its input files, so a folder of results stands for its model.
  const std::string& path = invocation.operands[0];
  const RunInputs inputs{table_operands(invocation),
                         {std::filesystem::is_directory(path) ? path + "/model.json" : path}};
  const auto folder = open_result_folder(invocation, inputs);
  const auto& run = keep_until_exit(run_update(model, inputs.tables, std::move(plan), console_control(invocation)));
  deliver_results(invocation, folder.get(), *run);
  return ExitStatus::kDone;
}

}  // namespace

Command update_command() {
  return {"update", "MODEL DATA...", "refit a model to its rows and some new ones, keeping the class numbers",
          add_update_options, run_update_command};
}

}  // namespace sortal
