#include "engine/cli/result_options.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <set>

#include "engine/cli/console.h"
#include "engine/output/summary_text.h"
#include "engine/output/wording.h"
#include "engine/system/stopwatch.h"
#include "engine/system/version.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

// These change how a run goes, and not what it finds.
const std::set<std::string_view> kIncidentalOptions = {"checkpoint-every", "mpi",   "options", "output", "overwrite",
                                                       "progress",         "quiet", "simd",    "threads"};

double peak_megabytes() {
  rusage usage = {};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace

void add_result_options(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", po::value<std::string>()->value_name("DIR"), "the folder for the labels, summary, model and report");
  add("overwrite", po::bool_switch(), "replace the results of a different run in that folder");
}

std::string run_settings(const Invocation& invocation) {
  std::string settings = invocation.words[1];
  for (const auto& [name, value] : invocation.typed) {
    if (!kIncidentalOptions.contains(name)) settings += fmt::format(" --{}{}{}", name, value.empty() ? "" : " ", value);
  }
  return settings;
}

std::unique_ptr<ResultFolder> open_result_folder(const Invocation& invocation,
                                                 const std::vector<std::string>& other_inputs, bool resuming) {
  const auto path = invocation.value<std::string>("output");
  if (!path) return nullptr;
  const bool named_like_file = path->ends_with(".csv") || path->ends_with(".json") || path->ends_with(".html");
  if (std::error_code absent; named_like_file && !std::filesystem::is_directory(*path, absent)) {
    throw UsageError(
        fmt::format("-o takes a folder here, for several files; give a name such as out, not '{}'", *path));
  }
  std::vector<std::string> inputs = invocation.operands;
  inputs.insert(inputs.end(), other_inputs.begin(), other_inputs.end());
  return std::make_unique<ResultFolder>(*path, run_fingerprint(inputs, run_settings(invocation)),
                                        resuming || invocation.flag("overwrite"));
}

void deliver_results(ResultFolder* folder, const Dataset& data, const FitResult& result, RunRecord record,
                     const std::vector<ReportSection>& more_sections) {
  const Stopwatch watch;
  std::string files = "Nothing was saved; add -o DIR to keep the labels and the model.";
  if (folder != nullptr) {
    record.report = [&] { return report_html(data, result, more_sections, true); };
    write_results(*folder, data, result, record);
    files = fmt::format("Saved in {}:", folder->path().string());
    for (const std::string& name : folder->names()) files += " " + name;
  }
  print_result(fmt::format("{}{}\n", summary_text(data, result), files));
  print_log(fmt::format("sortal {} {}: read {:.2f} s, search {:.2f} s, write {:.2f} s, peak memory {} MB", version(),
                        record.command.at(1), record.read_seconds, result.search_seconds, watch.seconds(),
                        grouped(peak_megabytes())));
}

}  // namespace sortal
