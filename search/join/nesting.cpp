#include "search/join/nesting.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "kernels/components/sparse/sites.h"
#include "search/moves/agglomeration.h"

namespace sortal {
namespace {

// Parts in groups, which only grow.
class PartGroups {
 public:
  explicit PartGroups(const Statistics& parts) : parts_(parts), group_of_(all_classes(parts.classes())) {}

  void join(Label kept, Label gone) { std::ranges::replace(group_of_, gone, kept); }
  // Numbers the groups by mass, with none left out, and returns their sums.
  Statistics renumber() {
    Statistics sums(parts_.classes(), parts_.slots());
    for (size_t part = 0; part < group_of_.size(); ++part) sums.add(group_of_[part], parts_.of(part));
    std::vector<Label> order = sums.by_mass();
    std::erase_if(order, [&](Label group) { return std::ranges::find(group_of_, group) == group_of_.end(); });
    const std::vector<Label> places = places_in(order);
    for (Label& group : group_of_) group = places[group];
    return sums.select(order);
  }
  const std::vector<Label>& group_of() const { return group_of_; }

 private:
  const Statistics& parts_;
  std::vector<Label> group_of_;
};

double cosine_from(std::span<const float> centre, std::span<const float> a, std::span<const float> b) {
  double product = 0;
  double squares[2] = {};
  for (size_t i = 0; i < centre.size(); ++i) {
    product += (a[i] - centre[i]) * (b[i] - centre[i]);
    squares[0] += (a[i] - centre[i]) * (a[i] - centre[i]);
    squares[1] += (b[i] - centre[i]) * (b[i] - centre[i]);
  }
  return product / std::sqrt(squares[0] * squares[1]);
}

// The length of an alignment under the paper's prior, with each site by class only if that is shorter.
class PaperLength {
 public:
  PaperLength(const Background& background, const Gate& gate)
      : layout_(*background.schema->sparse()), gate_(gate), shared_(layout_.patterns()), by_class_(shared_) {
    add_sites(background.total.of(0), 1, shared_);
  }

  void add(OneClass sums, double sign) {
    add_sites(sums, sign, by_class_);
    sizes_ = {sizes_.classes + sign, sizes_.mass + sign * sums[0], sizes_.log_gammas + sign * size_nats(sums[0])};
  }
  double nats() const {
    double sum = gate_.nats(sizes_, Objective::kMixture);
    for (size_t pattern = 0; pattern < shared_.size(); ++pattern) sum += std::min(shared_[pattern], by_class_[pattern]);
    return sum;
  }

 private:
  void add_sites(OneClass sums, double sign, std::span<double> nats) const {
    add_paper_site_nats(layout_, {sums.data(), nullptr, sums.listed_items()}, sign, nats);
  }

