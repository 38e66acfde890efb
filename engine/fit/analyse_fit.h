// What a fit by maximum likelihood, or one with outcomes, reports besides its classes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/fit/fit.h"

namespace sortal {

// Fills in result.findings, and returns notes for the user. It does nothing for other fits. If `stop_requested` returns
// true, the fit counts as interrupted. The dataset holds all its rows.
std::vector<std::string> analyse_fit(const Dataset& data, FitResult& result,
                                     const std::function<bool()>& stop_requested);

}  // namespace sortal
