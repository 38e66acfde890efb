#include "engine/model/averaging.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/dependencies/gaussian_fit.h"

namespace sortal {
namespace {

// The place among `features` of one of the same column as `feature`, or their number.
size_t place_of_column(const Schema& schema, std::span<const uint32_t> features, uint32_t feature) {
  const auto same = [&](uint32_t other) { return schema.real()[other].column == schema.real()[feature].column; };
  return std::find_if(features.begin(), features.end(), same) - features.begin();
}

// Class k's distribution of the features `joint`, with the set's correlations among those columns that it too takes
// jointly. Where it has a column's logarithm for its value, or the reverse, that was a close call, and the
// correlations carry over.
Gaussian gaussian_over(const ColumnSet& set, size_t k, std::span<const uint32_t> joint) {
  Gaussian gaussian = diagonal_gaussian(set.schema(), joint, set.statistics.of(k));
  const std::vector<uint32_t>& own = set.dependencies.joint;
  if (own.empty()) return gaussian;
  const Gaussian& known = set.dependencies.gaussians[k];
  std::vector<size_t> places(joint.size());
  std::vector<double> factors(joint.size(), 1);
  for (size_t i = 0; i < joint.size(); ++i) {
    const size_t place = places[i] = place_of_column(set.schema(), own, joint[i]);
    if (place == own.size()) continue;
    if (own[place] == joint[i]) {
      gaussian.mean[i] = known.mean[place];
    } else {
      factors[i] = std::sqrt(gaussian.covariance[i * joint.size() + i] / known.covariance[place * own.size() + place]);
    }
  }
  for (size_t i = 0; i < joint.size(); ++i) {
    for (size_t j = 0; j < joint.size(); ++j) {
      if (std::max(places[i], places[j]) == own.size()) continue;
      gaussian.covariance[i * joint.size() + j] =
          factors[i] * factors[j] * known.covariance[places[i] * own.size() + places[j]];
    }
  }
  return gaussian;
}

// Every column that any of the classifications takes jointly, as the first of those has it.
std::vector<uint32_t> joint_in_any(std::span<const Model> models) {
  std::vector<uint32_t> joint;
  for (const Model& model : models) {
    for (const uint32_t feature : model.shaping.dependencies.joint) {
      if (joint.size() < kMostJointColumns && place_of_column(model.shaping.schema(), joint, feature) == joint.size())
        joint.push_back(feature);
    }
  }
  std::sort(joint.begin(), joint.end());
  return joint;
}

// A column is coded by class in all classes if any of the classifications does so.
void append_classes(const ColumnSet& set, ColumnSet& all) {
  all.statistics.append(set.statistics.values());
  all.squeezed.classes.append(set.squeezed.classes.values());
  for (size_t column = 0; column < all.roles.size(); ++column) {
    if (all.roles[column] == kBackground) all.roles[column] = set.roles[column];
  }
  Dependencies& dependencies = all.dependencies;
  for (const uint32_t feature : set.dependencies.joint) {
    const size_t column = set.schema().real()[feature].column;
    if (std::binary_search(dependencies.joint.begin(), dependencies.joint.end(), feature))
      all.roles[column] = set.roles[column];
  }
  for (size_t k = 0; k < set.statistics.classes(); ++k) {
    if (!dependencies.joint.empty()) dependencies.gaussians.push_back(gaussian_over(set, k, dependencies.joint));
    dependencies.networks.push_back(set.dependencies.networks.empty() ? Network() : set.dependencies.networks[k]);
  }
}

ColumnSet without_classes(const ColumnSet& set) {
  return {set.background,
          Statistics(0, set.statistics.slots()),
          set.roles,
          {set.dependencies.joint, false, {}, {}},
          {set.squeezed.total, Statistics(0, set.roles.size())}};
}

void drop_empty_networks(std::vector<Network>& networks) {
  if (std::all_of(networks.begin(), networks.end(), [](const Network& network) { return network.nodes.empty(); }))
    networks.clear();
}

}  // namespace

Model average_of(std::span<const Model> models) {
  Model average = models[0];
  average.class_names.clear();
  average.shaping = without_classes(models[0].shaping);
  average.shaping.dependencies.joint = joint_in_any(models);
  if (average.described) average.described = without_classes(*average.described);
  for (size_t number = 0; number < models.size(); ++number) {
    const Model& model = models[number];
    if (average.classes() + model.classes() > kMaxClasses) break;
    append_classes(model.shaping, average.shaping);
    if (average.described && model.described) append_classes(*model.described, *average.described);
    for (size_t k = 0; k < model.classes(); ++k)
      average.class_names.push_back(fmt::format("{}.{}", number + 1, model.class_name(k)));
  }
  drop_empty_networks(average.shaping.dependencies.networks);
  if (average.described) drop_empty_networks(average.described->dependencies.networks);
  return average;
}

}  // namespace sortal
