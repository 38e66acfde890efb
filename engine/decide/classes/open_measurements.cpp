#include "engine/decide/classes/open_measurements.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/decide/source.h"
#include "engine/decide/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {

OpenMeasurements::OpenMeasurements(const Predictor& predictor, const ClassProblem& problem, size_t depth)
    : predictor_(predictor), problem_(problem), open_(problem.measurements.size()) {
  const ColumnSet& set = predictor.model().shaping;
  const Dependencies& dependencies = set.dependencies;
  for (const Gaussian& gaussian : dependencies.gaussians) gaussians_.emplace_back(gaussian);
  for (const Measurement& measurement : problem.measurements) {
    Measured& measured = measured_.emplace_back();
    measured.column = predictor.column(measurement.name).info->number;
    measured.given_row.cost = measurement.cost;
    measured.given_row.values = measurement.values;
    const uint32_t feature = set.schema().columns()[measured.column].categories;
    measured.feature = set.schema().categorical()[feature];
    for (const Network& network : dependencies.networks) {
      for (const Network::Node& node : network.nodes) measured.in_network |= node.feature == feature;
    }
    for (size_t place = 0; place < dependencies.joint.size(); ++place) {
      if (set.schema().real()[dependencies.joint[place]].column != measured.column) continue;
      measured.joint.emplace(set, measured.column);
      measured.place = place;
    }
  }
  if (depth > 1) refuse_linked_pairs();
}

void OpenMeasurements::refuse_linked_pairs() const {
  std::vector<std::string> numbers;
  std::vector<std::string> categories;
  for (size_t i = 0; i < measured_.size(); ++i) {
    if (measured_[i].joint) numbers.push_back(problem_.measurements[i].name);
    if (measured_[i].in_network) categories.push_back(problem_.measurements[i].name);
  }
  const std::vector<std::string>& linked = numbers.size() > 1 ? numbers : categories;
  if (linked.size() < 2) return;
  throw UsageError(
      fmt::format("a plan of several measurements takes them as independent within a class, and in this model {} are "
                  "not; use {}, give a cost for only one of them, or fit again with {}",
                  join_some(linked), spelled("depth", "1"), spelled("dependencies", "none")));
}

std::span<const Measurement* const> OpenMeasurements::in(const Block& block, const RowBelief& belief) {
  bool conditioned = false;
  for (size_t i = 0; i < open_.size(); ++i) {
    Measured& measured = measured_[i];
    const bool missing = block.code(measured.feature, belief.row) == measured.feature.values;
    open_[i] = missing ? &problem_.measurements[i] : nullptr;
    // Where the class is certain, no result can matter.
    if (!missing || belief.members.size() < 2) continue;
    if (measured.joint) {
      if (!std::exchange(conditioned, true)) condition_numbers(block, belief);
      measured.joint->tabulate(belief.members, measured.given_row);
      open_[i] = &measured.given_row;
    } else if (measured.in_network) {
      const auto given = predictor_.dependent().given(measured.column, block, belief.row, belief.members);
      tabulate_codes(dynamic_cast<const CategoricalDistribution&>(*given), problem_.classes, belief.members,
                     measured.given_row);
      open_[i] = &measured.given_row;
    }
  }
  return open_;
}

// One solve for each class serves all the missing numbers.
void OpenMeasurements::condition_numbers(const Block& block, const RowBelief& belief) {
  const ColumnSet& set = predictor_.model().shaping;
  std::vector<double> known;
  for (const uint32_t feature : set.dependencies.joint)
    known.push_back(block.number(set.schema().real()[feature], belief.row));
  std::vector<double> means;
  for (const Membership& member : belief.members) {
    means = known;
    gaussians_[member.label].fill(means, gap_);
    const std::vector<double> covariance = gap_.covariance();
    for (Measured& measured : measured_) {
      if (!measured.joint || !std::isnan(known[measured.place])) continue;
      const size_t at = std::find(gap_.missing.begin(), gap_.missing.end(), measured.place) - gap_.missing.begin();
      measured.joint->shapes[member.label].set_normal(means[measured.place],
                                                      std::sqrt(covariance[at * (gap_.missing.size() + 1)]));
    }
  }
}

}  // namespace sortal::decide
