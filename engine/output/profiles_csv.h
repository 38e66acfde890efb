// The text of profiles.csv: each class's shares, means and deviations, with a column for each class.
#pragma once

#include <functional>
#include <string_view>

#include "engine/fit/fit.h"

namespace sortal {

// Hands the text over a bounded piece at a time.
void write_profiles(const FitResult& result, const std::function<void(std::string_view)>& write);

}  // namespace sortal
