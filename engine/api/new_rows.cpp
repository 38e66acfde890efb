// What a ClassModel says of new rows, gathered into arrays.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/api/reading.h"
#include "engine/predict/imputation.h"
#include "engine/predict/sampler.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

uint32_t place_of(const Model& model, const ColumnInfo& column) { return &column - model.columns.data(); }

std::vector<double> memberships_of(const Predictor& predictor, const Batch& batch) {
  const size_t classes = predictor.model().classes();
  std::vector<double> shares(batch.table.rows() * classes);
  predictor.scorer().visit_beliefs(batch, [&](const RowBelief& belief) {
    for (const auto& [k, share] : belief.classes) shares[belief.row * classes + k] = share;
  });
  return shares;
}

std::vector<std::string> headings_of(const ColumnInfo& column) {
  if (column.type == ColumnType::kCategorical) return column.values;
  std::vector<std::string> headings = {"mean"};
  for (const double share : kAnswerQuantiles) headings.push_back(quantile_name(share));
  return headings;
}

// For each of the model's columns. The batches' fills are used up.
std::vector<FilledColumn> by_column(const Predictor& predictor, std::map<uint64_t, std::vector<Fill>>& batches) {
  const Model& model = predictor.model();
  std::vector<size_t> counts(predictor.columns().size());
  for (const auto& [first_row, fills] : batches) {
    for (const Fill& fill : fills) ++counts[fill.column];
  }
  std::vector<FilledColumn> columns(model.columns.size());
  std::vector<FilledColumn*> targets;
  for (const ModelledColumn& column : predictor.columns()) {
    FilledColumn& target = columns[place_of(model, *column.info)];
    target.rows.reserve(counts[targets.size()]);
    target.values.reserve(counts[targets.size()]);
    targets.push_back(&target);
  }
  for (auto& [first_row, fills] : batches) {
    for (const Fill& fill : std::exchange(fills, {})) {
      targets[fill.column]->rows.push_back(first_row + fill.row);
      targets[fill.column]->values.push_back(fill.value);
    }
  }
  return columns;
}

}  // namespace

RowEstimates ClassModel::predict(const Input& input, bool memberships, const Control& control) const {
  BatchResults<RowEstimates> results(
      predictor_->model(), predictor_->reader(), input, control, [&](const Batch& batch) {
        Predictions found = predictor_->scorer().predict(batch);
        return RowEstimates{std::move(found.labels),
                            std::move(found.probability),
                            std::move(found.log_likelihood),
                            std::move(found.new_class_probability),
                            memberships ? memberships_of(*predictor_, batch) : std::vector<double>(),
                            {},
                            predictor_->anomaly_scorer().score(batch)};
      });
  return {results.joined(&RowEstimates::labels),         results.joined(&RowEstimates::probability),
          results.joined(&RowEstimates::log_likelihood), results.joined(&RowEstimates::new_class_probability),
          results.joined(&RowEstimates::memberships),    std::move(results.notes),
          results.joined(&RowEstimates::anomaly)};
}

ColumnAnswers ClassModel::ask(const Input& input, const std::string& column, const Control& control) const {
  const Question question(*predictor_, column, Weighing::kAllClasses);
  BatchResults<ColumnAnswers> results(
      predictor_->model(), predictor_->reader(), input, control, [&](const Batch& batch) {
        ColumnAnswers part;
        question.ask(batch, [&](const RowBelief& /*belief*/, const Answer& answer) {
          if (answer.probabilities.empty()) part.answers.push_back(answer.mean);
          part.answers.insert(part.answers.end(), answer.probabilities.begin(), answer.probabilities.end());
          part.answers.insert(part.answers.end(), answer.quantiles.begin(), answer.quantiles.end());
        });
        return part;
      });
  return {place_of(predictor_->model(), question.column()), headings_of(question.column()),
          results.joined(&ColumnAnswers::answers), std::move(results.notes)};
}

FilledCells ClassModel::impute(const Input& input, std::optional<uint64_t> seed, const Control& control) const {
  const ImputeOptions options{Weighing::kAllClasses, seed};
  BatchResults<std::vector<Fill>> results(
      predictor_->model(), predictor_->full_reader(), input, control,
      [&](const Batch& batch) { return sortal::impute(*predictor_, batch, options); });
  return {by_column(*predictor_, results.parts), std::move(results.notes)};
}

DrawnRows ClassModel::sample(size_t rows, uint64_t seed, std::optional<size_t> only_class,
                             const Control& control) const {
  constexpr size_t kRowsInTask = 1024;
  const size_t columns = predictor_->columns().size();
  if (only_class && *only_class >= classes()) {
    throw UsageError(fmt::format("there is no class {}; they go from 0 to {}", *only_class, classes() - 1));
  }
  if (rows > (size_t{1} << 40) / (columns + 1)) throw UsageError(fmt::format("{} rows will not fit in memory", rows));
  const Sampler sampler(*predictor_, seed,
                        only_class ? std::optional(predictor_->model().class_name(*only_class)) : std::nullopt);
  DrawnRows drawn{std::vector<uint16_t>(rows), std::vector<double>(rows * columns)};
  parallel_for((rows + kRowsInTask - 1) / kRowsInTask, threads_of(control), [&](size_t task, int worker) {
    if (worker == 0) poll_stop(control);
    std::vector<double> values(columns);
    for (size_t row = task * kRowsInTask; row < std::min(rows, (task + 1) * kRowsInTask); ++row) {
      drawn.labels[row] = sampler.draw(row, values);
      for (size_t column = 0; column < columns; ++column) drawn.values[column * rows + row] = values[column];
    }
  });
  return drawn;
}

}  // namespace sortal
