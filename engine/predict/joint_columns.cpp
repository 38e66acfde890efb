#include "engine/predict/joint_columns.h"

#include <algorithm>

namespace sortal {

JointColumns::JointColumns(const Model& model) : model_(&model) {
  for (const ColumnSet& set : model.mixtures()) {
    for (size_t k = 0; k < set.statistics.classes(); ++k) places_.emplace_back(conditionals_.size(), k);
    auto& own = conditionals_.emplace_back();
    for (const ComponentPtr& component : set.structure.components())
      own.push_back(component->conditionals(set.structure.classes(own.size(), set.statistics)));
    empty_ = empty_ && !set.structure.has_joint();
  }
}

bool JointColumns::is_joint(size_t column) const { return !empty_ && are_joint(column, column); }

bool JointColumns::are_joint(size_t first, size_t second) const {
  for (size_t mixture = 0; mixture < model_->mixtures().size(); ++mixture) {
    const Structure& structure = model_->mixtures()[mixture].structure;
    if (structure.joint_code(first) == kBackground || structure.joint_code(second) == kBackground) continue;
    const Structure::Place a = structure.place(structure.joint_code(first));
    const Structure::Place b = structure.place(structure.joint_code(second));
    if (a.component == b.component && conditionals_[mixture][a.component]->links(a.code, b.code)) return true;
  }
  return false;
}

void JointColumns::condition(size_t column, size_t part, const Block& block, size_t row,
                             ColumnDistribution& distribution) const {
  const auto [mixture, k] = places_[part];
  const Structure& structure = model_->mixtures()[mixture].structure;
  if (structure.joint_code(column) == kBackground) return;
  const auto [component, code] = structure.place(structure.joint_code(column));
  distribution.set_part(part, conditionals_[mixture][component]->given(code, k, block, row));
}

void JointColumns::draw(size_t part, Random& random, std::span<double> values) const {
  for (const std::unique_ptr<const Conditionals>& component : conditionals_[places_[part].first]) {
    if (component) component->draw(places_[part].second, random, values);
  }
}

}  // namespace sortal
