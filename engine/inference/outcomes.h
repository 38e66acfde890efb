// Class means and shares of outcomes, corrected for errors of classification (Bolck, Croon and Hagenaars, 2004).
//
// Let N[s][k] be the sum of class k's probability over the rows whose modal class is s. A row of modal class s counts
// for class k with the weight B[s][k], where B' N = I. Some weights are negative.
#pragma once

#include <string>
#include <vector>

#include "engine/inference/findings.h"
#include "engine/inference/row_beliefs.h"

namespace sortal {

// Sets the outcomes and their tests, and returns notes for the user. `model_covariance` is that of label_errors.h, or
// is empty.
std::vector<std::string> find_outcomes(const FittedRows& rows, std::span<const double> model_covariance,
                                       Findings& findings);

}  // namespace sortal
