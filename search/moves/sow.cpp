#include "search/moves/sow.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/components/sparse/item_component.h"
#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"

namespace sortal {
namespace {

// Under the prior that suits them best, classes hold on to their rows. So rows move under a stronger one, which leans
// towards the table, whatever stating that would cost.
constexpr double kSoftening = 4;
constexpr ItemPrior kFirstPrior{.learnt = true, .lean = 1, .strength = 0.125};
// The halves of a smaller class do not grow apart.
constexpr double kLeastMassToHalve = 8;
constexpr int kSweepsAfterSeeds = 2;
constexpr int kWarmSweeps = 4;
// In one sweep, as a share of the classes.
constexpr double kMostBirths = 0.25;

// The scores of an alignment have a number for every item and class. This keeps them to a few times its cells.
size_t classes_that_fit(const SparseLayout& layout, double intensity) {
  constexpr double kFewestScores = 4e6;
  constexpr double kScoresForACell = 2;
  constexpr double kFewestClasses = 63;
  if (layout.kind == SparseLayout::Kind::kCounts) return kMaxClasses - 1;
  const double scores = std::max(intensity, 1.0) * std::max(kFewestScores, kScoresForACell * layout.cells);
  return static_cast<size_t>(
      std::clamp<double>(scores / static_cast<double>(layout.items()), kFewestClasses, kMaxClasses - 1));
}

// Between these two, as many as the work that is left allows.
size_t affordable_classes(const Problem& problem, size_t least, size_t most) {
  const double left = (problem.most_work - problem.meter->work()) / (kWarmSweeps + 3);
  while (most > least && problem.work.expect(problem.rows(), most) > left) most = std::max(most * 7 / 8, least);
  return most;
}

size_t first_seeds(const Problem& problem) {
  // Times the root of the rows. Short documents gather only round a seed of their own topic, and sequences round any.
  constexpr double kSeedsOfCounts = 4;
  constexpr double kSeedsOfSites = 0.75;
  const double for_a_root =
      problem.schema().sparse()->kind == SparseLayout::Kind::kCounts ? kSeedsOfCounts : kSeedsOfSites;
  return std::max(static_cast<size_t>(for_a_root * std::sqrt(problem.rows())), 2 * problem.least_classes);
}

// Whole classes on their way, with no length.
class Sower {
 public:
  Sower(const Problem& problem, const Classification& start, size_t most_classes, Random random)
      : problem_(problem),
        fewest_classes_(problem.least_classes),
        most_classes_(most_classes),
        random_(random),
        trial_{start.structure, start.statistics, best_labels(problem, start)} {
    problem_.least_classes = 1;
    problem_.most_classes = kMaxClasses;
  }

  // Each row goes to the nearest of so many that are drawn.
  void seed(size_t count) {
    set_prior(kFirstPrior);
    std::vector<uint32_t> rows(std::min(count, most_classes_));
    for (uint32_t& row : rows) row = random_.below(problem_.rows());
    Block block = problem_.table->gather(rows);
    block.set_weights({});
    Table seeds(problem_.table->shared_schema());
    seeds.append(std::move(block));
    std::vector<Label> labels(rows.size());
    std::iota(labels.begin(), labels.end(), 0);
    trial_.statistics = count_rows(seeds, labels, rows.size(), problem_.background->rounding);
    trial_.labels.clear();
    trial_.labels = best_labels(problem_, trial_);
    count_classes(rows.size());
  }

  // At random, and the largest first. Where a class is really two, the sweeps make its halves drift apart.
  void halve() {
    std::vector<Label> other(trial_.classes());
    std::iota(other.begin(), other.end(), 0);
    size_t next = trial_.classes();
    for (const Label k : trial_.statistics.by_mass()) {
      if (next < most_classes_ && (next < 2 * fewest_classes_ || trial_.statistics.mass(k) >= kLeastMassToHalve))
        other[k] = next++;
    }
    for (Label& label : trial_.labels) label = random_.below(2) == 0 ? label : other[label];
    count_classes(next);
  }

