// A line of the table over K, and one of the bootstrap's table. The public interface shares them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace sortal {

struct CriteriaRow {
  size_t classes = 0;

  // Of the maximum-likelihood fit: no prior, every column by class, missing cells skipped. Numbers count by density.
  double log_likelihood = 0;
  size_t parameters = 0;
  double aic = 0;
  double bic = 0;
  std::optional<double> entropy;  // 1 when every row is sure of its class, 0 when none has a preference.
  double smallest_share = 0;
  size_t starts = 0;
  size_t starts_at_best = 0;
  bool converged = false;

  // The shortest messages found with this many classes.
  double mixture_bits = 0;
  double partition_bits = 0;
};

// A percentile interval. Its figures are NaN if the class has no filled cell in the column.
struct BootstrapInterval {
  double estimate = 0;  // The model's.
  double standard_error = 0;
  double low = 0;
  double high = 0;
};

struct BootstrapLine {
  size_t label = 0;
  // "size" for the class's share, "share" for a value's within it, or "mean". "stability" and "dissolved" have an
  // estimate alone.
  std::string figure;
  std::optional<std::string> column;
  std::optional<std::string> value;
  BootstrapInterval interval;
};

}  // namespace sortal
