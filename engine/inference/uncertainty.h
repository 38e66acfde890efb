// The covariance of a model's estimates.
//
// It is the inverse of the sum of the squares of the rows' scores. Under sampling weights it is the sandwich, with the
// observed information as its bread.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "engine/inference/parameter_scores.h"
#include "engine/inference/row_beliefs.h"

namespace sortal {

inline constexpr size_t kMostParametersWithErrors = 2500;

// Of some function of the parameters: pairs of a parameter and a derivative. A fixed parameter is passed over.
using Gradient = std::vector<std::pair<size_t, double>>;

class Uncertainty {
 public:
  // With `for_outcomes`, it also finds classification_covariance(), if the classes are few enough.
  Uncertainty(const FittedRows& rows, bool for_outcomes);

  const ParameterScores& scores() const { return scores_; }
  // False if there are too many parameters. Every covariance is then NaN.
  bool known() const { return !covariance_.empty(); }
  // False if the rows cannot tell some parameters apart. Their covariances are NaN.
  bool identified() const;

  double covariance(const Gradient& first, const Gradient& second) const;
  double share_variance(size_t k) const;
  // What the estimates leave unknown of the sums of each class's probability over the rows of each modal class, as a
  // matrix over [modal][class]. Empty if it is not known.
  const std::vector<double>& classification_covariance() const { return classification_; }

 private:
  ParameterScores scores_;
  std::vector<double> covariance_;
  std::vector<uint8_t> adrift_;  // For each parameter: whether it is not identified.
  std::vector<Gradient> share_gradients_;
  std::vector<double> share_noise_;  // What the sampling of the covariates adds to a share's variance.
  std::vector<double> classification_;
};

}  // namespace sortal
