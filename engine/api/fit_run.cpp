#include "engine/api/fit_run.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/analysis/criteria.h"
#include "engine/api/reading.h"
#include "engine/fit/analyse_fit.h"
#include "engine/fit/averaged_fit.h"
#include "engine/fit/label_file.h"
#include "engine/inference/design.h"
#include "engine/learn/learn_output.h"
#include "engine/learn/update_output.h"
#include "engine/output/wording.h"
#include "engine/predict/predictor.h"
#include "engine/system/stopwatch.h"
#include "engine/system/thread_limits.h"
#include "engine/table/agreement.h"

namespace sortal {
namespace {

std::unique_ptr<FitRun> begin_run(const Input& input, FitPlan plan, FitHost& host) {
  auto run = std::make_unique<FitRun>();
  run->plan = std::move(plan);
  run->files = input.files;
  const Stopwatch watch;
  run->data = host.read(input, run->plan.reading);
  settle_covariates(run->data, run->plan.reading);
  run->read_seconds = watch.seconds();
  run->plan.search.counts_of = parts_of_total(run->data.columns);
  // As the users of BAPS expect.
  constexpr size_t kLevelsOfAnAlignment = 2;
  const ColumnInfo* matrix = find_matrix_column(run->data.columns);
  if (matrix != nullptr && matrix->sites && run->plan.search.levels == 0 && run->plan.reading.labels.empty())
    run->plan.search.levels = kLevelsOfAnAlignment;
  // The table may have taken memory that the threads were counted on.
  run->plan.search.threads = startable_threads(run->plan.search.threads);
  return run;
}

// For the table of a saved model, where a fault in the options may be the model's and not the user's.
std::unique_ptr<FitRun> begin_run_like_model(const Input& input, FitPlan plan) {
  try {
    FitHost alone;
    return begin_run(input, std::move(plan), alone);
  } catch (const UsageError& error) {
    throw UsageError(std::string("the table must have the model's columns, and is read with its options. ") +
                     error.what());
  }
}

SearchHooks hooks_of(const Control& control, const Dataset& data) {
  SearchHooks hooks;
  hooks.stop_requested = control.stop;
  if (!control.progress) return hooks;
  hooks.progress = [&control, rows = data.total_rows](const TracePoint& best) {
    control.progress({best.seconds, best.rows, rows, best.classes, to_bits(best.nats), best.work});
  };
  return hooks;
}

void end_run(FitRun& run, std::shared_ptr<FitResult> result, const Control& control) {
  const Stopwatch watch;
  const std::vector<std::string> notes = analyse_fit(run.data, *result, control.stop);
  run.data.notes.insert(run.data.notes.begin(), notes.begin(), notes.end());
  result->search_seconds += watch.seconds();
  result->model.missing = run.plan.reading.missing;
  result->model.levels.clear();
  for (const std::vector<Label>& of_parts : result->search.levels) {
    std::vector<Label>& of_classes = result->model.levels.emplace_back(result->model.classes());
    for (size_t part = 0; part < of_parts.size(); ++part) of_classes[result->model.class_of(part)] = of_parts[part];
  }
  if (result->averaged) result->averaged->missing = run.plan.reading.missing;
  if (const std::optional<Copies>& copies = result->copies) {
    run.data.notes.insert(
        run.data.notes.begin(),
        fmt::format(fmt::runtime(result->options.likelihood
                                     ? "The rows look like copies: even rare ones are repeated. The likelihood counts "
                                       "all {}, and the standard errors allow for their being {}."
                                     : "The rows look like copies: even rare ones are repeated. So the classes were "
                                       "chosen as if the {} were {}, and then estimated on all."),
                    counted(std::round(copies->rows), "row"), grouped(copies->cases)));
  }
  run.result = std::move(result);
}

void name_labels(ColumnInfo& column, const std::vector<std::string>& names) {
  for (std::string& value : std::span(column.values).first(column.values.size() - (column.missing_is_value ? 1 : 0))) {
    size_t code = names.size();
    if (value.starts_with('#')) std::from_chars(value.data() + 1, value.data() + value.size(), code);
    if (code >= names.size()) {
      throw InputError(fmt::format("the label '{}' stands for none of the {} names", value, names.size()));
    }
    value = names[code];
  }
}

// The updated classes are one of the classifications that are averaged, and fresh fits are the others.
UpdateResult update_and_average(const Model& saved, const FitRun& run, const SearchHooks& hooks) {
  const SearchOptions& options = run.plan.search;
  SearchOptions own = options;
  own.time_limit /= static_cast<double>(options.average);
  UpdateResult update = update_model(saved, run.data, std::move(own), hooks);
  FitResult& result = update.fit;
  result.options.time_limit = options.time_limit;
  if (options.average == 1 || result.search.stop == StopReason::kInterrupted) return update;
  Collective alone;
  FitResult others = fit_and_average(run.data, options, alone, hooks, {{result.model}});
  result.averaged = std::move(others.averaged);
  result.search_seconds += others.search_seconds;
  if (!result.averaged) result.search.stop = others.search.stop;
  return update;
}

}  // namespace

Dataset FitHost::read(const Input& input, const ReadOptions& options) { return read_whole(input, options); }

FitResult FitHost::fit(const Dataset& data, SearchOptions options, SearchHooks hooks) {
  return fit_and_average(data, std::move(options), alone_, std::move(hooks));
}

std::string FitRun::report_html() const {
  return sortal::report_html(data, *result, {files, more_sections, plan.quote_rows});
}

std::unique_ptr<FitRun> run_fit(const Input& input, FitPlan plan, const Control& control, FitHost& host) {
  auto run = begin_run(input, std::move(plan), host);
  SearchOptions options = run->plan.search;
  if (!run->plan.start_file.empty()) {
    together(host.processes(),
             [&] { options.start_labels = read_labels(run->plan.start_file, run->data, options.threads).parts; });
  }
  end_run(*run, std::make_shared<FitResult>(host.fit(run->data, std::move(options), hooks_of(control, run->data))),
          control);
  return run;
}

std::unique_ptr<FitRun> run_learn(const Input& input, const Supervision& supervision, FitPlan plan,
                                  const Control& control) {
  plan.reading.labels = {supervision.column};
  FitHost alone;
  auto run = begin_run(input, std::move(plan), alone);
  for (ColumnInfo& column : run->data.columns) {
    if (column.use == ColumnUse::kLabel && !supervision.names.empty()) name_labels(column, supervision.names);
  }
  const auto learnt = std::make_shared<LearnResult>(
      learn_classes(run->data, {run->plan.search, supervision.new_classes}, hooks_of(control, run->data)));
  end_run(*run, {learnt, &learnt->fit}, control);
  run->extend_summary = [learnt](nlohmann::ordered_json& summary) { summary["learning"] = learning_json(*learnt); };
  run->more_text = "\n" + learning_text(*learnt);
  run->more_sections = {learning_section(*learnt)};
  return run;
}

std::unique_ptr<FitRun> run_update(const ClassModel& model, const Input& input, FitPlan plan, const Control& control) {
  const Model& saved = model.predictor().model();
  check_updatable(saved);
  auto run = begin_run_like_model(input, std::move(plan));
  const auto update = std::make_shared<UpdateResult>(update_and_average(saved, *run, hooks_of(control, run->data)));
  end_run(*run, {update, &update->fit}, control);
  run->extend_summary = [model, update](nlohmann::ordered_json& summary) {
    summary["update"] = update_json(model.predictor().model(), *update);
  };
  run->more_text = "\n" + update_text(saved, *update);
  run->write_changes = [model, update, &data = run->data](const FitRun::Sink& write) {
    write_changes(model.predictor().model(), data, *update, write);
  };
  return run;
}

std::vector<CriteriaRow> run_criteria(const Input& input, const ClassRange& range, FitPlan plan,
                                      const std::function<void(const std::vector<std::string>&)>& noted,
                                      const std::function<void(const CriteriaRow&)>& finished,
                                      const std::function<bool()>& stop) {
  FitHost alone;
  const auto run = begin_run(input, std::move(plan), alone);
  if (noted) noted(run->data.notes);
  run->plan.search.starts = range.starts;
  return criteria_table(run->data, {range.fewest, range.most, range.ratio_resamples, run->plan.search, stop}, finished);
}

BootstrapResult run_bootstrap(const Model& model, const Input& input, const Resampling& resampling, ReadOptions reading,
                              const std::function<void(size_t)>& progress) {
  const FitOptions given{.seed = resampling.seed, .effort = resampling.effort};
  const auto run = begin_run_like_model(input, plan_of(Task::kBootstrap, given, std::move(reading), &model));
  const SearchOptions& search = run->plan.search;
  return bootstrap_classes(
      model, run->data, {resampling.resamples, resampling.level, search.effort, search.seed, search.threads}, progress);
}

}  // namespace sortal
