// A line of the table over K, and one of the bootstrap's table. The public interface shares them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "../inference/findings.h"  // Installed headers have no root on the include path.

namespace sortal {

struct CriteriaRow : LikelihoodFigures {
  // The shortest messages found with this many classes.
  double mixture_bits = 0;
  double partition_bits = 0;

  // On request: twice the gain over one class fewer, and how often tables drawn from that model gain as much.
  std::optional<double> likelihood_ratio = {};
  std::optional<double> ratio_p_value = {};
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
