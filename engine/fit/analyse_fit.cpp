#include "engine/fit/analyse_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/inference/label_errors.h"
#include "engine/inference/model_estimates.h"
#include "engine/inference/outcomes.h"
#include "kernels/base/option_spelling.h"
#include "search/meter.h"

namespace sortal {
namespace {

void find_classification(const FittedRows& rows, std::span<const Label> labels, Findings& findings) {
  constexpr size_t kMostClassesTabulated = 100;
  const size_t classes = rows.model.classes();
  if (classes > kMostClassesTabulated) return;
  const std::vector<double> table = rows.sum(rows.rows, classes * classes, [&](const RowBeliefs& some, double* sums) {
    for (size_t row = 0; row < some.size(); ++row) {
      double* own = sums + labels[some.numbers[row]] * classes;
      for (const double share : some.posterior(row)) *own++ += some.cells().weight(row) * share;
    }
  });
  std::vector<double> by_label(classes);
  std::vector<double> by_class(classes);
  for (size_t at = 0; at < table.size(); ++at) {
    by_label[at / classes] += table[at];
    by_class[at % classes] += table[at];
  }
  findings.average_probabilities.resize(classes);
  findings.classification.resize(classes);
  for (size_t at = 0; at < table.size(); ++at) {
    findings.average_probabilities[at / classes].push_back(table[at] / by_label[at / classes]);
    findings.classification[at % classes].push_back(table[at] / by_class[at % classes]);
  }
}

// Such a coefficient is as large as EM has had time to make it.
bool has_infinite_coefficient(const Model& model, const Uncertainty& uncertainty) {
  constexpr double kWidestError = 10;  // In the log odds, for a deviation of the term.
  for (size_t i = 0; model.regression && i < uncertainty.scores().gate_size(); ++i) {
    if (uncertainty.covariance({{i, 1}}, {{i, 1}}) > kWidestError * kWidestError) return true;
  }
  return false;
}

std::vector<std::string> notes_on_estimates(const FitResult& result, const Uncertainty& uncertainty) {
  std::vector<std::string> notes;
  const LikelihoodFigures& figures = result.findings.likelihood.value();
  if (result.model.regression && figures.classes == 1) {
    notes.push_back(fmt::format("There is one class, so the covariates have nothing to predict. {} asks for more.",
                                spelled("classes")));
  }
  if (figures.starts > 1 && figures.starts_at_best == 1) {
    notes.push_back(fmt::format("Only one start reached the highest likelihood, so there may be a higher. Raise {}.",
                                spelled("starts")));
  }
  if (!uncertainty.known() && figures.parameters > 0) {
    notes.push_back(
        fmt::format("There are no standard errors: the model has more than {} parameters.", kMostParametersWithErrors));
  } else if (!result.model.regression && figures.degrees_of_freedom.value_or(0) < 0) {
    notes.emplace_back(
        "The model is not identified: it has more parameters than the table has patterns, so other estimates fit as "
        "well. Ask for fewer classes.");
  } else if (!uncertainty.identified()) {
    notes.emplace_back(
        "The model is not identified: the rows cannot tell some of its parameters apart, and those have no standard "
        "errors. Ask for fewer classes, or join the rare values of a covariate.");
  } else if (has_infinite_coefficient(result.model, uncertainty)) {
    notes.emplace_back(
        "A covariate all but rules out a class, so its coefficient has no finite estimate. Join its rare values, or "
        "ask "
        "for fewer classes.");
  }
  return notes;
}

FittedRows fitted_rows(const Dataset& data, const FitResult& result) {
  RowTally kept = each_row_once(data.table);
  FittedRows rows{result.model, data, std::move(kept.rows)};
  // Whole weights that were taken for copies are sampling weights in all but name.
  const auto [least, most] = std::ranges::minmax(kept.weights);
  rows.sampled = least < most && (data.weight_kind == WeightKind::kSampling || result.copies);
  if (result.copies && !rows.sampled) rows.inflation = result.copies->rows / result.copies->cases;
  rows.workers = {result.options.threads};
  return rows;
}

}  // namespace

std::vector<std::string> analyse_fit(const Dataset& data, FitResult& result,
                                     const std::function<bool()>& stop_requested) {
  const Model& model = result.model;
  const bool has_outcomes = std::ranges::any_of(model.columns, &ColumnInfo::outcome);
  if ((!model.shaping.likelihood && !has_outcomes) || result.search.stop == StopReason::kInterrupted) return {};
  Meter meter(INFINITY, stop_requested);
  FittedRows rows = fitted_rows(data, result);
  rows.stopped = [&] { return meter.stopped(); };
  Findings findings = result.findings;
  std::vector<std::string> notes;
  const auto analyse = [&] {
    find_classification(rows, result.labels, findings);
    const Uncertainty uncertainty(rows);
    if (model.shaping.likelihood) {
      findings.estimates = model_estimates(model, uncertainty);
      notes = notes_on_estimates(result, uncertainty);
    }
    if (model.regression) find_coefficients(model, uncertainty, findings);
    if (has_outcomes) {
      const std::vector<double> of_labels = label_error_covariance(rows, uncertainty, Random(0));
      for (std::string& note : find_outcomes(rows, of_labels, findings)) notes.push_back(std::move(note));
    }
  };
  try {
    with_threads(result.options.threads, analyse);
  } catch (const ReadStopped&) {
    result.search.stop = StopReason::kInterrupted;
    return {};
  }
  result.findings = std::move(findings);
  return notes;
}

}  // namespace sortal
