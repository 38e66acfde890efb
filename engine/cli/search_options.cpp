#include "engine/cli/search_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/cli/console.h"
#include "engine/model/names.h"
#include "engine/output/wording.h"
#include "kernels/base/errors.h"
#include "search/search.h"

namespace sortal {
namespace {

std::string strategy_names() {
  std::string names;
  for (const StrategyInfo& strategy : strategies()) names += (names.empty() ? "" : ", ") + strategy.name;
  return names;
}

// The search would refuse it too, but only after a large table had been read.
void check_strategy(const std::string& name) {
  const std::vector<StrategyInfo> known = strategies();
  if (std::none_of(known.begin(), known.end(), [&](const StrategyInfo& strategy) { return strategy.name == name; })) {
    throw UsageError(fmt::format("--strategy takes one of {}, not '{}'", strategy_names(), name));
  }
}

}  // namespace

std::optional<size_t> count_option(const Invocation& invocation, const char* name, int64_t least, int64_t most) {
  const auto count = invocation.value<int64_t>(name);
  if (count && (*count < least || *count > most)) {
    throw UsageError(fmt::format("--{} takes a number from {} to {}, not {}", name, least, most, *count));
  }
  return count;
}

void add_seed_option(po::options_description& options) {
  options.add_options()("seed", po::value<int64_t>()->value_name("N"), "one seed gives one result (default: 1)");
}

uint64_t seed_option(const Invocation& invocation) {
  const int64_t seed = invocation.value<int64_t>("seed").value_or(SearchOptions().seed);
  if (seed < 0) throw UsageError(fmt::format("--seed takes a whole number from 0 up, not {}", seed));
  return seed;
}

void add_all_columns_option(po::options_description& options) {
  options.add_options()("all-columns", po::bool_switch(), "code every column by class, with no background columns");
}

void add_dependencies_option(po::options_description& options) {
  options.add_options()("dependencies", po::value<std::string>()->value_name("KIND"),
                        "within a class: none; covariance (default), among real columns; or that and tree or maxent, "
                        "among categorical columns");
}

void read_dependencies_option(const Invocation& invocation, SearchOptions& options) {
  if (const auto name = invocation.value<std::string>("dependencies")) set_dependencies(options, *name);
}

void add_effort_options(po::options_description& options, const std::string& usual) {
  add_seed_option(options);
  const std::string help = "quick, normal or thorough (default: " + usual + ")";
  options.add_options()("effort", po::value<std::string>()->value_name("LEVEL"), help.c_str());
}

void add_search_options(po::options_description& options) {
  add_effort_options(options, "normal");
  auto add = options.add_options();
  add("objective", po::value<std::string>()->value_name("NAME"),
      "mixture (default), where rows may be shared between classes, or partition");
  add_all_columns_option(options);
  add("time-limit", po::value<double>()->value_name("S"), "end the search after this many seconds");
  add("strategy", po::value<std::string>()->value_name("NAME"), (strategy_names() + " (default: auto)").c_str());
  add("classes", po::value<int64_t>()->value_name("K"), "find exactly this many classes (default: the search chooses)");
  add("max-classes", po::value<int64_t>()->value_name("K"), "find at most this many classes");
}

SearchOptions search_options(const Invocation& invocation) {
  SearchOptions options;
  options.threads = invocation.threads;
  options.seed = seed_option(invocation);
  options.message.all_columns = invocation.flag("all-columns");
  if (const auto name = invocation.value<std::string>("objective")) options.message.objective = objective_named(*name);
  if (const auto name = invocation.value<std::string>("effort")) options.effort = effort_named(*name);
  read_dependencies_option(invocation, options);
  options.strategy = invocation.value<std::string>("strategy").value_or(options.strategy);
  check_strategy(options.strategy);
  options.time_limit = invocation.value<double>("time-limit").value_or(options.time_limit);
  if (!(options.time_limit > 0)) {
    throw UsageError(fmt::format("--time-limit takes a number of seconds above 0, not {}", options.time_limit));
  }
  options.classes = count_option(invocation, "classes", 1, kMaxClasses).value_or(options.classes);
  options.max_classes = count_option(invocation, "max-classes", 1, kMaxClasses).value_or(options.max_classes);
  if (options.classes > options.max_classes) {
    throw UsageError(fmt::format("--classes {} is more than --max-classes {}", options.classes, options.max_classes));
  }
  return options;
}

SearchHooks progress_hooks(uint64_t total_rows) {
  SearchHooks hooks;
  hooks.progress = [total_rows](const TracePoint& best) {
    print_progress(fmt::format("Searching, {:.1f} s: {}, {} bits on {} {}", best.seconds,
                               counted(best.classes, "class", "classes"), grouped(to_bits(best.nats)),
                               best.rows < total_rows ? "a sample of" : "all", counted(best.rows, "row")),
                   {{"seconds", best.seconds},
                    {"work", best.work},
                    {"rows", best.rows},
                    {"k", best.classes},
                    {"bits", to_bits(best.nats)}});
  };
  return hooks;
}

}  // namespace sortal