  void refit() { problem_.rescore(trial_, Refit::kThorough); }
  void soften() {
    const ItemPrior prior = item_component_of(trial_.structure).prior();
    set_prior({true, std::max(prior.lean, kFirstPrior.lean), kSoftening * prior.strength});
  }

  // Every row draws a class at once, or a new one. Those that draw a new one get one each, as far as there is room.
  void sweep(double temperature, bool with_births) {
    const size_t classes = trial_.classes();
    const auto wanted = static_cast<size_t>(with_births ? kMostBirths * static_cast<double>(classes) + 1 : 0);
    size_t births = std::min(wanted, most_classes_ - std::min(most_classes_, classes));
    if (problem_.meter->stopped()) return;
    const ClassTables tables =
        births > 0 ? tables_with_new_class(problem_, trial_) : problem_.tables(trial_, Estimate::kLeaveOneOut);
    problem_.meter->add_work(problem_.work.score(problem_.rows(), tables.classes) +
                             problem_.work.tables(tables.classes));
    const std::vector<RowMove> moves = propose_moves(
        *problem_.table, tables, trial_.labels, {static_cast<float>(temperature), random_.bits()}, problem_.workers);
    size_t founders = std::ranges::count(moves, classes, &RowMove::to);
    size_t next = classes;
    for (const RowMove& move : moves) {
      if (move.to != classes) {
        trial_.labels[move.row] = move.to;
      } else if (random_.below(founders--) < births) {
        trial_.labels[move.row] = next++;
        --births;
      }
    }
    if (!moves.empty()) count_classes(next);
  }

  Classification take() { return std::move(trial_); }

 private:
  void set_prior(ItemPrior prior) {
    const ItemComponent& component = item_component_of(trial_.structure);
    if (!component.prior().learnt) return;
    std::vector<ComponentPtr> components = trial_.structure.components();
    components[trial_.structure.find(kItems).value()] = component.with_prior(prior);
    trial_.structure = trial_.structure.with_parameters(std::move(components));
  }

  void count_classes(size_t classes) {
    trial_.statistics = Statistics(classes, trial_.structure.slots());
    recount(problem_, trial_);
    drop_empty_classes(trial_);
  }

  Problem problem_;
  size_t fewest_classes_;
  size_t most_classes_;
  Random random_;
  Classification trial_;
};

}  // namespace

Classification sow(const Problem& problem, const Classification& start, double intensity, Random random) {
  const size_t most = std::max(classes_that_fit(*problem.schema().sparse(), intensity),
                               std::min(2 * problem.least_classes, kMaxClasses - 1));
  Sower sower(problem, start,
              affordable_classes(problem, std::min(start.classes() * 5 / 4 + 2 * problem.least_classes, most), most),
              random);
  // Classes that were only made up to the number that was asked for are no start.
  const bool afresh = start.statistics.heavier_than(2).size() <= 1;
  if (afresh) {
    sower.seed(first_seeds(problem));
    for (int sweep = 0; sweep < kSweepsAfterSeeds; ++sweep) sower.sweep(1, false);
    sower.refit();
  } else {
    sower.halve();
  }
  sower.soften();
  for (int sweep = 0; sweep < kWarmSweeps; ++sweep) sower.sweep(1, true);
  sower.sweep(0, false);
  Classification trial = sower.take();
  if (!afresh) trial.structure = start.structure;
  // Which way the prior should lean is soon plain for sites, and for counts depends on how many rows there are.
  problem.rescore(trial, afresh || problem.schema().sparse()->kind == SparseLayout::Kind::kCounts ? Refit::kThorough
                                                                                                  : Refit::kPeriodic);
  merge_greedily(problem, trial, trial.structure.roles);
  descend(problem, trial, tolerance_for(trial), 1);
  return trial;
}

}  // namespace sortal
