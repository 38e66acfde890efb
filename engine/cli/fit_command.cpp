#include <fmt/core.h>

#include "engine/cli/console.h"
#include "engine/cli/job.h"
#include "engine/cli/option_group.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/fit/label_file.h"
#include "engine/output/wording.h"
#include "engine/system/stopwatch.h"

namespace sortal {
namespace {

void add_fit_options(po::options_description& options) {
  add_result_options(options);
  po::options_description search = option_group("The search");
  add_search_options(search);
  add_dependencies_option(search);
  search.add_options()("average", po::value<int64_t>()->value_name("N"),
                       "also write averaged.json, a model that predicts by the mean of N classifications");
  search.add_options()("start", po::value<std::string>()->value_name("LABELS"), "start the search from these labels");
  options.add(search);
  add_job_options(options);
  add_table_options(options);
}

ExitStatus fit_table(Job& job) {
  const Invocation& invocation = job.invocation();
  SearchOptions options = search_options(invocation);
  options.average = count_option(invocation, "average", 1, 1000).value_or(1);
  ReadOptions reading = table_options(invocation.given);
  reading.threads = invocation.threads;
  const auto start = invocation.value<std::string>("start");
  job.open_folder(start ? std::vector{*start} : std::vector<std::string>());

  const Stopwatch watch;
  Dataset& data = keep_until_exit(job.read(reading));
  if (start) options.start_labels = read_labels(*start, data, invocation.threads).labels;
  const RunRecord record{invocation.words, watch.seconds()};
  print_log(fmt::format("Read {} and {} in {:.2f} s", counted(data.total_rows, "row"),
                        counted(data.columns.size(), "column"), record.read_seconds));

  FitResult& result = keep_until_exit(job.fit(data, std::move(options)));
  result.model.missing = reading.missing;
  if (result.averaged) result.averaged->missing = reading.missing;
  return job.deliver(data, result, record);
}

ExitStatus run_fit(const Invocation& invocation) { return run_job(invocation, fit_table); }

}  // namespace

Command fit_command() {
  return {"fit", "DATA...", "find the classes in a table, and how many there are", add_fit_options, run_fit};
}

}  // namespace sortal
