// The public functions that read a whole table.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/analysis/analysis_data.h"
#include "engine/api/fit_run.h"
#include "engine/api/reading.h"
#include "engine/output/summary_json.h"
#include "engine/output/summary_text.h"
#include "engine/predict/predictor.h"

namespace sortal {
namespace {

Fitted::StopReason public_reason(StopReason reason) {
  switch (reason) {
    case StopReason::kConverged:
      return Fitted::StopReason::kConverged;
    case StopReason::kEffort:
      return Fitted::StopReason::kEffort;
    case StopReason::kTimeLimit:
      return Fitted::StopReason::kTimeLimit;
    case StopReason::kInterrupted:
      break;
  }
  return Fitted::StopReason::kInterrupted;
}

// Moves the result out of the run.
Fitted fitted_of(FitRun& run) {
  FitResult& result = *run.result;
  nlohmann::ordered_json summary = summary_json(run.data, result);
  summary["seconds"]["read"] = run.read_seconds;
  if (run.extend_summary) run.extend_summary(summary);
  std::string text = summary_text(run.data, result) + run.more_text;
  std::string html = run.plan.report ? run.report_html() : "";
  const bool stopped = result.search.stop == StopReason::kInterrupted;
  std::vector<Label> parts = result.parts.empty() ? result.labels : std::move(result.parts);
  const auto finished = [&](Model& model) {
    return ClassModel(std::make_shared<const Predictor>(std::move(model)), stopped);
  };
  return {.model = finished(result.model),
          .labels = std::move(result.labels),
          .probability = std::move(result.probability),
          .bits = to_bits(result.search.length.total()),
          .one_class_bits = to_bits(result.score.one_class_nats),
          .stopped = stopped,
          .notes = std::move(run.data.notes),
          .summary_text = std::move(text),
          .summary_json = json_text(summary),
          .report_html = std::move(html),
          .averaged = result.averaged ? std::optional(finished(*result.averaged)) : std::nullopt,
          .stop_reason = public_reason(result.search.stop),
          .parts = std::move(parts),
          .levels = result.search.levels,
          .findings = std::move(result.findings)};
}

}  // namespace

Fitted cluster(const Input& input, const FitOptions& options, const Control& control) {
  FitHost alone;
  return fitted_of(*run_fit(input, plan_of(Task::kFit, options, reading_of(input, control)), control, alone));
}

Fitted learn(const Input& input, const Supervision& supervision, const FitOptions& options, const Control& control) {
  return fitted_of(*run_learn(input, supervision, plan_of(Task::kLearn, options, reading_of(input, control)), control));
}

Fitted update(const ClassModel& model, const Input& input, const FitOptions& options, const Control& control) {
  const Model& saved = model.predictor().model();
  FitPlan plan = plan_of(Task::kUpdate, options, reading_of(input, control, &saved), &saved);
  return fitted_of(*run_update(model, input, std::move(plan), control));
}

double partition_bits(const Input& input, std::span<const uint16_t> labels, const FitOptions& options,
                      const Control& control) {
  FitPlan plan = plan_of(Task::kScore, options, reading_of(input, control));
  const Dataset data = read_whole(input, plan.reading);
  plan.search.counts_of = parts_of_total(data.columns);
  if (labels.empty() || labels.size() != data.total_rows) {
    throw InputError(fmt::format("there are {} labels for {} rows", labels.size(), data.total_rows));
  }
  const size_t classes = *std::max_element(labels.begin(), labels.end()) + size_t{1};
  if (classes > kMaxClasses) {
    throw UsageError(fmt::format("a partition has at most {} classes, not {}", kMaxClasses, classes));
  }
  Collective alone;
  const Shards rows(data.table, alone, plan.search.threads);
  return to_bits(score_labels(rows, labels, rows.count(labels, classes), plan.search).length.total());
}

std::vector<CriteriaRow> criteria(const Input& input, const ClassRange& range, const FitOptions& options,
                                  const Control& control) {
  return run_criteria(input, range, plan_of(Task::kCriteria, options, reading_of(input, control)), {}, {},
                      control.stop);
}

std::string criteria_as_json(const std::vector<CriteriaRow>& rows) { return json_text(criteria_json(rows)); }

std::vector<BootstrapLine> bootstrap(const ClassModel& model, const Input& input, const Resampling& resampling,
                                     const Control& control) {
  const Model& saved = model.predictor().model();
  return bootstrap_lines(run_bootstrap(saved, input, resampling, reading_of(input, control, &saved),
                                       [&](size_t /*done*/) { poll_stop(control); }));
}

}  // namespace sortal
