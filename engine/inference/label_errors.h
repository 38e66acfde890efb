// How uncertain the errors of classification are, since the model that gives them is itself an estimate.
//
// Other parameters would give rows other probabilities, and some of them other labels. Labels move in jumps, which no
// derivative sees, so parameters are drawn from the covariance of the estimates. Under a draw, let N sum each class's
// probability over the rows of each modal class, and M sum the fitted probabilities over the same rows. If the fitted
// model is right, correcting by N turns the classes' means m into m - X m, where X = N^-1 (N - M).
#pragma once

#include <vector>

#include "engine/inference/uncertainty.h"

namespace sortal {

// The covariance of the entries of X. It is empty if that of the estimates is not known, or the classes are very many.
std::vector<double> label_error_covariance(const FittedRows& rows, const Uncertainty& uncertainty, Random random);

}  // namespace sortal
