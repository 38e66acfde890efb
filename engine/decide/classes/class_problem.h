// From a fitted model, utilities and costs to a problem for the planner.
#pragma once

#include <string>

#include "engine/decide/classes/measurement_planner.h"
#include "engine/predict/predictor.h"

namespace sortal::decide {

// `utilities` is a CSV file with a row for each action and a column for each class; the column `other` stands for
// classes not named. `costs` has a row for each column that can be measured, or is empty for none. The planner's
// classes are the model's parts.
ClassProblem load_class_problem(const Predictor& predictor, const std::string& utilities, const std::string& costs);

}  // namespace sortal::decide
