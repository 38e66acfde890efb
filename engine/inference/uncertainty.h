// The covariance of a model's estimates.
//
// It is the inverse of the sum of the squares of the rows' scores. That trusts the model, so under sampling weights,
// and for numeric columns, which are seldom quite normal, it is the sandwich, with the observed information as its
// bread.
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
  explicit Uncertainty(const FittedRows& rows);

  const ParameterScores& scores() const { return scores_; }
  // False if there are too many parameters. Every covariance is then NaN.
  bool known() const { return !covariance_.empty(); }
  // False if the rows cannot tell some parameters apart. Their covariances are NaN.
  bool identified() const;

  double covariance(const Gradient& first, const Gradient& second) const;
  double share_variance(size_t k) const;
  // So many draws, one after another, of how far the parameters may be from their estimates. They must be known().
  std::vector<double> draw_errors(size_t draws, Random random) const;

 private:
  ParameterScores scores_;
  std::vector<double> covariance_;
  std::vector<uint8_t> adrift_;  // For each parameter: whether it is not identified.
  std::vector<Gradient> share_gradients_;
  std::vector<double> share_noise_;  // What the sampling of the covariates adds to a share's variance.
};

}  // namespace sortal
