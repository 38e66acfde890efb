// The text of labels.csv.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/fit/fit.h"

namespace sortal {

std::string labels_header(const Dataset& data, const FitResult& result);

// Formats the lines of this process's rows in parallel, and hands them over in order, a bounded piece at a time.
void write_label_lines(const Dataset& data, const FitResult& result,
                       const std::function<void(std::string_view)>& write);

}  // namespace sortal
