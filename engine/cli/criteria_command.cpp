#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "engine/analysis/analysis_data.h"
#include "engine/analysis/analysis_text.h"
#include "engine/api/fit_run.h"
#include "engine/cli/analysis_options.h"
#include "engine/cli/console.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/output/summary_json.h"
#include "engine/output/wording.h"
#include "engine/system/files.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_criteria_options(po::options_description& options) {
  auto add = options.add_options();
  add("range", po::value<std::string>()->value_name("K1-K2"),
      "the numbers of classes, such as 2-6 or 3 (default: from 1 to two more than a fit finds)");
  add("starts", po::value<int64_t>()->value_name("N"), "random starts of EM for each number (default: 40)");
  add("ratio-test", po::value<int64_t>()->value_name("N"),
      "test each number against one fewer, by the likelihood ratio on N drawn tables, such as 99");
  add_analysis_options(options, "also write the table as CSV");
  add_fit_options(options, Task::kCriteria);
  add_table_options(options);
}

void read_class_range(const std::string& text, ClassRange& options) {
  const char* end = text.data() + text.size();
  const char* next = std::from_chars(text.data(), end, options.most).ptr;
  options.fewest = options.most;
  if (end - next > 1 && *next == '-') next = std::from_chars(next + 1, end, options.most).ptr;
  if (next != end || options.fewest < 1 || options.most < options.fewest) {
    throw UsageError(fmt::format("--range takes numbers of classes from 1 up, such as 2-6 or 3, not '{}'", text));
  }
}

ExitStatus run_criteria_command(const Invocation& invocation) {
  FitPlan plan = fit_plan(invocation, Task::kCriteria);
  ClassRange options;
  options.starts = count_option(invocation, "starts", 0, kMostStarts).value_or(options.starts);
  options.ratio_resamples = count_option(invocation, "ratio-test", 1, kMostRatioResamples).value_or(0);
  if (const auto range = invocation.value<std::string>("range")) read_class_range(*range, options);
  std::optional<OutputFile> file;
  if (const std::optional<std::string> path = analysis_output(invocation)) file.emplace(*path);

  const auto noted = [](const std::vector<std::string>& notes) {
    for (const std::string& note : notes) print_log(printable(note, note.size()));
  };
  const auto finished = [](const CriteriaRow& row) {
    print_progress(fmt::format("Fitted {}: BIC {}", counted(row.classes, "class", "classes"), grouped(row.bic, 2)));
  };
  const std::vector<CriteriaRow> rows = run_criteria(invocation.operands, options, std::move(plan), noted, finished);
  if (file) {
    file->write(criteria_csv(rows));
    file->commit();
  }
  print_result(invocation.flag("json") ? json_text(criteria_json(rows)) : criteria_text(rows));
  return ExitStatus::kDone;
}

}  // namespace

Command criteria_command() {
  return {"criteria", "DATA...", "tabulate log-likelihood, AIC, BIC, entropy and message lengths over K",
          add_criteria_options, run_criteria_command};
}

}  // namespace sortal
