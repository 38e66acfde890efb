// The public functions that read a whole table.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "engine/analysis/bootstrap.h"
#include "engine/analysis/criteria.h"
#include "engine/analysis/model_coding.h"
#include "engine/api/reading.h"
#include "engine/fit/averaged_fit.h"
#include "engine/learn/learn_output.h"
#include "engine/learn/update_output.h"
#include "engine/model/names.h"
#include "engine/output/summary_json.h"
#include "engine/output/summary_text.h"
#include "engine/predict/predictor.h"
#include "engine/system/option_spelling.h"
#include "engine/system/stopwatch.h"

namespace sortal {
namespace {

size_t checked_classes(size_t count, const std::string& option) {
  if (count < 1 || count > kMaxClasses) {
    throw UsageError(fmt::format("{} takes a number from 1 to {}, not {}", option, kMaxClasses, count));
  }
  return count;
}

SearchOptions search_options_of(const FitOptions& given, const ReadOptions& reading) {
  SearchOptions options;
  options.threads = reading.threads;
  options.seed = given.seed;
  options.message.objective = objective_named(given.objective);
  options.message.all_columns = given.all_columns;
  options.effort = effort_named(given.effort);
  options.strategy = given.strategy;
  set_dependencies(options, given.dependencies);
  options.average = given.average;
  if (given.average < 1 || given.average > 1000)
    throw UsageError(spelled("average") + " takes a number from 1 to 1000");
  if (given.classes) options.classes = checked_classes(*given.classes, spelled("classes"));
  if (given.max_classes) options.max_classes = checked_classes(*given.max_classes, spelled("max-classes"));
  options.time_limit = given.time_limit.value_or(options.time_limit);
  if (!(options.time_limit > 0)) throw UsageError(spelled("time-limit") + " takes a number of seconds above 0");
  if (options.classes > options.max_classes) {
    throw UsageError(fmt::format("{} {} is more than {} {}", spelled("classes"), options.classes,
                                 spelled("max-classes"), options.max_classes));
  }
  return options;
}

// What a kind of fit has to say besides the classes.
struct Findings {
  const char* key = nullptr;
  nlohmann::ordered_json json = {};
  std::string text = {};
  std::vector<ReportSection> sections = {};
};

// A table that has been read, and the options to search it with.
struct FitRun {
  FitRun(const Input& input, ReadOptions read_options, const FitOptions& options, const Control& control)
      : reading(std::move(read_options)),
        search(search_options_of(options, reading)),
        report(options.report),
        quote_rows(options.quote_rows) {
    const Stopwatch watch;
    data = read_whole(input, reading);
    read_seconds = watch.seconds();
    hooks.stop_requested = control.stop;
    if (!control.progress) return;
    hooks.progress = [&control, rows = data.total_rows](const TracePoint& best) {
      control.progress({best.seconds, best.rows, rows, best.classes, to_bits(best.nats)});
    };
  }

  ClassModel finished(Model model) const {
    model.missing = reading.missing;
    return ClassModel(std::make_shared<const Predictor>(std::move(model)));
  }

  Fitted conclude(FitResult result, Findings findings = {}) const {
    nlohmann::ordered_json summary = summary_json(data, result);
    summary["seconds"]["read"] = read_seconds;
    std::string text = summary_text(data, result);
    if (findings.key != nullptr) {
      summary[findings.key] = std::move(findings.json);
      text += "\n" + findings.text;
    }
    std::string html = report ? report_html(data, result, findings.sections, quote_rows) : "";
    std::optional<ClassModel> averaged;
    if (result.averaged) averaged = finished(std::move(*result.averaged));
    return {finished(std::move(result.model)),
            std::move(result.labels),
            std::move(result.probability),
            to_bits(result.search.length.total()),
            to_bits(result.score.one_class_nats),
            result.search.stop == StopReason::kInterrupted,
            data.notes,
            std::move(text),
            json_text(summary),
            std::move(html),
            std::move(averaged)};
  }

  ReadOptions reading;
  SearchOptions search;
  bool report;
  bool quote_rows;
  Dataset data;
  double read_seconds = 0;
  SearchHooks hooks;
};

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

}  // namespace

Fitted cluster(const Input& input, const FitOptions& options, const Control& control) {
  const FitRun run(input, reading_of(input, control), options, control);
  Collective alone;
  return run.conclude(fit_and_average(run.data, run.search, alone, run.hooks));
}

Fitted learn(const Input& input, const Supervision& supervision, const FitOptions& options, const Control& control) {
  ReadOptions reading = reading_of(input, control);
  reading.labels = {supervision.column};
  FitRun run(input, std::move(reading), options, control);
  for (ColumnInfo& column : run.data.columns) {
    if (column.use == ColumnUse::kLabel && !supervision.names.empty()) name_labels(column, supervision.names);
  }
  LearnResult result = learn_classes(run.data, {run.search, supervision.new_classes}, run.hooks);
  Findings findings{"learning", learning_json(result), learning_text(result), {learning_section(result)}};
  return run.conclude(std::move(result.fit), std::move(findings));
}

Fitted update(const ClassModel& model, const Input& input, const FitOptions& options, const Control& control) {
  const Model& saved = model.predictor().model();
  check_updatable(saved);
  FitRun run(input, options_like(saved, reading_of(input, control, &saved)), options, control);
  run.search.message = saved.message;
  if (options.dependencies == FitOptions().dependencies) set_dependencies(run.search, saved.allowed_dependencies);
  UpdateResult result = update_model(saved, run.data, run.search, run.hooks);
  Findings findings{"update", update_json(saved, result), update_text(saved, result)};
  return run.conclude(std::move(result.fit), std::move(findings));
}

double partition_bits(const Input& input, std::span<const uint16_t> labels, const FitOptions& options,
                      const Control& control) {
  const ReadOptions reading = reading_of(input, control);
  const SearchOptions search = search_options_of(options, reading);
  const Dataset data = read_whole(input, reading);
  if (labels.empty() || labels.size() != data.total_rows) {
    throw InputError(fmt::format("there are {} labels for {} rows", labels.size(), data.total_rows));
  }
  const size_t classes = checked_classes(*std::max_element(labels.begin(), labels.end()) + size_t{1}, "a partition");
  Collective alone;
  const Shards rows(data.table, alone, reading.threads);
  PartitionScore score = score_labels(rows, labels, classes, options.all_columns);
  use_dependencies(score, rows, labels, classes, search);
  return to_bits(score.length.total());
}

std::vector<CriteriaRow> criteria(const Input& input, const ClassRange& range, const FitOptions& options,
                                  const Control& control) {
  const ReadOptions reading = reading_of(input, control);
  const FitOptions used{.seed = options.seed, .effort = options.effort, .all_columns = options.all_columns};
  const CriteriaOptions asked{range.fewest, range.most, range.starts, search_options_of(used, reading)};
  return criteria_table(read_whole(input, reading), asked, [&](const CriteriaRow& /*row*/) { poll_stop(control); });
}

std::vector<BootstrapLine> bootstrap(const ClassModel& model, const Input& input, const Resampling& resampling,
                                     const Control& control) {
  const Model& saved = model.predictor().model();
  const ReadOptions reading = options_like(saved, reading_of(input, control, &saved));
  const BootstrapOptions options{resampling.resamples, resampling.level, effort_named(resampling.effort),
                                 resampling.seed, reading.threads};
  return bootstrap_lines(
      bootstrap_classes(saved, read_whole(input, reading), options, [&](size_t /*done*/) { poll_stop(control); }));
}

}  // namespace sortal
