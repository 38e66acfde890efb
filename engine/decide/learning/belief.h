// The joint belief in a diagram's hypotheses.
#pragma once

#include <span>
#include <vector>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

// Shifts logarithms so that their probabilities sum to 1. One at least must be finite.
void normalise_logs(std::span<double> logs);

// A world is one combination of the hypotheses' values, with the last hypothesis fastest. Without hypotheses there
// is one world. A hypothesis is named by its place in Diagram::hypotheses().
class Belief {
 public:
  Belief() = default;
  // The prior.
  explicit Belief(const Diagram& diagram);

  const std::vector<double>& logs() const { return logs_; }
  size_t worlds() const { return logs_.size(); }
  // A world that is possible never underflows to 0.
  std::vector<double> probabilities() const;
  int value_in(size_t world, size_t hypothesis) const;
  std::vector<double> marginal_of(size_t hypothesis) const;
  // For each value of the hypothesis, the mean over its worlds; 0 if it is impossible.
  std::vector<double> mean_given(size_t hypothesis, const std::vector<double>& for_each_world) const;

  // Keeps the belief in the other hypotheses given this one. Throws a Fault if that would revive an impossible value.
  Belief with_marginal(size_t hypothesis, const std::vector<double>& probabilities) const;
  // Equal belief in each world that is possible.
  Belief flattened() const;
  // False, and no change, if every possible world has likelihood 0.
  bool update(std::span<const double> likelihoods);

  // The diagram with this belief in place of its prior.
  Diagram apply(Diagram diagram) const;
  // The probability of the evidence in each possible world, given its decisions.
  std::vector<double> likelihoods(const Diagram& diagram, const Assignment& evidence) const;

 private:
  Axes axes_;
  std::vector<double> logs_{0};
};

}  // namespace sortal::decide
