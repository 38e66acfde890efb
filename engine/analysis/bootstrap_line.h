// A line of the bootstrap's table. The public interface shares it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace sortal {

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
