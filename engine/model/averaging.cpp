#include "engine/model/averaging.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/dependencies/gaussian_fit.h"

namespace sortal {
namespace {

// Class k's distribution of the features `joint`: as the set has it for those that it too takes jointly.
Gaussian gaussian_over(const ColumnSet& set, size_t k, std::span<const uint32_t> joint) {
  Gaussian gaussian = diagonal_gaussian(set.schema(), joint, set.statistics.of(k));
  const std::vector<uint32_t>& own = set.dependencies.joint;
  const auto place = [&](size_t i) {
    return static_cast<size_t>(std::find(own.begin(), own.end(), joint[i]) - own.begin());
  };
  for (size_t i = 0; i < joint.size(); ++i) {
    for (size_t j = 0; j < joint.size() && place(i) < own.size(); ++j) {
      const Gaussian& known = set.dependencies.gaussians[k];
      gaussian.mean[i] = known.mean[place(i)];
      if (place(j) < own.size())
        gaussian.covariance[i * joint.size() + j] = known.covariance[place(i) * own.size() + place(j)];
    }
  }
  return gaussian;
}

// A column is coded by class in all classes if any of the classifications does so.
void append_classes(const ColumnSet& set, ColumnSet& all) {
  all.statistics.append(set.statistics.values());
  all.squeezed.classes.append(set.squeezed.classes.values());
  for (size_t column = 0; column < all.roles.size(); ++column) {
    if (all.roles[column] == kBackground) all.roles[column] = set.roles[column];
  }
  Dependencies& dependencies = all.dependencies;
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
