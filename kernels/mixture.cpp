#include "kernels/mixture.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace sortal {

Structure::Structure(std::shared_ptr<const Schema> schema, std::vector<ComponentPtr> components,
                     std::shared_ptr<const Gate> gate)
    : gate_(std::move(gate)), components_(std::move(components)) {
  const size_t columns = schema->columns().size();
  auto layout = std::make_shared<Layout>();
  layout->first_slots = {schema->slots()};
  layout->first_choices.resize(columns + 1);
  layout->joint_codes.assign(columns, kBackground);
  layout->schema = std::move(schema);
  layout_ = layout;
  std::vector<int32_t> spikes(columns, kBackground);
  for (uint32_t i = 0; i < components_.size(); ++i) {
    const Component& component = *components_[i];
    layout->first_slots.push_back(layout->first_slots.back() + component.slots());
    layout->first_codes.push_back(codes());
    for (uint32_t own = 0; own < component.codes().size(); ++own) {
      const Code& added = component.codes()[own];
      const auto number = static_cast<int32_t>(codes());
      layout->places.push_back({i, own});
      if (added.covers == Code::Covers::kSpike) {
        spikes[added.column] = number;
      } else if (component.joint()) {
        assert(layout->joint_codes[added.column] == kBackground);
        layout->joint_codes[added.column] = number;
      } else {
        layout->choices.push_back(number);
        ++layout->first_choices[added.column + 1];
      }
    }
  }
  std::partial_sum(layout->first_choices.begin(), layout->first_choices.end(), layout->first_choices.begin());
  const auto by_column = [&](int32_t a, int32_t b) { return code(a).column < code(b).column; };
  if (!std::is_sorted(layout->choices.begin(), layout->choices.end(), by_column))
    std::stable_sort(layout->choices.begin(), layout->choices.end(), by_column);
  for (int32_t number = 0; number < static_cast<int32_t>(codes()); ++number)
    layout->spike_codes.push_back(code(number).covers == Code::Covers::kValues ? spikes[code(number).column]
                                                                               : kBackground);
  layout->counting.resize(codes());
  std::iota(layout->counting.begin(), layout->counting.end(), 0);
  roles = layout->joint_codes;
}

std::optional<size_t> Structure::find(std::string_view family) const {
  for (size_t i = 0; i < components_.size(); ++i) {
    if (components_[i]->family() == family) return i;
  }
  return {};
}

bool Structure::has_joint() const {
  return std::any_of(components_.begin(), components_.end(), [](const ComponentPtr& one) { return one->joint(); });
}

bool Structure::needs_guess(const Background& background) const {
  return std::any_of(components_.begin(), components_.end(),
                     [&](const ComponentPtr& one) { return one->needs_guess(background); });
}

CodesInUse Structure::in_use() const {
  CodesInUse used(components_.size());
  for (const int32_t role : roles) {
    if (role == kBackground) continue;
    if (spike_code(role) != kBackground)
      used[place(spike_code(role)).component].push_back(place(spike_code(role)).code);
    used[place(role).component].push_back(place(role).code);
  }
  for (std::vector<uint32_t>& own : used) {
    if (!std::is_sorted(own.begin(), own.end())) std::sort(own.begin(), own.end());
  }
  return used;
}

Structure Structure::with_roles(Roles other) const {
  Structure changed = *this;
  changed.roles = std::move(other);
  return changed;
}

Structure Structure::with_parameters(std::vector<ComponentPtr> components) const {
  assert(components.size() == components_.size());
  Structure changed = *this;
  changed.components_ = std::move(components);
  return changed;
}

Structure Structure::rebuilt(std::vector<ComponentPtr> components) const {
  Structure changed(layout_->schema, std::move(components), gate_);
  for (size_t column = 0; column < roles.size(); ++column) {
    if (roles[column] == kBackground || changed.roles[column] != kBackground) continue;
    const Code& before = code(roles[column]);
    const auto likeness = [&](int32_t number) {
      const Code& now = changed.code(number);
      return 2 * (std::string_view(now.name) == before.name) + (now.real == before.real);
    };
    const std::span<const int32_t> open = changed.choices(column);
    changed.roles[column] =
        *std::max_element(open.begin(), open.end(), [&](int32_t a, int32_t b) { return likeness(a) < likeness(b); });
  }
  return changed;
}

