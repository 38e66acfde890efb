#include "kernels/components/sparse/item_component.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/base/errors.h"
#include "kernels/components/sparse/bags.h"
#include "kernels/components/sparse/sites.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

// The ladder of strengths goes by factors of 2. A learnt prior costs the choice of its rung and of its lean.
constexpr double kWeakestItemPrior = 0x1p-20;
constexpr double kStrongestItemPrior = 0x1p20;
constexpr double kItemPriorNats = 4.9;

ComponentPtr load_items(const Schema& schema, const Record& record) {
  recorded(record, "learnt", 1);
  recorded(record, "lean", 1);
  const ItemPrior prior{recorded_numbers(record, "learnt", 2)[0] == 1,
                        recorded_numbers(record, "lean", ItemPrior::kLeans)[0], recorded(record, "strength", 1)[0]};
  if (schema.sparse() == nullptr || prior.strength < kWeakestItemPrior || prior.strength > kStrongestItemPrior)
    throw InputError("the prior of its matrix is not valid");
  return item_component(schema)->with_prior(prior);
}

ComponentPtr first_items(const Shards& rows, const Choices& choices) {
  if (rows.schema().sparse() == nullptr || choices.paper_prior) return nullptr;
  return item_component(rows.schema())->with_prior({.learnt = true});
}

}  // namespace

ItemComponent::ItemComponent(const Schema& schema, const char* code_name) : Component(schema) {
  codes_.push_back({schema.sparse_column(), code_name});
}

void ItemComponent::add_coordinate(uint32_t item, double value, float* point) {
  const uint64_t bits = Random::scramble(item + 1);
  point[bits % kCoordinates] += static_cast<float>(bits >> 63 == 0 ? value : -value);
}

void ItemComponent::price_levels(std::vector<double> counts) {
  while (counts.size() > 1 && counts.back() == 0) counts.pop_back();
  level_nats_ = code_nats(counts) + std::log(UINT8_MAX);
}

double ItemComponent::prior_nats() const {
  return (prior_.lean > 0 ? level_nats_ : 0) + (prior_.learnt ? kItemPriorNats : 0);
}

Record ItemComponent::save() const {
  return {{"learnt", {prior_.learnt ? 1.0 : 0.0}},
          {"lean", {static_cast<double>(prior_.lean)}},
          {"strength", {prior_.strength}}};
}

void ItemComponent::add_costs(ClassSums sums, CodeList /*codes*/, double* costs) const { costs[0] += class_nats(sums); }

double ItemComponent::close(const Background& background, double /*classes*/, std::span<double> costs) const {
  costs[0] += background.row_total_nats;
  return prior_nats();
}

ComponentPtr ItemComponent::refit(const Background& /*background*/, const Classes& classes, Refit depth) const {
  if (depth == Refit::kStep || !prior_.learnt) return nullptr;
  struct Rung {
    std::shared_ptr<const ItemComponent> component;
    double nats = INFINITY;
  };
  const auto rung_at = [&](size_t lean, double strength) {
    if (strength < kWeakestItemPrior || strength > kStrongestItemPrior) return Rung();
    Rung rung{with_prior({true, lean, strength})};
    rung.nats = rung.component->prior_nats();
    for (size_t k = 0; k < classes.size(); ++k) rung.nats += rung.component->class_nats(classes[k]);
    return rung;
  };
  const double start = std::clamp(prior_.strength, kWeakestItemPrior, kStrongestItemPrior);
  Rung best;
  for (size_t lean = 0; lean < ItemPrior::kLeans; ++lean) {
    if (depth != Refit::kThorough && lean != prior_.lean) continue;
    Rung here = rung_at(lean, start);
    for (const double step : {0.5, 2.0}) {
      for (Rung next; (next = rung_at(lean, here.component->prior_.strength * step)).nats < here.nats;) here = next;
      if (here.component->prior_.strength != start) break;
    }
    if (!best.component || here.nats < best.nats) best = here;
  }
  return best.component;
}

Marginal ItemComponent::marginal(uint32_t /*code*/, ClassSums /*sums*/) const { return {{1.0}}; }

std::shared_ptr<const ItemComponent> item_component(const Schema& schema) {
  return schema.sparse()->kind == SparseLayout::Kind::kCounts ? bags(schema) : sites(schema);
}

const ItemComponent& item_component_of(const Structure& structure) {
  return dynamic_cast<const ItemComponent&>(*structure.components()[structure.find(kItems).value()]);
}

Family items_family() { return {.name = kItems, .load = load_items, .first = first_items}; }

}  // namespace sortal
