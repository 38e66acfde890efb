#include "search/moves/merge.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/merge_costs.h"

namespace sortal {

namespace {

constexpr size_t kPartners = 5;        // Exact costs are worked out for this many of a class's nearest.
constexpr size_t kStepsPastBest = 16;  // Roles may change, and make a later merge pay for earlier ones.
// Classes are distinct when joining them costs the data this many times what it saves in assignments.
constexpr double kDistinct = 2.5;

std::vector<Label> nearest(const MergeCosts& costs, std::span<const Label> among, Label k, size_t count) {
  const std::vector<float> distances = costs.distances(k, among);
  std::vector<std::pair<float, Label>> best;
  best.reserve(count + 1);
  float bar = std::numeric_limits<float>::infinity();
  for (size_t i = 0; i < among.size() && count > 0; ++i) {
    if (distances[i] >= bar || among[i] == k) continue;
    const std::pair other(distances[i], among[i]);
    best.insert(std::upper_bound(best.begin(), best.end(), other), other);
    if (best.size() > count) best.pop_back();
    if (best.size() == count) bar = best.back().first;
  }
  std::vector<Label> found(best.size());
  for (size_t i = 0; i < best.size(); ++i) found[i] = best[i].second;
  return found;
}

double search_work(const MergeCosts& costs, size_t classes, size_t partners) {
  const auto size = static_cast<double>(costs.size());
  return static_cast<double>(classes) * (5 + 0.08 * size) + static_cast<double>(partners) * (60 + 1.2 * size);
}

std::vector<Label> all_classes(size_t classes) {
  std::vector<Label> numbers(classes);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

struct Merge : ClassPair {
  double data = 0;     // What it adds to the data,
  double sizes = 0;    // what it saves in assignments,
  double entropy = 0;  // and an estimate of the entropy that it loses.
};

Merge judge(const MergeCosts& costs, const Statistics& statistics, Label a, Label b, bool whole) {
  Merge merge{{a, b}, costs.extra_nats(a, b)};
  merge.sizes = size_nats(statistics.mass(a) + statistics.mass(b)) - size_nats(statistics.mass(a)) -
                size_nats(statistics.mass(b));
  // Twin classes lose as much entropy as they save in assignments; the further apart they are, the less.
  if (!whole) merge.entropy = merge.sizes * std::exp(-std::max(merge.data, 0.0) / std::max(merge.sizes, 1e-9));
  merge.nats = merge.data - merge.sizes + merge.entropy;
  return merge;
}

// The classes on the way down to one, each with its cheapest partner.
class Agglomeration {
 public:
  Agglomeration(const Problem& problem, const Classification& start, const Roles& guide)
      : problem_(&problem),
        // A process with no rows has no labels, and must still merge as the others do.
        whole_(start.whole() || (!problem.fractions() && start.entropy == 0)),
        statistics_(start.statistics),
        costs_(problem.schema(), guide, statistics_, problem.workers),
        alive_(all_classes(start.classes())),
        cheapest_(start.classes()),
        stale_(start.classes()) {
    problem.workers.loop(alive_.size(), problem.workers.count, [&](size_t k, int) { find_partner(k); });
  }

  size_t classes() const { return alive_.size(); }
  std::span<const double> of(Label k) const { return statistics_.of(k); }

  // A class whose partner has changed looks for a new one only when its turn comes. Many may have had the same.
  Merge cheapest() {
    for (;;) {
      const Label k = *std::min_element(alive_.begin(), alive_.end(),
                                        [&](Label a, Label b) { return cheapest_[a].nats < cheapest_[b].nats; });
      if (stale_[k] == 0) return cheapest_[k];
      find_partner(k);
    }
  }

  void join(const Merge& merge) {
    statistics_.add(merge.a, statistics_.of(merge.b));
    costs_.refresh(merge.a);
    std::erase(alive_, merge.b);
    for (const Label k : alive_) {
      if (cheapest_[k].b == merge.a || cheapest_[k].b == merge.b) stale_[k] = 1;
    }
    find_partner(merge.a);
  }

 private:
  void find_partner(Label k) {
    problem_->meter->add_work(search_work(costs_, alive_.size(), std::min(kPartners, alive_.size())));
    stale_[k] = 0;
    cheapest_[k].nats = std::numeric_limits<double>::infinity();
    for (const Label other : nearest(costs_, alive_, k, kPartners)) {
      const Merge merge = judge(costs_, statistics_, k, other, whole_);
      if (merge.nats < cheapest_[k].nats) cheapest_[k] = merge;
    }
  }

  const Problem* problem_;
  bool whole_;
  Statistics statistics_;
  MergeCosts costs_;
  std::vector<Label> alive_;
  std::vector<Merge> cheapest_;
  std::vector<uint8_t> stale_;
};

void make_merges(const Problem& problem, Classification& classification, std::span<const Merge> merges) {
  std::vector<Label> owner = all_classes(classification.classes());
  for (const Merge& merge : merges) {
    classification.statistics.add(merge.a, classification.statistics.of(merge.b));
    classification.entropy = std::max(classification.entropy - merge.entropy, 0.0);
  }
  for (size_t i = merges.size(); i-- > 0;) owner[merges[i].b] = owner[merges[i].a];
  for (Label& label : classification.labels) label = owner[label];
  std::vector<Label> kept;
  for (size_t k = 0; k < owner.size(); ++k) {
    if (owner[k] == k) kept.push_back(k);
  }
  keep_classes(classification, kept);
  problem.rescore(classification);
}

// The pairs of classes with fractional memberships that overlap enough to be worth a trial, the likeliest first.
std::vector<ClassPair> overlapping_pairs(const Problem& problem, const Classification& classification) {
  const Statistics& statistics = classification.statistics;
  const MergeCosts costs(problem.schema(), classification.roles, statistics, problem.workers);
  const std::vector<Label> classes = all_classes(statistics.classes());
  std::vector<std::vector<ClassPair>> each(classes.size());
  problem.workers.loop(classes.size(), problem.workers.count, [&](size_t number, int) {
    const Label k = classes[number];
    problem.meter->add_work(search_work(costs, classes.size(), kPartners));
    for (const Label other : nearest(costs, classes, k, kPartners)) {
      const Merge merge = judge(costs, statistics, std::min(k, other), std::max(k, other), false);
      if (merge.data < kDistinct * merge.sizes) each[k].push_back(merge);
    }
  });
  std::vector<ClassPair> pairs;
  for (const std::vector<ClassPair>& own : each) pairs.insert(pairs.end(), own.begin(), own.end());
  const auto key = [](const ClassPair& pair) { return std::tuple(pair.nats, pair.a, pair.b); };
  std::sort(pairs.begin(), pairs.end(), [&](const ClassPair& x, const ClassPair& y) { return key(x) < key(y); });
  pairs.erase(
      std::unique(pairs.begin(), pairs.end(), [&](const ClassPair& x, const ClassPair& y) { return key(x) == key(y); }),
      pairs.end());
  return pairs;
}

}  // namespace

bool merge_greedily(const Problem& problem, Classification& classification, const Roles& guide, size_t fewest) {
  fewest = std::max(fewest, problem.fewest());
  if (classification.classes() <= fewest) return false;
  const Schema& schema = problem.schema();
  Agglomeration classes(problem, classification, guide);
  Costs costs = problem.costs(classification.statistics);
  double entropy = classification.entropy;
  double shortest = problem.nats(costs, entropy);
  std::vector<Merge> merges;
  size_t best_steps = 0;
  while (classes.classes() > fewest && merges.size() < best_steps + kStepsPastBest) {
    const Merge merge = merges.emplace_back(classes.cheapest());
    costs.add(Costs(schema, classes.of(merge.a)), -1);
    costs.add(Costs(schema, classes.of(merge.b)), -1);
    classes.join(merge);
    costs.add(Costs(schema, classes.of(merge.a)));
    problem.meter->add_work(problem.work.tables(1));
    entropy = classes.classes() == 1 ? 0 : std::max(entropy - merge.entropy, 0.0);
    const double nats = problem.nats(costs, entropy);
    if (nats + noise_nats(nats) < shortest) {
      shortest = nats;
      best_steps = merges.size();
    }
  }
  if (best_steps > 0) make_merges(problem, classification, std::span(merges).first(best_steps));
  return best_steps > 0;
}

bool merge_best_pair(const Problem& problem, Classification& classification) {
  const Schema& schema = problem.schema();
  const Statistics& statistics = classification.statistics;
  const size_t classes = classification.classes();
  std::vector<Costs> each;
  for (size_t k = 0; k < classes; ++k) each.emplace_back(schema, statistics.of(k));
  const Costs all(schema, statistics);
  std::vector<Merge> best(classes, Merge{{0, 0, classification.nats - noise_nats(classification.nats)}});
  problem.workers.loop(classes, problem.workers.count, [&](size_t a, int) {
    for (size_t b = a + 1; b < classes; ++b) {
      const Label pair[] = {static_cast<Label>(a), static_cast<Label>(b)};
      Costs costs(schema, statistics.select(pair).pooled());
      costs.add(all);
      costs.add(each[a], -1);
      costs.add(each[b], -1);
      const double nats = problem.nats(costs, 0);
      if (nats < best[a].nats) best[a] = {{pair[0], pair[1], nats}};
    }
  });
  const auto winner =
      std::min_element(best.begin(), best.end(), [](const Merge& x, const Merge& y) { return x.nats < y.nats; });
  if (winner->a == winner->b) return false;
  make_merges(problem, classification, {&*winner, 1});
  return true;
}

Statistics joined(const Statistics& statistics, const ClassPair& pair) {
  Statistics all = statistics;
  all.add(pair.a, all.of(pair.b));
  std::vector<Label> kept = all_classes(all.classes());
  std::erase(kept, pair.b);
  return all.select(kept);
}

void prune(const Problem& problem, Classification& classification, const Patience& patience, size_t failures) {
  while (classification.classes() > problem.fewest() && !problem.must_end()) {
    const auto gains = [&](const Statistics& classes, const Roles& roles) {
      Classification trial = expect_step(problem, classes, roles);
      refine_fractions(problem, trial, {patience.tolerance, patience.most_steps, classification.nats});
      const bool won = shorter(trial, classification);
      problem.meter->tally("merge", 1, won ? 1 : 0);
      if (won) classification = std::move(trial);
      return won;
    };
    Classification merged = classification;
    if (merge_greedily(problem, merged, merged.roles) && gains(merged.statistics, merged.roles)) continue;
    if (failures == 0) return;
    std::vector<ClassPair> pairs = overlapping_pairs(problem, classification);
    pairs.resize(std::min(pairs.size(), failures));
    if (std::none_of(pairs.begin(), pairs.end(), [&](const ClassPair& pair) {
          return gains(joined(classification.statistics, pair), classification.roles);
        })) {
      return;
    }
  }
}

std::vector<std::vector<Label>> nearest_classes(const Problem& problem, const Classification& classification,
                                                size_t count) {
  const MergeCosts costs(problem.schema(), classification.roles, classification.statistics, problem.workers);
  const std::vector<Label> classes = all_classes(classification.classes());
  std::vector<std::vector<Label>> lists(classes.size());
  problem.workers.loop(classes.size(), problem.workers.count, [&](size_t k, int) {
    problem.meter->add_work(search_work(costs, classes.size(), 0));
    lists[k] = nearest(costs, classes, k, count);
  });
  return lists;
}

}  // namespace sortal
