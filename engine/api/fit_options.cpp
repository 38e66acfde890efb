#include "engine/api/fit_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/analysis/criteria.h"
#include "engine/analysis/model_coding.h"
#include "engine/model/names.h"
#include "kernels/base/option_spelling.h"
#include "search/search.h"

namespace sortal {
namespace {

constexpr uint64_t kMostAveraged = 1000;
constexpr uint64_t kMostLevels = 16;

std::string strategy_names() {
  std::string names;
  for (const StrategyInfo& strategy : strategies()) names += (names.empty() ? "" : ", ") + strategy.name;
  return names;
}

void apply_strategy(const FitOptions& given, FitPlan& plan) {
  const std::vector<StrategyInfo> known = strategies();
  if (std::none_of(known.begin(), known.end(), [&](const StrategyInfo& one) { return one.name == given.strategy; })) {
    throw UsageError(
        fmt::format("{} takes one of {}, not '{}'", spelled("strategy"), strategy_names(), given.strategy));
  }
  plan.search.strategy = given.strategy;
}

void apply_time_limit(const FitOptions& given, FitPlan& plan) {
  plan.search.time_limit = given.time_limit.value_or(0);
  if (plan.search.time_limit > 0) return;
  throw UsageError(
      fmt::format("{} takes a number of seconds above 0, not {}", spelled("time-limit"), plan.search.time_limit));
}

void apply_prior(const FitOptions& given, FitPlan& plan) {
  if (given.prior != "learned" && given.prior != "paper")
    throw UsageError(fmt::format("{} takes learned or paper, not '{}'", spelled("prior"), given.prior));
  plan.search.paper_prior = given.prior == "paper";
}

void apply_min_share(const FitOptions& given, FitPlan& plan) {
  plan.search.least_share = given.min_share.value_or(0);
  if (plan.search.classes > 0 || plan.search.message.objective == Objective::kPartition) {
    throw UsageError(fmt::format("{} joins classes, which {} and {} keep apart; leave one of them out",
                                 spelled("min-share"), spelled("classes"), spelled("objective", "partition")));
  }
  if (plan.search.least_share >= 0 && plan.search.least_share <= 0.5) return;
  throw UsageError(
      fmt::format("{} takes a share of the rows from 0 to 0.5, not {}", spelled("min-share"), plan.search.least_share));
}

void apply_max_classes(const FitOptions& given, FitPlan& plan) {
  plan.search.max_classes = given.max_classes.value_or(kMaxClasses);
  if (plan.search.classes <= plan.search.max_classes) return;
  throw UsageError(fmt::format("{} {} is more than {} {}", spelled("classes"), plan.search.classes,
                               spelled("max-classes"), plan.search.max_classes));
}

void apply_estimate(const FitOptions& given, FitPlan& plan) {
  if (given.estimate != "mml" && given.estimate != "ml")
    throw UsageError(fmt::format("{} takes mml or ml, not '{}'", spelled("estimate"), given.estimate));
  plan.search.likelihood = given.estimate == "ml";
}

// Refuses what cannot go with maximum likelihood or with outcomes, neither of which joins parts.
void settle_inference(const FitOptions& given, FitPlan& plan) {
  SearchOptions& search = plan.search;
  const bool gated = !plan.reading.covariates.empty();
  const std::string cause = gated               ? spelled("covariates")
                            : search.variances  ? spelled("variances")
                            : search.likelihood ? spelled("estimate", "ml")
                                                : spelled("outcomes");
  const auto refuse = [&](bool is_given, const std::string& other) {
    if (is_given) throw UsageError(fmt::format("{} does not go with {}; leave one of them out", cause, other));
  };
  search.likelihood = search.likelihood || gated || search.variances;
  if (given.starts && !search.likelihood)
    throw UsageError(fmt::format("{} are those of {}; add that", spelled("starts"), spelled("estimate", "ml")));
  if (!search.likelihood && plan.reading.outcomes.empty()) return;
  search.join = false;
  refuse(search.least_share > 0, spelled("min-share"));
  if (!search.likelihood) return;
  refuse(given.estimate == "mml", spelled("estimate", "mml"));
  refuse(search.message.objective == Objective::kPartition, spelled("objective", "partition"));
  refuse(search.dependencies != DependencyKind::kNone ||
             (!search.covariance && search.variances && has_covariances(*search.variances)),
         spelled("dependencies", dependencies_name(search)));
  refuse(search.average > 1, spelled("average"));
  refuse(search.levels > 0, spelled("levels"));
  if (search.classes == 0 && !gated) {
    throw UsageError(
        fmt::format("{} needs {}, since the likelihood rises with every class; the criteria help to choose it", cause,
                    spelled("classes")));
  }
}

std::vector<FitOption> make_fit_option_table() {
  using enum Task;
  using Given = const FitOptions&;
  return {
      {.name = "seed",
       .value_name = "N",
       .help = "one seed gives one result (default: 1)",
       .tasks = {kFit, kLearn, kUpdate, kCriteria, kBootstrap, kHierarchy, kBench, kDraw},
       .member = &FitOptions::seed,
       .apply = [](Given given, FitPlan& plan) { plan.search.seed = given.seed; }},
      {.name = "effort",
       .value_name = "LEVEL",
       .help = "quick, normal or thorough (default: normal, but quick for bootstrap)",
       .tasks = {kFit, kLearn, kUpdate, kCriteria, kBootstrap, kHierarchy, kBench},
       .member = &FitOptions::effort,
       .is_word = true,
       .apply = [](Given given, FitPlan& plan) { plan.search.effort = effort_named(given.effort); }},
      {.name = "objective",
       .value_name = "NAME",
       .help = "mixture (default), where rows may be shared between classes, or partition",
       .tasks = {kFit, kUpdate, kBench},
       .member = &FitOptions::objective,
       .is_word = true,
       .apply = [](Given given, FitPlan& plan) { plan.search.message.objective = objective_named(given.objective); }},
      {.name = "all-columns",
       .help = "code every column by class, with no background columns",
       .tasks = {kFit, kLearn, kUpdate, kScore, kCriteria, kBench},
       .member = &FitOptions::all_columns,
       .apply = [](Given /*given*/, FitPlan& plan) { plan.search.message.all_columns = true; }},
      {.name = "time-limit",
       .value_name = "S",
       .help = "end the search after this many seconds",
       .tasks = {kFit, kLearn, kUpdate, kBench},
       .member = &FitOptions::time_limit,
       .apply = apply_time_limit},
      {.name = "strategy",
       .value_name = "NAME",
       .help = strategy_names() + " (default: auto)",
       .tasks = {kFit, kUpdate},
       .member = &FitOptions::strategy,
       .apply = apply_strategy},
      {.name = "classes",
       .value_name = "K",
       .help = "find exactly this many classes (default: the search chooses)",
       .tasks = {kFit, kUpdate, kBench},
       .member = &FitOptions::classes,
       .least = 1,
       .most = kMaxClasses,
       .apply = [](Given given, FitPlan& plan) { plan.search.classes = given.classes.value_or(0); }},
      {.name = "max-classes",
       .value_name = "K",
       .help = "find at most this many classes",
       .tasks = {kFit, kUpdate, kBench},
       .member = &FitOptions::max_classes,
       .least = 1,
       .most = kMaxClasses,
       .apply = apply_max_classes},
      {.name = "dependencies",
       .value_name = "KIND",
       .help = "within a class: none; covariance (default), among real columns; or that and tree or maxent, among "
               "categorical columns",
       .tasks = {kFit, kUpdate, kScore, kBench},
       .member = &FitOptions::dependencies,
       .is_word = true,
       .apply = [](Given given, FitPlan& plan) { set_dependencies(plan.search, given.dependencies); }},
      {.name = "prior",
       .value_name = "NAME",
       .help = "for categorical columns: learned (default), or paper, which is equation 10",
       .tasks = {kFit, kLearn, kUpdate, kScore, kCriteria, kBench},
       .member = &FitOptions::prior,
       .is_word = true,
       .apply = apply_prior},
      {.name = "no-join",
       .help = "make every part of the mixture a class of its own",
       .tasks = {kFit, kUpdate},
       .member = &FitOptions::no_join,
       .apply = [](Given /*given*/, FitPlan& plan) { plan.search.join = false; }},
      {.name = "min-share",
       .value_name = "P",
       .help = "join each class with less than this share of the rows to its nearest",
       .tasks = {kFit, kUpdate},
       .member = &FitOptions::min_share,
       .apply = apply_min_share},
      {.name = "levels",
       .value_name = "N",
       .help = "also give each row's group at N coarser levels, each nested in the one before",
       .tasks = {kFit, kUpdate},
       .member = &FitOptions::levels,
       .most = kMostLevels,
       .apply = [](Given given, FitPlan& plan) { plan.search.levels = given.levels; }},
      {.name = "average",
       .value_name = "N",
       .help = "also write averaged.json, a model that predicts by the mean of N classifications",
       .tasks = {kFit, kUpdate},
       .member = &FitOptions::average,
       .least = 1,
       .most = kMostAveraged,
       .apply = [](Given given, FitPlan& plan) { plan.search.average = given.average; }},
      {.name = "start",
       .value_name = "LABELS",
       .help = "start the search from these labels",
       .tasks = {kFit},
       .member = &FitOptions::start,
       .apply = [](Given given, FitPlan& plan) { plan.start_file = given.start; }},
      {.name = "estimate",
       .value_name = "NAME",
       .help = "mml (default), or ml: maximum likelihood, with standard errors, for a given number of classes",
       .tasks = {kFit},
       .member = &FitOptions::estimate,
       .is_word = true,
       .apply = apply_estimate},
      {.name = "covariates",
       .value_name = "COLS",
       .help = "columns that predict the class, in a multinomial logit that is fitted by maximum likelihood",
       .tasks = {kFit, kCriteria},
       .member = &FitOptions::covariates,
       .apply = [](Given given, FitPlan& plan) { plan.reading.covariates = given.covariates; }},
      {.name = "outcomes",
       .value_name = "COLS",
       .help = "columns that do not shape the classes, which a fit compares between them, corrected for errors of "
               "classification",
       .tasks = {kFit, kUpdate, kCriteria},
       .member = &FitOptions::outcomes,
       .apply = [](Given given, FitPlan& plan) { plan.reading.outcomes = given.outcomes; }},
      {.name = "variances",
       .value_name = "FORM",
       .help = "of numeric columns, under maximum likelihood: EEI, VVI (default), EEE or VVV",
       .tasks = {kFit, kCriteria},
       .member = &FitOptions::variances,
       .apply = [](Given given, FitPlan& plan) { plan.search.variances = variances_named(given.variances); }},
      {.name = "starts",
       .value_name = "N",
       .help = "random starts of EM, under maximum likelihood (default: 40)",
       .tasks = {kFit},
       .member = &FitOptions::starts,
       .most = kMostStarts,
       .apply = [](Given given, FitPlan& plan) { plan.search.starts = given.starts.value_or(0); }},
      {.name = "report",
       .tasks = {kFit, kLearn, kUpdate},
       .member = &FitOptions::report,
       .apply = [](Given /*given*/, FitPlan& plan) { plan.report = true; }},
      {.name = "quote-rows",
       .help = "in report.html, give the IDs and cells of the rows that it lists",
       .tasks = {kFit, kLearn, kUpdate},
       .member = &FitOptions::quote_rows,
       .apply = [](Given /*given*/, FitPlan& plan) { plan.report = plan.quote_rows = true; }},
  };
}

const char* task_name(Task task) {
  constexpr const char* kNames[] = {"a fit",
                                    "learning given classes",
                                    "an update",
                                    "scoring a partition",
                                    "the criteria",
                                    "the bootstrap",
                                    "the hierarchy",
                                    "a contest of strategies",
                                    "drawing from a model"};
  return kNames[static_cast<size_t>(task)];
}

template <class Value>
void check_bounds(const FitOption& option, const Value& value) {
  if constexpr (std::is_same_v<Value, uint64_t>) {
    if (value < option.least || value > option.most) option.refuse_number(std::to_string(value));
  } else if constexpr (std::is_same_v<Value, std::optional<uint64_t>>) {
    if (value) check_bounds(option, *value);
  }
}

}  // namespace

bool FitOption::is_used_by(Task task) const { return std::find(tasks.begin(), tasks.end(), task) != tasks.end(); }

void FitOption::refuse_number(std::string_view number) const {
  const std::string end = most == UINT64_MAX ? "up" : fmt::format("to {}", most);
  throw UsageError(fmt::format("{} takes a number from {} {}, not {}", spelled(name), least, end, number));
}

const std::vector<FitOption>& fit_option_table() {
  static const std::vector<FitOption> table = make_fit_option_table();
  return table;
}

const FitOption* find_fit_option(std::string_view name) {
  for (const FitOption& option : fit_option_table()) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

FitPlan plan_of(Task task, const FitOptions& given, ReadOptions reading, const Model* saved) {
  FitPlan plan{std::move(reading)};
  plan.search.threads = plan.reading.threads;
  if (saved != nullptr) {
    plan.search.message = saved->message;
    plan.search.paper_prior = saved->paper_prior;
    plan.search.join = saved->joins;
    set_dependencies(plan.search, saved->allowed_dependencies);
  }
  const FitOptions defaults;
  for (const FitOption& option : fit_option_table()) {
    if (std::visit([&](auto member) { return given.*member == defaults.*member; }, option.member)) continue;
    if (!option.is_used_by(task)) {
      throw UsageError(fmt::format("{} changes nothing in {}; leave it out", spelled(option.name), task_name(task)));
    }
    std::visit([&](auto member) { check_bounds(option, given.*member); }, option.member);
    option.apply(given, plan);
  }
  if (saved != nullptr) plan.reading = options_like(*saved, std::move(plan.reading));
  if (task == Task::kFit || task == Task::kUpdate) settle_inference(given, plan);
  // These count, link or report single columns.
  if (task == Task::kCriteria || plan.search.dependencies != DependencyKind::kNone || plan.search.likelihood ||
      !plan.reading.covariates.empty() || !plan.reading.outcomes.empty()) {
    if (plan.reading.matrix.store == Store::kSparse)
      throw UsageError(fmt::format("criteria, dependencies, covariates, outcomes and maximum likelihood need {}",
                                   spelled("store", "plain")));
    plan.reading.matrix.store = Store::kPlain;
  }
  return plan;
}

}  // namespace sortal
