// sortal bench: compares search strategies on tables, under equal budgets.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <filesystem>
#include <sstream>

#include "engine/bench/contest_report.h"
#include "engine/bench/records.h"
#include "engine/bench/scaling.h"
#include "engine/cli/command.h"
#include "engine/cli/console.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/system/files.h"
#include "engine/system/run_lock.h"
#include "engine/system/threads.h"
#include "engine/table/dataset.h"
#include "kernels/base/errors.h"
#include "search/search.h"

namespace sortal {
namespace {

constexpr double kDefaultContestSeconds = 1;

void add_bench_options(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", po::value<std::string>()->value_name("DIR"), "write bench.html, bench.json and CSV files here");
  add("overwrite", po::bool_switch(), "replace earlier results in DIR");
  add("json", po::bool_switch(), "print bench.json in place of the standings");
  add("strategies", po::value<std::string>()->value_name("NAMES"), "such as auto,gibbs (default: all)");
  add("seeds", po::value<int64_t>()->value_name("N"), "runs of each strategy on each table, from --seed (default: 5)");
  add("work-limit", po::value<double>()->value_name("W"),
      "units of work for each run, about 1e9 a second of one core (default, with no --time-limit: 1 second a run)");
  add("stop-early", po::bool_switch(), "let a strategy stop by itself before its budget is spent");
  add("tolerance", po::value<double>()->value_name("PERCENT"),
      "a table's target is this far above the shortest length that any run found (default: 0.1)");
  add("target", po::value<std::vector<double>>()->value_name("BITS"), "or give the target, once for each table");
  add("workers", po::value<std::string>()->value_name("NUMBERS"),
      "such as 16,64: in place of a contest, simulate a whole fit on so many cores");
  add_fit_options(options, Task::kBench);
  add_table_options(options);
}

std::vector<std::string> contest_strategies(const Invocation& invocation) {
  std::vector<std::string> names;
  if (const auto list = invocation.value<std::string>("strategies")) {
    std::istringstream items(*list);
    for (std::string name; std::getline(items >> std::ws, name, ',');) names.push_back(name);
  } else {
    for (const StrategyInfo& strategy : strategies()) names.push_back(strategy.name);
  }
  return names;
}

ContestRules contest_rules(const Invocation& invocation) {
  ContestRules rules{fit_plan(invocation, Task::kBench).search, contest_strategies(invocation)};
  rules.seeds = invocation.value<int64_t>("seeds").value_or(rules.seeds);
  if (const auto percent = invocation.value<double>("tolerance")) rules.tolerance = *percent / 100;
  rules.search.use_whole_budget = !invocation.flag("stop-early");
  rules.search.work_limit = invocation.value<double>("work-limit");
  if (!rules.search.work_limit && !invocation.given.contains("time-limit")) {
    rules.search.time_limit = kDefaultContestSeconds;
  }
  check_rules(rules);
  return rules;
}

std::vector<double> contest_targets(const Invocation& invocation) {
  auto targets = invocation.value<std::vector<double>>("target").value_or(std::vector<double>());
  if (!targets.empty() && targets.size() != invocation.operands.size()) {
    throw UsageError(fmt::format("give --target once for each of the {} tables, in their order, or not at all",
                                 invocation.operands.size()));
  }
  if (!std::all_of(targets.begin(), targets.end(), [](double bits) { return std::isfinite(bits); })) {
    throw UsageError("--target takes a finite number of bits");
  }
  return targets;
}

void prepare_contest_folder(const std::filesystem::path& folder, const Invocation& invocation) {
  std::vector<std::string> names = {"bench.html", "bench.json"};
  for (const Records& table : contest_records({})) names.push_back(table.name + ".csv");
  for (const std::string& name : names) {
    for (const std::string& table : invocation.operands) refuse_overwriting(table, folder / name);
    std::error_code unknown;
    if (!invocation.flag("overwrite") && std::filesystem::exists(folder / name, unknown)) {
      throw UsageError(fmt::format("{} exists; give another folder, or --overwrite", (folder / name).string()));
    }
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw SystemError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  // A folder that takes no files should fail now, and not after the runs.
  const OutputFile trial(folder / "bench.json");
}

void write_contest_files(const std::filesystem::path& folder, const Contest& contest) {
  const std::vector<Records> records = contest_records(contest);
  std::deque<OutputFile> files;
  files.emplace_back(folder / "bench.html").write(contest_html(contest));
  files.emplace_back(folder / "bench.json").write(contest_json(contest, records));
  for (const Records& table : records) files.emplace_back(folder / (table.name + ".csv")).write(records_csv(table));
  for (OutputFile& file : files) file.close();
  for (OutputFile& file : files) file.commit();
}

// All tables are read before the first run, so that a fault in the last does not cost the runs on the others.
std::vector<Dataset> read_contest_tables(const Invocation& invocation, Collective& process) {
  const ReadOptions options = fit_plan(invocation, Task::kBench).reading;
  std::vector<Dataset> tables;
  for (const std::string& path : invocation.operands) {
    if (std::count(invocation.operands.begin(), invocation.operands.end(), path) > 1) {
      throw UsageError(fmt::format("{} is named twice; name each table once", path));
    }
    tables.push_back(read_dataset({path}, options, process));
    for (const std::string& note : tables.back().notes) print_log(fmt::format("{}: {}", path, note));
  }
  return tables;
}

std::vector<int> simulated_workers(const std::string& list) {
  std::vector<int> counts;
  std::istringstream items(list);
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const char* end = item.data() + item.size();
    if (std::from_chars(item.data(), end, counts.emplace_back()).ptr != end) counts.back() = 0;
  }
  if (counts.empty() || std::ranges::min(counts) < 1 || std::ranges::max(counts) > kMaxThreads) {
    throw UsageError(fmt::format("--workers takes numbers from 1 to {}, such as 16,64, not '{}'", kMaxThreads, list));
  }
  return counts;
}

ExitStatus run_simulation(const Invocation& invocation, std::span<const int> workers) {
  for (const char* name : {"output", "overwrite", "seeds", "stop-early", "tolerance", "target", "time-limit"}) {
    if (invocation.typed.contains(name))
      throw UsageError(fmt::format("--{} is for a contest; leave it or --workers out", name));
  }
  for (const std::string& path : invocation.operands) {
    if (std::error_code error; path == "-" || std::filesystem::is_other(path, error))
      throw UsageError(
          fmt::format("--workers reads the table again for each number, so give a file, not a pipe ({})", path));
  }
  const FitPlan plan = fit_plan(invocation, Task::kBench);
  ContestRules rules{plan.search, {plan.search.strategy}};
  if (invocation.given.contains("strategies")) rules.strategies = contest_strategies(invocation);
  rules.search.work_limit = invocation.value<double>("work-limit");
  check_rules(rules);
  const TaskCosts costs = measure_task_costs();
  std::vector<ScalingRow> rows;
  for (const std::string& table : invocation.operands) {
    for (const std::string& strategy : rules.strategies) {
      rules.search.strategy = strategy;
      for (ScalingRow& row : simulate_scaling(table, plan.reading, rules.search, workers, costs))
        rows.push_back(std::move(row));
    }
  }
  print_result(invocation.flag("json") ? scaling_json(rows, costs) : scaling_text(rows, costs));
  return ExitStatus::kDone;
}

ExitStatus run_bench(const Invocation& invocation) {
  if (const auto workers = invocation.value<std::string>("workers"))
    return run_simulation(invocation, simulated_workers(*workers));
  Contest contest{contest_rules(invocation), {}};
  const std::vector<double> targets = contest_targets(invocation);
  Collective process;
  const std::vector<Dataset> tables = read_contest_tables(invocation, process);
  const auto folder = invocation.value<std::string>("output");
  std::optional<RunLock> lock;
  if (folder) {
    prepare_contest_folder(*folder, invocation);
    lock.emplace(*folder);
  }

  print_log(
      fmt::format("Starting up to {} runs", tables.size() * contest.rules.strategies.size() * contest.rules.seeds));
  for (size_t i = 0; i < tables.size(); ++i) {
    const std::string& name = invocation.operands[i];
    const Shards rows(tables[i].table, process, invocation.threads);
    contest.heats.push_back(
        run_heat(name, rows, contest.rules, [&](const std::string& strategy, const ContestRun& run) {
          print_progress(
              fmt::format("{}, seed {}, {}: {:.1f} bits, K = {}", name, run.seed, strategy, run.bits, run.classes));
        }));
    if (!targets.empty()) contest.heats.back().given_target_bits = targets[i];
  }

  if (folder) write_contest_files(*folder, contest);
  print_result(invocation.flag("json") ? contest_json(contest, contest_records(contest)) : contest_text(contest));
  if (folder) print_log(fmt::format("The curves are in {}", (std::filesystem::path(*folder) / "bench.html").string()));
  return ExitStatus::kDone;
}

}  // namespace

Command bench_command() {
  return {"bench", "DATA...", "compare search strategies on each table, under equal budgets", add_bench_options,
          run_bench};
}

}  // namespace sortal
