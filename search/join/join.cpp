#include "search/join/join.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "search/class_forms.h"
#include "search/join/points.h"
#include "search/tuning.h"

namespace sortal {

Joining::Joining(std::vector<Region> parts) : regions_(std::move(parts)), open_(regions_.size()) {
  std::iota(open_.begin(), open_.end(), 0);
  region_of_ = open_;
  for (const Region& region : regions_) {
    links_ += region.links;
    mass_ += region.mass;
  }
}

void Joining::join(Label a, Label b) {
  Region& kept = regions_[a];
  const Region gone = std::exchange(regions_[b], {});
  kept.mass += gone.mass;
  kept.links += gone.links;
  kept.links_between_parts += gone.links_between_parts;
  kept.least_room = std::min(kept.least_room, gone.least_room);
  for (size_t d = 0; d < kept.centre.size(); ++d)
    kept.centre[d] = std::lerp(kept.centre[d], gone.centre[d], gone.mass / kept.mass);
  for (const auto& [other, border] : gone.borders) {
    regions_[other].borders.erase(b);
    if (other == a) {
      kept.links_between_parts += 2 * border.links();
      continue;
    }
    Border& both = kept.borders[other];
    both.add(border);
    regions_[other].borders[a] = {both.links_in, both.links_out, both.weighted_height, both.weighted_room};
  }
  std::erase(open_, b);
  std::replace(region_of_.begin(), region_of_.end(), b, a);
}

template <class Allowed>
std::optional<Joining::Pair> Joining::join_best(const Allowed& allowed) {
  std::optional<Pair> best;
  for (const Label a : open_) {
    for (const auto& [b, border] : regions_[a].borders) {
      const double around = std::min(links_, tuning::kPairsAround * (regions_[a].links + regions_[b].links));
      const double chance = regions_[a].links * regions_[b].links / around;
      const Pair pair{a, b, border, border.links() / chance * (border.height() + tuning::kLeastHeight),
                      std::min(regions_[a].mass, regions_[b].mass)};
      if (a < b && (!best || pair.strength > best->strength) && allowed(pair)) best = pair;
    }
  }
  if (best) join(best->a, best->b);
  return best;
}

void Joining::join_nearest(Label region) {
  if (join_best([&](const Pair& pair) { return pair.a == region || pair.b == region; })) return;
  const auto distance = [&](Label other) {
    const std::vector<double>& centre = regions_[region].centre;
    if (other == region) return std::numeric_limits<double>::infinity();
    return std::inner_product(centre.begin(), centre.end(), regions_[other].centre.begin(), 0.0, std::plus(),
                              [](double x, double y) { return (x - y) * (x - y); });
  };
  join(*std::ranges::min_element(open_, {}, distance), region);
}

Label Joining::smallest() const {
  return *std::ranges::min_element(open_, {}, [&](Label region) { return regions_[region].mass; });
}

void Joining::join_indistinct() {
  while (join_best([](const Pair& pair) {
    return pair.strength > tuning::kStrongBorder && pair.border.height() > tuning::kNoValley;
  })) {
  }
}

void Joining::join_close() {
  for (bool joined = true; joined;) {
    double usual = 0;  // The mass of a row's region.
    for (const Label region : open_) usual += std::pow(regions_[region].mass, 2) / mass_;
    const auto is_fragment = [&](Label region) { return regions_[region].mass < tuning::kFragment * usual; };
    const size_t wholes = groups() - std::ranges::count_if(open_, is_fragment);
    joined = join_best([&](const Pair& pair) {
               if (!pair.border.mutual()) return false;
               if (is_fragment(pair.a) || is_fragment(pair.b)) return pair.strength > tuning::kWeakBorder;
               return pair.strength > tuning::kStrongBorder && wholes > 2;
             }).has_value();
  }
}

bool Joining::is_continuum(Label whole, std::span<const Pair> joints, double doubt) const {
  const Region& all = regions_[whole];
  Border within;
  double mass = 0;
  double height_by_mass = 0;  // A valley between two halves counts for more than one beside a fringe.
  for (const Pair& joint : joints) {
    within.add(joint.border);
    mass += joint.lesser_mass;
    height_by_mass += joint.lesser_mass * joint.border.height();
  }
  double outward = 0;
  for (const auto& [other, border] : all.borders) outward += border.links();
  const auto count = static_cast<double>(joints.size());
  if (2 * outward > within.links() / count) return false;
  const size_t parts = std::ranges::count(region_of_, whole);
  if (height_by_mass / mass > tuning::kFlat + tuning::kFlatForFewParts / static_cast<double>(parts - 1)) return true;
  const double thickness = std::max(all.links_between_parts / all.links - tuning::kThinShare, 0.0);
  return parts >= tuning::kFewestInAChain && within.height() > tuning::kFlatChain + doubt +
                                                                   tuning::kFlatForFewJoints / count +
                                                                   tuning::kFlatForThickness * thickness;
}

void Joining::join_continua(double doubt) {
  Joining trial = *this;
  std::vector<Pair> steps;
  while (const std::optional<Pair> step = trial.join_best([&](const Pair& pair) {
    // A wide part may run under two peaks with no valley towards either. The rows' room shows the one between them.
    const double at_lower_peak = std::max(trial.regions_[pair.a].least_room, trial.regions_[pair.b].least_room);
    return pair.border.mutual() && pair.border.links() > tuning::kNeighbours / 2.0 &&
           pair.border.height() > tuning::kDeepValley &&
           pair.border.room() < at_lower_peak + tuning::kMostRoomOnABorder;
  })) {
    steps.push_back(*step);
  }
  for (const Label whole : trial.open_) {
    std::vector<Pair> own;
    std::ranges::copy_if(steps, std::back_inserter(own),
                         [&](const Pair& step) { return trial.region_of_[step.a] == whole; });
    if (own.empty() || !trial.is_continuum(whole, own, doubt)) continue;
    for (const Pair& step : own) join(step.a, step.b);
  }
}

void Joining::join_smaller_than(double share) {
  while (groups() > 1 && regions_[smallest()].mass < share * mass_) join_nearest(smallest());
}

void Joining::join_down_to(size_t groups) {
  while (open_.size() > groups) {
    if (!join_best([](const Pair& /*pair*/) { return true; })) join_nearest(smallest());
  }
}

bool Joining::is_blurred() const {
  double across = 0;
  double by_chance = 1;
  for (const Label region : open_) {
    for (const auto& [other, border] : regions_[region].borders) across += border.links();
    by_chance -= std::pow(regions_[region].links / links_, 2);
  }
  return across > links_ * std::clamp(tuning::kBlurredOfChance * by_chance, 0.25, 0.5);
}

std::vector<Label> Joining::group_of() const {
  std::vector<Label> order = open_;
  std::ranges::stable_sort(order, std::greater(), [&](Label region) { return regions_[region].mass; });
  const std::vector<Label> place = places_in(order);
  std::vector<Label> groups = region_of_;
  for (Label& group : groups) group = place[group];
  return groups;
}

void join_parts(const Shards& rows, const SearchOptions& options, Stability stability, SearchResult& found) {
  const size_t parts = found.statistics.classes();
  // Parts that differ in how their columns are linked may lie in one place, with no valley to show it.
  const bool linked =
      std::ranges::any_of(found.structure.components(), [](const ComponentPtr& one) { return has_class_forms(*one); });
  const bool natural = options.joins() && stability != Stability::kSameOnMoreRows && !linked;
  found.levels.assign(options.levels, std::vector<Label>(parts));
  if (parts == 1 || (!natural && options.least_share == 0 && options.levels == 0 && parts <= options.max_classes))
    return;

  const bool stable = stability == Stability::kSameOnFewerRows && options.least_share == 0;
  const bool may_be_chains =
      parts > tuning::kFewestInAChain && Points::dimensions_for(found.structure) <= tuning::kMostDimensionsOfAChain;
  const uint64_t most_rows = std::max(stable && !may_be_chains ? tuning::kJoiningRowsIfStable : tuning::kJoiningRows,
                                      tuning::kJoiningRowsForAPart * parts);
  Joining joining(survey_parts(rows, found.structure, found.statistics, most_rows, options.seed));
  if (natural && stability == Stability::kSameOnFewerRows) {
    joining.join_indistinct();
    if (may_be_chains) joining.join_continua(parts > tuning::kFewClasses ? 0 : tuning::kFlatIfStable);
  }
  if (natural && stability == Stability::kUnknown) {
    Joining trial = joining;
    trial.join_close();
    trial.join_continua(0);
    if (!trial.is_blurred()) joining = std::move(trial);
  }
  joining.join_smaller_than(options.least_share);
  joining.join_down_to(options.max_classes);
  const size_t classes = joining.groups();
  if (classes < parts) found.class_of = joining.group_of();
  // The numbers of groups fall by one ratio from the classes to a single group.
  for (size_t level = options.levels; level > 0; --level) {
    joining.join_down_to(std::max<size_t>(std::lround(std::pow(classes, level / (options.levels + 1.0))), 2));
    found.levels[level - 1] = joining.group_of();
  }
}

}  // namespace sortal
