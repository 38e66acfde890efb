#include "engine/analysis/grouping.h"

#include <algorithm>

namespace sortal {
namespace {

size_t group_count(std::span<const Label> groups) {
  return size_t{1} + *std::max_element(groups.begin(), groups.end());
}

void group_sums(ColumnSet& set, std::span<const Label> groups) {
  set.statistics = group_statistics(set.statistics, groups);
  if (!set.squeezed.empty()) set.squeezed.classes = group_statistics(set.squeezed.classes, groups);
}

}  // namespace

std::vector<Label> groups_by_mass(const Statistics& classes, std::span<const Label> groups) {
  const std::vector<Label> order = group_statistics(classes, groups).by_mass();
  std::vector<Label> ranks(order.size());
  for (size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  std::vector<Label> numbered(groups.size());
  for (size_t k = 0; k < groups.size(); ++k) numbered[k] = ranks[groups[k]];
  return numbered;
}

std::vector<std::vector<Label>> group_members(std::span<const Label> groups) {
  std::vector<std::vector<Label>> members(group_count(groups));
  for (size_t k = 0; k < groups.size(); ++k) members[groups[k]].push_back(k);
  return members;
}

Model group_classes(const Model& model, std::span<const Label> groups) {
  Model joined = model;
  std::vector<Label> class_of(model.part_count());
  for (size_t part = 0; part < class_of.size(); ++part) class_of[part] = groups[model.class_of(part)];
  joined.set_parts({model.mixtures().begin(), model.mixtures().end()}, std::move(class_of));
  if (joined.described) group_sums(*joined.described, groups);
  joined.class_names.clear();
  if (!model.tutored()) return joined;
  joined.class_names.resize(joined.classes());
  for (size_t k = 0; k < groups.size(); ++k) {
    std::string& name = joined.class_names[groups[k]];
    name += (name.empty() ? "" : " + ") + model.class_name(k);
  }
  return joined;
}

}  // namespace sortal
