// What a latent class analysis reports. The public interface shares these types. Classes are numbered from 0, and a
// figure that cannot be estimated is NaN.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace sortal {

// Of a maximum-likelihood fit: no prior, every column by class, missing cells skipped. Numbers count by density.
struct LikelihoodFigures {
  size_t classes = 0;
  double log_likelihood = 0;
  size_t parameters = 0;
  double aic = 0;
  double bic = 0;
  std::optional<double> entropy;  // 1 when every row is sure of its class, 0 when none has a preference.
  double smallest_share = 0;
  size_t starts = 0;
  size_t starts_at_best = 0;
  bool converged = false;
  double observations = 0;  // The N of the criteria: the rows in the fit, or the sum of their frequencies.
  double adjusted_bic = 0;
  // Against the table of complete rows, if every column is categorical.
  std::optional<double> g_squared, chi_squared, degrees_of_freedom;
};

// A line of the table over K.
struct CriteriaRow : LikelihoodFigures {
  // The shortest messages found with this many classes.
  double mixture_bits = 0;
  double partition_bits = 0;

  // On request: twice the gain over one class fewer, and how often tables drawn from that model gain as much.
  std::optional<double> likelihood_ratio = {};
  std::optional<double> ratio_p_value = {};
};

// Of the log of the odds of a class against class 0.
struct Coefficient {
  size_t label = 0;
  std::optional<std::string> column;  // None for the intercept.
  std::optional<std::string> value;   // Of a categorical covariate, against its first.
  double coefficient = 0;
  double standard_error = 0;
  double p_value = 0;
};

struct ClassEstimate {
  size_t label = 0;
  std::string figure;  // "size" for the class's share, "share" for a value's within it, "mean" or "deviation".
  std::optional<std::string> column;
  std::optional<std::string> value;
  double estimate = 0;
  double standard_error = 0;
};

// Wald's test that a column has nothing to do with the classes.
struct ColumnTest {
  std::string column;
  double statistic = 0;
  size_t degrees_of_freedom = 0;
  double p_value = 0;
};

// All is empty unless the fit is by maximum likelihood or has outcomes.
struct Findings {
  std::optional<LikelihoodFigures> likelihood;
  std::vector<ClassEstimate> estimates;  // Of the maximum-likelihood model.
  std::vector<Coefficient> coefficients;
  std::vector<ColumnTest> covariate_tests;
  std::vector<ClassEstimate> outcomes;  // Corrected for errors of classification.
  std::vector<ColumnTest> outcome_tests;
  // [label][class]: the mean probability of the class among the rows with the label.
  std::vector<std::vector<double>> average_probabilities;
  // [class][label]: the probability that a member of the class gets the label.
  std::vector<std::vector<double>> classification;
};

}  // namespace sortal
