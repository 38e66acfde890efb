// The parts of an answer that say how far it can be trusted, as JSON. docs/decide.md describes the fields.
#pragma once

#include <vector>

#include "engine/decide/sensitivity/distribution.h"
#include "engine/decide/sensitivity/measurements.h"
#include "engine/decide/sensitivity/ranges.h"
#include "engine/decide/session/json_parts.h"

namespace sortal::decide {

// The closest calls first.
Json ranges_json(const Diagram& diagram, const std::vector<DecisionPolicy>& policies, const std::vector<Range>& ranges);
Json distribution_json(const UtilityDistribution& distribution);
Json measurements_json(const Diagram& diagram, const std::vector<MeasurementWorth>& worths);

}  // namespace sortal::decide