Structure Structure::with(ComponentPtr component) const {
  std::vector<ComponentPtr> kept = components_;
  const std::optional<size_t> same = find(component->family());
  for (const Code& added : component->codes()) {
    if (component->joint() && joint_code(added.column) != kBackground)
      kept[place(joint_code(added.column)).component] = nullptr;
  }
  (same ? kept[*same] : kept.emplace_back()) = std::move(component);
  std::erase(kept, nullptr);
  return rebuilt(std::move(kept));
}

Structure Structure::without(std::string_view family) const {
  std::vector<ComponentPtr> kept = components_;
  return std::erase_if(kept, [&](const ComponentPtr& one) { return one->family() == family; }) == 0
             ? *this
             : rebuilt(std::move(kept));
}

Structure Structure::plain() const {
  std::vector<ComponentPtr> kept = components_;
  return std::erase_if(kept, [](const ComponentPtr& one) { return one->slots() > 0; }) == 0 ? *this
                                                                                            : rebuilt(std::move(kept));
}

void Structure::refit(const Background& background, const Statistics& statistics, Refit depth) {
  for (size_t i = 0; i < components_.size(); ++i) {
    ComponentPtr fitted = components_[i]->refit(background, classes(i, statistics), depth);
    assert(!fitted ||
           (fitted->slots() == components_[i]->slots() && fitted->codes().size() == components_[i]->codes().size()));
    if (fitted) components_[i] = std::move(fitted);
  }
}

Structure Structure::for_rows(const Shards& rows) const {
  Structure moved = *this;
  for (ComponentPtr& component : moved.components_) {
    if (ComponentPtr other = component->for_rows(rows)) component = std::move(other);
  }
  return moved;
}

Statistics Structure::widen(const Statistics& statistics) const {
  Statistics wide(statistics.classes(), slots());
  for (size_t k = 0; k < wide.classes(); ++k)
    wide.add(k, {statistics.of(k).first(schema().slots()), statistics.of(k).items});
  return wide;
}

Statistics Structure::carry(const Structure& from, const Statistics& statistics) const {
  if (same_layout(from)) return statistics;
  Statistics guess = widen(statistics);
  for (size_t i = 0; i < components_.size(); ++i) {
    const size_t before =
        std::find(from.components_.begin(), from.components_.end(), components_[i]) - from.components_.begin();
    for (size_t k = 0; k < guess.classes(); ++k) {
      const std::span<double> own = own_sums(i, guess.of(k));
      if (before == from.components_.size()) {
        components_[i]->start_sums(k, own.data());
      } else {
        std::copy_n(from.sums(before, statistics.of(k)).own, own.size(), own.begin());
      }
    }
  }
  return guess;
}

ClassTables Structure::tables(const Statistics& statistics, Scoring scoring, const Workers& workers) const {
  assert(statistics.slots() == slots());
  ClassTables tables(statistics.classes(), scoring);
  tables.workers = workers;
  std::fill(tables.base.begin(), tables.base.end(), ClassTables::kNever);
  const bool left_out = scoring.estimate == Estimate::kLeaveOneOut;
  tables.own_base.resize(left_out ? tables.classes : 0);
  gate_->compile(statistics, tables);

  const CodesInUse used = in_use();
  double look_ups = 0;
  for (size_t i = 0; i < used.size(); ++i) {
    for (const uint32_t own : used[i]) look_ups += components_[i]->codes()[own].categorical != Column::kNone ? 1 : 0;
  }
  if (look_ups > 0) {
    // The finest power of two at which no row's sum can overflow 31 bits.
    tables.unit = std::ldexp(1.0, std::ilogb(-ClassTables::kLowestEntry * look_ups) - 30);
    tables.entries.resize(schema().slots() * tables.lanes);
    tables.own_entries.resize(left_out ? tables.entries.size() : 0);
  }
  for (size_t i = 0; i < used.size(); ++i) {
    if (!used[i].empty()) components_[i]->compile(classes(i, statistics), used[i], tables);
  }
  return tables;
}

Summing Structure::summing(const Statistics& guess, const Rounding& rounding) const {
  Summing summing(rounding);
  summing.own_slots = slots() - schema().slots();
  for (size_t i = 0; i < components_.size(); ++i) {
    if (components_[i]->slots() == 0) continue;
    assert(guess.slots() == slots());
    summing.own.push_back(
        {layout_->first_slots[i] - schema().slots(), components_[i]->summer(classes(i, guess), rounding)});
  }
  return summing;
}

double Structure::parameters() const {
  const CodesInUse used = in_use();
  double count = 0;
  for (size_t i = 0; i < used.size(); ++i) count += used[i].empty() ? 0 : components_[i]->parameters(used[i]);
  return count;
}

}  // namespace sortal
