// The estimates of a maximum-likelihood model, in the columns' own units and with their standard errors.
#pragma once

#include "engine/inference/findings.h"
#include "engine/inference/uncertainty.h"

namespace sortal {

// By column, in the order of the table, after the sizes. Classes vary fastest.
std::vector<ClassEstimate> model_estimates(const Model& model, const Uncertainty& uncertainty);

// Sets the coefficients and the tests of the covariates. The model has a regression.
void find_coefficients(const Model& model, const Uncertainty& uncertainty, Findings& findings);

}  // namespace sortal
