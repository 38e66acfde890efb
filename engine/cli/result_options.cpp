#include "engine/cli/result_options.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <set>

#include "engine/analysis/newick.h"
#include "engine/cli/console.h"
#include "engine/output/classified_csv.h"
#include "engine/output/findings_data.h"
#include "engine/output/summary_text.h"
#include "engine/output/wording.h"
#include "engine/system/stopwatch.h"
#include "engine/system/version.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

// These change how a run goes, and not what it finds.
const std::set<std::string_view> kIncidentalOptions = {"checkpoint-every", "mpi",        "options", "output",
                                                       "overwrite",        "progress",   "quiet",   "quote-rows",
                                                       "raw-text",         "save-table", "simd",    "threads"};

double peak_megabytes() {
  rusage usage = {};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

// The table is read a second time, by one process that must hold every label.
void check_table_can_be_saved(const Invocation& invocation, const std::vector<std::string>& tables) {
  if (invocation.value<std::string>("mpi") == "rows") {
    throw UsageError("--save-table does not work with --mpi rows; join labels.csv to the table, whose order it has");
  }
  for (const std::string& path : tables) {
    if (std::error_code error; path == "-" || std::filesystem::is_other(path, error)) {
      throw UsageError(fmt::format("--save-table reads the table twice, so give a file, not a pipe ({})", path));
    }
  }
}

}  // namespace

void add_folder_options(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", po::value<std::string>()->value_name("DIR"), "the folder for the labels, profiles, model and report");
  add("overwrite", po::bool_switch(), "replace the results of a different run in that folder");
}

void add_result_options(po::options_description& options) {
  add_folder_options(options);
  options.add_options()("save-table", po::bool_switch(), "also write classified.csv: the table, with each row's class");
}

std::string run_settings(const Invocation& invocation) {
  std::string settings = invocation.words[1];
  for (const auto& [name, value] : invocation.typed) {
    if (!kIncidentalOptions.contains(name)) settings += fmt::format(" --{}{}{}", name, value.empty() ? "" : " ", value);
  }
  return settings;
}

void refuse_options_that_need_folder(const Invocation& invocation) {
  if (invocation.flag("save-table") && !invocation.given.contains("output")) {
    throw UsageError("--save-table writes into the results' folder; add -o DIR");
  }
}

std::unique_ptr<ResultFolder> open_result_folder(const Invocation& invocation, RunInputs inputs, bool resuming) {
  const auto path = invocation.value<std::string>("output");
  const bool saves_table = invocation.flag("save-table");
  refuse_options_that_need_folder(invocation);
  if (saves_table) check_table_can_be_saved(invocation, inputs.tables);
  if (!path) return nullptr;
  const bool named_like_file = path->ends_with(".csv") || path->ends_with(".json") || path->ends_with(".html");
  if (std::error_code absent; named_like_file && !std::filesystem::is_directory(*path, absent)) {
    throw UsageError(
        fmt::format("-o takes a folder here, for several files; give a name such as out, not '{}'", *path));
  }
  std::vector<std::string> files = inputs.tables;
  files.insert(files.end(), inputs.starts.begin(), inputs.starts.end());
  std::string run = run_fingerprint(files, run_settings(invocation));
  if (const auto options = invocation.value<std::string>("options")) inputs.tables.push_back(*options);
  auto folder = std::make_unique<ResultFolder>(*path, std::move(run), resuming || invocation.flag("overwrite"),
                                               std::move(inputs));
  if (saves_table) folder->check_free(kClassifiedFile);
  for (const char* option : {"estimate", "covariates", "outcomes", "variances"}) {
    for (const char* name : kFindingsFiles) {
      if (invocation.given.contains(option)) folder->check_free(name);
    }
  }
  return folder;
}

void deliver_results(const Invocation& invocation, ResultFolder* folder, const FitRun& run, RunRecord record) {
  const Stopwatch watch;
  std::string files = "Nothing was saved; add -o DIR to keep the labels and the model.";
  // The fit is saved even so.
  const bool table_changed = invocation.flag("save-table") && folder != nullptr && folder->tables_changed();
  if (folder != nullptr) {
    if (invocation.flag("save-table") && !table_changed) {
      write_classified({run.files, run.plan.reading}, *run.result, folder->add(kClassifiedFile));
    }
    if (run.write_changes) {
      OutputFile& changes = folder->add("changes.csv");
      run.write_changes([&](std::string_view lines) { changes.write(lines); });
    }
    if (const ColumnInfo* matrix = find_matrix_column(run.data.columns); matrix != nullptr && matrix->sites) {
      const Model& model = run.result->model;
      folder->add("tree.nwk").write(newick_text(model, merge_tree(model, invocation.threads)));
    }
    record.command = invocation.words;
    record.read_seconds = run.read_seconds;
    record.report = [&] { return run.report_html(); };
    record.extend_summary = [&run, of_job = record.extend_summary](nlohmann::ordered_json& summary) {
      if (run.extend_summary) run.extend_summary(summary);
      if (of_job) of_job(summary);
    };
    write_results(*folder, run.data, *run.result, record);
    files = fmt::format("Saved in {}:", folder->path().string());
    for (const std::string& name : folder->names()) files += " " + name;
  }
  print_result(fmt::format("{}{}\n{}", summary_text(run.data, *run.result), files, run.more_text));
  print_log(fmt::format("sortal {} {}: read {:.2f} s, search {:.2f} s, write {:.2f} s, peak memory {} MB", version(),
                        invocation.words.at(1), run.read_seconds, run.result->search_seconds, watch.seconds(),
                        grouped(peak_megabytes())));
  if (table_changed) {
    throw InputError(
        fmt::format("the table changed during the run, so {} was not written; run the command again", kClassifiedFile));
  }
}

}  // namespace sortal