  const SparseLayout& layout_;
  const Gate& gate_;
  std::vector<double> shared_;
  std::vector<double> by_class_;
  Sizes sizes_;
};

// Sites are inherited together, so a learnt prior pays for a part for every family of a few sequences. Lineages are
// what the paper's prior keeps apart, which is nearly that of BAPS: merging stops where its message is shortest. That
// prior would also pool small lineages, so only relatives are joined, which differ from the table in the same
// direction.
void join_lineages(const Shards& rows, const SearchResult& found, PartGroups& groups) {
  constexpr size_t kPartnersOfALineage = 3;
  constexpr double kLeastCosineOfRelatives = 0.25;
  const Structure paper = basic_structure(found.structure.shared_schema());
  Agglomeration open(paper, found.statistics, MergeMeasure::kData, kPartnersOfALineage, rows.workers(), nullptr);
  PaperLength length(rows.background(), paper.gate());
  for (size_t k = 0; k < open.classes(); ++k) length.add(open.of(k), 1);
  const auto point_of = [&](OneClass sums) {
    std::vector<float> point;
    item_component_of(paper).locate({sums.data(), nullptr, sums.listed_items()}, {}, point);
    return point;
  };
  const std::vector<float> centre = point_of(rows.background().total.of(0));
  std::vector<uint8_t> of_relatives(open.classes(), 1);
  std::vector<Merge> waiting;
  for (double shortest = length.nats(); open.classes() > 2;) {
    const Merge merge = open.cheapest();
    const double cosine = cosine_from(centre, point_of(open.of(merge.a)), point_of(open.of(merge.b)));
    of_relatives[merge.a] &= of_relatives[merge.b] & (cosine > kLeastCosineOfRelatives ? 1 : 0);
    if (of_relatives[merge.a] != 0) waiting.push_back(merge);
    length.add(open.of(merge.a), -1);
    length.add(open.of(merge.b), -1);
    open.join(merge);
    length.add(open.of(merge.a), 1);
    if (length.nats() >= shortest) continue;
    shortest = length.nats();
    for (const Merge& made : std::exchange(waiting, {})) groups.join(made.a, made.b);
  }
}

// The items of which a class has most beyond what chance would give it, as a vector of length 1.
std::vector<ItemSum> telling_items(std::span<const ItemSum> own, std::span<const double> shares) {
  constexpr size_t kMostItems = 32;
  constexpr double kDeviationsOfChance = 2;
  double total = 0;
  for (const ItemSum one : own) total += one.sum;
  std::vector<ItemSum> excess;
  for (const auto [item, sum] : own) {
    const double expected = total * shares[item];
    const double beyond = sum - expected - kDeviationsOfChance * std::sqrt(expected);
    if (beyond > 0) excess.push_back({item, beyond});
  }
  const auto end = excess.begin() + static_cast<ptrdiff_t>(std::min(kMostItems, excess.size()));
  std::ranges::nth_element(excess, end, {}, [](ItemSum one) { return std::pair(-one.sum, one.item); });
  excess.erase(end, excess.end());
  std::ranges::sort(excess, {}, &ItemSum::item);
  double squares = 0;
  for (const ItemSum one : excess) squares += one.sum * one.sum;
  for (ItemSum& one : excess) one.sum /= std::sqrt(squares);
  return excess;
}

double cosine_of(std::span<const ItemSum> a, std::span<const ItemSum> b) {
  double sum = 0;
  for (const ItemSum one : a) {
    const auto found = std::ranges::lower_bound(b, one.item, {}, &ItemSum::item);
    if (found != b.end() && found->item == one.item) sum += one.sum * found->sum;
  }
  return sum;
}

// Words come in bursts, so a topic pays for a part for each of its stories. Parts are one class if mostly the same
// items mark them out from the table.
void join_topics(const Shards& rows, const SearchResult& found, PartGroups& groups) {
  constexpr double kLeastCosine = 0.6;
  const SparseLayout& layout = *rows.schema().sparse();
  std::vector<double> shares(layout.items());
  double total = 0;
  for (const ItemSum one : rows.background().total.of(0).listed_items()) total += shares[one.item] = one.sum;
  for (double& share : shares) share /= total;

  Statistics sums = found.statistics;
  std::vector<std::vector<ItemSum>> telling;
  std::unordered_map<uint32_t, std::vector<std::pair<Label, double>>> parts_with;
  std::vector<std::tuple<double, Label, Label>> pairs;
  for (size_t k = 0; k < sums.classes(); ++k) {
    std::vector<double> cosines(k);
    for (const auto [item, weight] : telling.emplace_back(telling_items(sums.of(k).listed_items(), shares))) {
      for (const auto& [other, theirs] : parts_with[item]) cosines[other] += weight * theirs;
      parts_with[item].emplace_back(k, weight);
    }
    for (size_t other = 0; other < k; ++other) {
      if (cosines[other] > kLeastCosine) pairs.emplace_back(-cosines[other], other, k);
    }
  }
  std::ranges::sort(pairs);
  for (const auto& [cosine, first, second] : pairs) {
    const Label a = groups.group_of()[first];
    const Label b = groups.group_of()[second];
    if (a == b || cosine_of(telling[a], telling[b]) <= kLeastCosine) continue;
    groups.join(a, b);
    sums.add(a, sums.of(b));
    telling[a] = telling_items(sums.of(a).listed_items(), shares);
  }
}

void join_small_groups(const Structure& structure, double least_share, PartGroups& groups) {
  Statistics sums = groups.renumber();
  const double least = least_share * sums.total_mass();
  MergeCosts costs(structure, sums);
  for (std::vector<Label> open = all_classes(sums.classes()); open.size() > 1;) {
    const Label smallest = *std::ranges::min_element(open, {}, [&](Label k) { return sums.mass(k); });
    if (sums.mass(smallest) >= least) return;
    const Label nearest = nearest_among(costs, open, smallest, 1)[0];
    sums.add(nearest, sums.of(smallest));
    costs.refresh(nearest);
    groups.join(nearest, smallest);
    std::erase(open, smallest);
  }
}

// The groups that are left at each of these falling numbers, on the tree of their merges.
std::vector<PartGroups> cut_tree(const Structure& structure, PartGroups groups, std::span<const size_t> counts,
                                 const Workers& workers) {
  Statistics sums = groups.renumber();
  const size_t partners = partners_in_a_tree(sums.classes());
  Agglomeration open(structure, std::move(sums), MergeMeasure::kData, partners, workers, nullptr);
  std::vector<PartGroups> cuts;
  for (const size_t count : counts) {
    while (open.classes() > count) {
      const Merge merge = open.cheapest();
      open.join(merge);
      groups.join(merge.a, merge.b);
    }
    cuts.emplace_back(groups).renumber();
  }
  return cuts;
}

}  // namespace

void nest_parts(const Shards& rows, const SearchOptions& options, SearchResult& found) {
  const size_t parts = found.statistics.classes();
  found.levels.assign(options.levels, std::vector<Label>(parts));
  if (parts == 1) return;
  PartGroups joined(found.statistics);
  const bool of_sites = rows.schema().sparse()->kind == SparseLayout::Kind::kSites;
  if (options.joins()) of_sites ? join_lineages(rows, found, joined) : join_topics(rows, found, joined);
  if (options.least_share > 0) join_small_groups(found.structure, options.least_share, joined);
  const bool too_many = joined.renumber().classes() > options.max_classes;
  const PartGroups classes =
      too_many ? cut_tree(found.structure, joined, {&options.max_classes, 1}, rows.workers())[0] : joined;
  const size_t count = size_t{1} + std::ranges::max(classes.group_of());
  if (count < parts) found.class_of = classes.group_of();
  if (options.levels == 0) return;

  // The numbers of groups fall by one ratio: to a single group, or for lineages by about a step of BAPS's levels.
  constexpr double kRatioOfLineages = 0.6;
  const double ratio = of_sites ? kRatioOfLineages : std::pow(count, -1 / (options.levels + 1.0));
  std::vector<size_t> counts;
  for (size_t step = 1; step <= options.levels; ++step)
    counts.push_back(std::max<size_t>(std::lround(static_cast<double>(count) * std::pow(ratio, step)), 2));
  const std::vector<PartGroups> cuts = cut_tree(found.structure, classes, counts, rows.workers());
  for (size_t i = 0; i < cuts.size(); ++i) found.levels[options.levels - 1 - i] = cuts[i].group_of();
}

}  // namespace sortal
