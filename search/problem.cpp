#include "search/problem.h"

#include <algorithm>
#include <numeric>

namespace sortal {

SharedSample share_sample(const Table& whole, Collective& processes) {
  const auto first_row = [&](int rank) { return whole.rows() * rank / processes.size(); };
  std::vector<uint32_t> rows(first_row(processes.rank() + 1) - first_row(processes.rank()));
  std::iota(rows.begin(), rows.end(), first_row(processes.rank()));
  SharedSample shared{&whole, Table(whole.shared_schema()), &processes};
  if (!rows.empty()) shared.own_rows.append(whole.gather(rows));
  return shared;
}

double Problem::penalty(double classes) const {
  const double excess =
      std::max({static_cast<double>(least_classes) - classes, classes - static_cast<double>(most_classes), 0.0});
  return excess * 64 * (background->total.mass(0) + 1) * static_cast<double>(background->columns.size() + 1);
}

void Problem::rescore(Classification& classification, Refit depth) const {
  constexpr double kTablesInARefit[] = {0.5, 3, 15};
  Structure& own = classification.structure;
  if (has_all_classes()) own.refit(*background, classification.statistics, depth);
  meter->add_work(work.tables(classification.classes()) *
                  kTablesInARefit[has_all_classes() ? static_cast<size_t>(depth) : 0]);
  classification.nats = nats(own, costs(classification), classification.entropy, &own.roles);
}

double Problem::nats(const Structure& under, const Costs& costs, double entropy, Roles* roles) const {
  Costs all = outside;
  all.add(costs);
  if (fixed_roles) {
    const CodeLengths codes(*background, under, all);
    double sum = under.gate().nats(all.sizes, message.objective) + codes.description - entropy;
    for (const int32_t role : structure.roles) sum += role == kBackground ? 0 : codes.nats[role];
    if (roles != nullptr) *roles = structure.roles;
    return sum + penalty(all.sizes.classes);
  }
  Scored scored = message_length(*background, under, all, message, entropy);
  if (roles != nullptr) *roles = std::move(scored.roles);
  return scored.length.total() + penalty(all.sizes.classes);
}

Structure Problem::structure_for(const Structure& under, const Statistics& classes) const {
  Classification classification{under, classes};
  rescore(classification);
  return std::move(classification.structure);
}

double Problem::class_count_nats(size_t classes, double mass) const {
  const double all = outside.sizes.classes + static_cast<double>(classes);
  return structure.gate().nats({all, outside.sizes.mass + mass, 0}, message.objective) + penalty(all);
}

size_t Problem::fewest() const {
  return static_cast<size_t>(std::max(static_cast<double>(least_classes) - outside.sizes.classes, 1.0));
}

Problem Problem::with_roles(Roles roles) const {
  Problem problem = *this;
  problem.structure.roles = std::move(roles);
  problem.fixed_roles = true;
  return problem;
}

Problem Problem::with_structure(Structure other) const {
  Problem problem = *this;
  if (!other.same_layout(structure)) problem.outside.codes.clear();
  problem.work = WorkModel(other);
  problem.structure = std::move(other);
  return problem;
}

Statistics shared_out(OneClass parent, size_t ways) {
  Statistics classes(ways, parent.size());
  for (size_t k = 0; k < ways; ++k) classes.add(k, parent, 1 / static_cast<double>(ways));
  return classes;
}

void keep_classes(Classification& classification, std::span<const Label> kept) {
  if (kept.size() == classification.classes() && std::is_sorted(kept.begin(), kept.end())) return;
  std::vector<Label> number(classification.classes());
  for (size_t k = 0; k < kept.size(); ++k) number[kept[k]] = k;
  for (Label& label : classification.labels) label = number[label];
  classification.statistics = classification.statistics.select(kept);
}

}  // namespace sortal
