#include "search/problem.h"

#include <algorithm>

namespace sortal {

double Problem::penalty(double classes) const {
  const double excess =
      std::max({static_cast<double>(least_classes) - classes, classes - static_cast<double>(most_classes), 0.0});
  return excess * 64 * (background->total.mass(0) + 1) * static_cast<double>(background->columns.size() + 1);
}

void Problem::rescore(Classification& classification) const {
  meter->add_work(work.tables(classification.classes()) / 2);
  classification.nats = nats(costs(classification.statistics), classification.entropy, &classification.roles);
}

double Problem::nats(const Costs& costs, double entropy, Roles* roles) const {
  Costs all = outside;
  all.add(costs);
  if (fixed_roles) {
    double sum = partition_nats(all.classes, all.mass, all.sizes, message.objective) - entropy;
    for (const uint32_t term : terms_in_use(schema(), *fixed_roles)) sum += all.terms[term];
    if (roles != nullptr) *roles = *fixed_roles;
    return sum + penalty(all.classes);
  }
  Scored scored = message_length(*background, all, message, entropy);
  if (roles != nullptr) *roles = std::move(scored.roles);
  return scored.length.total() + penalty(all.classes);
}

Roles Problem::roles_for(const Statistics& classes) const {
  Roles roles;
  nats(costs(classes), 0, &roles);
  return roles;
}

double Problem::class_count_nats(size_t classes, double mass) const {
  const double all = outside.classes + static_cast<double>(classes);
  return partition_nats(all, outside.mass + mass, 0, message.objective) + penalty(all);
}

size_t Problem::fewest() const {
  return static_cast<size_t>(std::max(static_cast<double>(least_classes) - outside.classes, 1.0));
}

Problem Problem::with_roles(Roles roles) const {
  Problem problem = *this;
  problem.fixed_roles = std::move(roles);
  return problem;
}

Problem Problem::serial() const {
  Problem problem = *this;
  problem.workers = {};
  problem.most_work = std::numeric_limits<double>::infinity();
  return problem;
}

void keep_classes(Classification& classification, std::span<const Label> kept) {
  if (kept.size() == classification.classes() && std::is_sorted(kept.begin(), kept.end())) return;
  std::vector<Label> number(classification.classes());
  for (size_t k = 0; k < kept.size(); ++k) number[kept[k]] = k;
  for (Label& label : classification.labels) label = number[label];
  classification.statistics = classification.statistics.select(kept);
}

}  // namespace sortal
