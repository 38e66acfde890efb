#include <filesystem>
#include <nlohmann/json.hpp>

#include "engine/cli/analysis_options.h"
#include "engine/cli/console.h"
#include "engine/cli/result_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/learn/update_output.h"
#include "engine/model/model_file.h"
#include "engine/model/names.h"
#include "engine/system/stopwatch.h"

namespace sortal {
namespace {

void add_update_options(po::options_description& options) {
  add_result_options(options);
  add_search_options(options);
  add_dependencies_option(options);
  add_table_options(options);
}

ExitStatus run_update(const Invocation& invocation) {
  SearchOptions options = search_options(invocation);
  const Model saved = load_model(invocation.operands[0]);
  check_updatable(saved);
  if (!invocation.given.contains("objective")) options.message.objective = saved.message.objective;
  if (!invocation.given.contains("dependencies")) set_dependencies(options, saved.allowed_dependencies);
  options.message.all_columns = options.message.all_columns || saved.message.all_columns;
  const ReadOptions reading = table_options_like(invocation, saved);
  // A run is known by its input files, so a folder of results stands for its model.
  Invocation by_files = invocation;
  if (std::filesystem::is_directory(by_files.operands[0])) by_files.operands[0] += "/model.json";
  const auto folder = open_result_folder(by_files);

  const Stopwatch watch;
  Dataset& data = keep_until_exit(read_model_table(invocation, reading));
  RunRecord record{invocation.words, watch.seconds()};
  UpdateResult update = update_model(saved, data, std::move(options), progress_hooks(data.total_rows));
  update.fit.model.missing = reading.missing;
  if (folder) {
    OutputFile& changes = folder->add("changes.csv");
    write_changes(saved, data, update, [&](std::string_view lines) { changes.write(lines); });
  }
  record.extend_summary = [&](nlohmann::ordered_json& summary) { summary["update"] = update_json(saved, update); };
  deliver_results(folder.get(), data, update.fit, record);
  print_result("\n" + update_text(saved, update));
  return ExitStatus::kDone;
}

}  // namespace

Command update_command() {
  return {"update", "MODEL DATA...", "refit a model to its rows and some new ones, keeping the class numbers",
          add_update_options, run_update};
}

}  // namespace sortal
