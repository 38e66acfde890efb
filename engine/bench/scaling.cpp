#include "engine/bench/scaling.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "engine/fit/averaged_fit.h"
#include "engine/output/results.h"
#include "engine/output/summary_json.h"
#include "engine/report/report.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code error;
    path_ = std::filesystem::temp_directory_path(error) / "sortal-XXXXXX";
    if (!error && ::mkdtemp(path_.data()) == nullptr) error = {errno, std::generic_category()};
    if (error) throw SystemError(fmt::format("cannot make a temporary folder ({}); set TMPDIR", error.message()));
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

TaskRecord record_fit(const std::string& table, const ReadOptions& reading, const SearchOptions& search, double& bits) {
  const TemporaryFolder place;
  // As in a real run, which ends without freeing them.
  Dataset data;
  FitResult result;
  const auto whole_fit = [&] {
    Collective process;
    ResultFolder folder(place.path(), "bench", false, RunInputs{{table}});
    data = read_dataset({table}, reading, process);
    result = fit_and_average(data, search, process, {});
    RunRecord run;
    run.report = [&] { return report_html(data, result, {{table}}); };
    write_results(folder, data, result, run);
  };
  TaskRecord record = record_tasks([&] { with_threads(search.threads, whole_fit); });
  bits = to_bits(result.search.length.total());
  return record;
}

}  // namespace

std::vector<ScalingRow> simulate_scaling(const std::string& table, ReadOptions reading, SearchOptions search,
                                         std::span<const int> workers, const TaskCosts& costs) {
  std::vector<ScalingRow> rows = {{table, search.strategy}};
  for (const int count : workers) {
    if (count > 1) rows.push_back({table, search.strategy, count});
  }
  for (ScalingRow& row : rows) {
    reading.threads = search.threads = row.workers;
    const TaskRecord record = record_fit(table, reading, search, row.bits);
    row.processor_seconds = recorded_seconds(record);
    row.seconds = replayed_seconds(record, row.workers, costs);
    row.speed_up = rows[0].seconds / row.seconds;
  }
  return rows;
}

std::string scaling_text(std::span<const ScalingRow> rows, const TaskCosts& costs) {
  std::string text = fmt::format(
      "A simulation: timed tasks, replayed on ideal workers.\n"
      "Taking a task costs {:.2f} microseconds, calling a thread {:.1f}, and waking one {:.0f} ({}).\n",
      1e6 * costs.claim, 1e6 * costs.call, 1e6 * costs.wake,
      costs.measured ? "measured" : "assumed, since no second processor was free");
  for (const ScalingRow& row : rows) {
    if (row.workers == 1) {
      text += fmt::format("\n{}, {}\n  workers  seconds  speed-up  processor seconds{:>16}\n", row.table, row.strategy,
                          "bits");
    }
    text += fmt::format("{:9}{:9.3f}{:10.2f}{:19.3f}{:16.1f}\n", row.workers, row.seconds, row.speed_up,
                        row.processor_seconds, row.bits);
  }
  return text;
}

std::string scaling_json(std::span<const ScalingRow> rows, const TaskCosts& costs) {
  nlohmann::ordered_json all = {
      {"task_seconds",
       {{"claim", costs.claim}, {"call", costs.call}, {"wake", costs.wake}, {"measured", costs.measured}}}};
  for (const ScalingRow& row : rows) {
    all["simulated"].push_back({{"table", row.table},
                                {"strategy", row.strategy},
                                {"workers", row.workers},
                                {"seconds", row.seconds},
                                {"speed_up", row.speed_up},
                                {"processor_seconds", row.processor_seconds},
                                {"bits", row.bits}});
  }
  return json_text(all);
}

}  // namespace sortal
