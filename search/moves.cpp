#include "search/moves.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "search/em.h"
#include "search/moves/contrast.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/moves/seeds.h"
#include "search/tuning.h"

namespace sortal {

namespace {

double mass_of(const Classification& classification) { return classification.statistics.total_mass(); }

// Where steps of EM are dear, the next change of classes will undo their last small gains anyway.
double unfinished_share(const Problem& problem, const Classification& classification) {
  const size_t classes = static_cast<size_t>(problem.outside.sizes.classes) + classification.classes();
  return classes > tuning::kFewClasses ? 0.05 : 0;
}

void settle_whole(const Problem& problem, Classification& classification) {
  constexpr int kMostSweeps = 30;
  const double tolerance = 4 * tolerance_for(classification);
  do {
    descend(problem, classification, tolerance, kMostSweeps);
  } while (merge_greedily(problem, classification, classification.structure.roles));
}

// Lets new classes form under open roles, and then settles them under the roles that they earn.
Classification develop(const Problem& problem, const Problem& open, Classification trial, const Classification& start) {
  if (problem.fractions()) {
    Classification baseline = start;
    open.rescore(baseline);
    open.rescore(trial);
    // Columns that gain nothing from the new classes will not have to pay for them.
    const double allowance = std::max(
        trial.nats - baseline.nats - (problem.nats(trial.structure, problem.costs(trial), trial.entropy) - start.nats),
        0.0);
    run_em(
        open, trial,
        {tolerance_for(start), tuning::kMostTrialSteps, baseline.nats + allowance, unfinished_share(problem, trial)});
  }
  problem.rescore(trial);
  settle(problem, trial, start.nats);
  return trial;
}

// The start's classes, with the given ones each split in two, towards two of their rows.
Statistics with_splits(const Problem& problem, const Classification& start, std::span<const Label> chosen,
                       Random& random) {
  const std::vector<Label> labels = best_labels(problem, start);
  Statistics classes = start.statistics;
  for (const Label k : chosen) {
    const Statistics halves = lean_towards_rows(problem, start.statistics.of(k), 2, [&] {
      size_t row = draw_row(problem, random);
      for (size_t steps = 0; steps < labels.size() && labels[row] != k; ++steps) row = (row + 1) % labels.size();
      return row;
    });
    std::copy_n(halves.of(0).begin(), classes.slots(), classes.of(k).begin());
    if (halves.of(0).items != nullptr) classes.set_items(k, *halves.of(0).items);
    classes.append(halves.of(1));
  }
  return classes;
}

Roles roles_for_trial(const Problem& problem, const Classification& start, Random& random) {
  // Where few columns matter, the others only add noise; but a new class may need one of them.
  const Roles& roles = start.structure.roles;
  const auto background = std::count(roles.begin(), roles.end(), kBackground);
  const bool keep = problem.outside.sizes.classes + static_cast<double>(start.classes()) > 1 &&
                    static_cast<size_t>(background) < roles.size() && random.uniform() < 0.5;
  return keep ? roles : open_roles(problem, start);
}

Classification seed_somehow(const Problem& open, OneClass parent, size_t ways, Random random) {
  // Only rows can seed very many classes.
  const double kind = ways > tuning::kMostWays ? 0 : random.uniform();
  if (kind < 0.7) return seed_by_rows(open, parent, ways, random);
  return kind < 0.9 ? seed_by_column(open, parent, ways, random) : seed_at_random(open, ways, random);
}

// Warm sweeps go on while classes are forming, which shows as a steady fall in the length.
void let_classes_form(const Problem& open, Classification& trial, Random random) {
  constexpr double kWarm = 0.8;
  constexpr int kLeastSweeps = 3;
  constexpr int kMostSweeps = 24;
  double steady_gain = 0.02 * mass_of(trial);
  for (int sweep = 1; sweep <= kMostSweeps && !open.meter->stopped(); ++sweep) {
    const double before = trial.nats;
    if (sweep_at_once(open, trial, kWarm, random.branch(sweep)) <= open.rows() / 64) break;
    steady_gain = std::max(steady_gain, (before - trial.nats) / 20);
    if (sweep >= kLeastSweeps && before - trial.nats < steady_gain) break;
  }
  sweep_at_once(open, trial, 0, random);
}

// New classes, formed under the problem's own components or, more cheaply and often better, with independent columns.
Classification form_classes(const Problem& open, const Classification& start, size_t ways, Random random) {
  const Statistics parent = start.statistics.pooled();
  const bool raw =
      open.structure.has_own_sums() && !(open.structure.has_joint() && random.uniform() < tuning::kWhitenedSeeds);
  const Problem former = raw ? open.with_structure(open.structure.plain()) : open;
  Classification trial =
      seed_somehow(former, {parent.of(0).first(former.structure.slots()), parent.of(0).items}, ways, random.branch(0));
  let_classes_form(former, trial, random.branch(1));
  return raw ? from_labels(open, std::move(trial.labels), shared_out(parent.of(0), trial.classes())) : trial;
}

// The rows shared out among these classes, as the objective has it.
Classification share_rows(const Problem& problem, const Structure& from, const Statistics& classes, const Structure& to,
                          const Statistics& guess) {
  return problem.fractions() ? em_step(problem, problem.tables(from, classes, Estimate::kVariational), to, guess)
                             : assign_rows(problem, problem.tables(from, classes, Estimate::kPredictive), to, guess);
}

// Merges down to this many classes, whatever it costs.
void force_merges(Problem problem, Classification& trial, size_t classes) {
  problem.most_classes = std::max(static_cast<size_t>(problem.outside.sizes.classes) + classes, problem.least_classes);
  merge_greedily(problem, trial, trial.structure.roles, classes);
}

// The problem with no upper limit on the classes, so that a start can have too many.
Problem open_problem(const Problem& problem, const Classification& start, Random& random) {
  Problem open = problem.with_roles(roles_for_trial(problem, start, random));
  open.structure = start.structure.with_roles(open.structure.roles);
  open.most_classes = kMaxClasses;
  return open;
}

}  // namespace

double tolerance_for(const Classification& classification) { return 0.02 + 1e-5 * mass_of(classification); }

void settle(const Problem& problem, Classification& classification, double target) {
  if (!problem.fractions()) return settle_whole(problem, classification);
  const Patience patience{tolerance_for(classification), tuning::kMostSettlingSteps, target,
                          unfinished_share(problem, classification)};
  if (classification.classes() > problem.most_classes &&
      merge_greedily(problem, classification, classification.structure.roles)) {
    classification = em_step(problem, classification.structure, classification.statistics);
  }
  run_em(problem, classification, patience);
  // Two classes from one need no trial: the caller compares them with the start.
  if (classification.classes() == 2 && std::isfinite(target)) return;
  prune(problem, classification, patience, classification.classes() <= tuning::kFewClasses ? 2 : 0);
}

Classification one_class(const Problem& problem) {
  Classification all = from_labels(problem, std::vector<Label>(problem.rows()), 1);
  if (problem.fractions()) run_em(problem, all, {tolerance_for(all), tuning::kMostTrialSteps});
  return all;
}

void fill_classes(const Problem& problem, Classification& classification) {
  const size_t classes = classification.classes();
  if (classes >= problem.fewest()) return;
  std::vector<Label> labels = best_labels(problem, classification);
  std::vector<size_t> sizes(classes);
  for (const Label label : labels) ++sizes[label];
  size_t next = classes;
  for (size_t row = 0, occupied = classes - std::count(sizes.begin(), sizes.end(), 0); occupied < problem.fewest();
       ++row) {
    if (--sizes[labels[row]] == 0) continue;
    labels[row] = next++;
    ++occupied;
  }
  classification = from_labels(problem.with_structure(classification.structure), std::move(labels), next);
  if (problem.fractions()) classification.labels.clear();
}

size_t supported_classes(const Problem& problem) {
  return static_cast<size_t>(static_cast<double>(problem.rows()) / std::max(32.0, problem.work.parameters() / 6));
}

Classification adopt(const Problem& problem, const Structure& structure, const Statistics& classes) {
  // The scores of EM make too much of an item that a class has not yet seen.
  if (problem.schema().sparse() != nullptr) return assign_rows(problem, problem.structure, classes);
  Classification classification =
      share_rows(problem, structure, classes, problem.structure.with_roles(structure.roles), classes);
  const double growth = problem.background->total.mass(0) / classes.total_mass();
  // At most this much was lost by fitting the parameters to the smaller sample.
  const double loss = growth * static_cast<double>(classification.classes()) * problem.work.parameters();
  if (problem.fractions() && growth > 1 && is_converged(classification, loss, tolerance_for(classification)))
    return classification;
  settle(problem, classification);
  return classification;
}

Classification divide(const Problem& problem, const Classification& start, size_t ways, size_t fewest, Random random) {
  const Problem open = open_problem(problem, start, random);
  Classification trial = form_classes(open, start, ways, random.branch(0));
  const bool shares_priors =
      problem.has_all_classes() && (!problem.schema().real().empty() || problem.structure.has_own_sums());
  problem.rescore(trial, shares_priors ? Refit::kThorough : Refit::kStep);
  merge_greedily(problem, trial, open.structure.roles, fewest);
  open.rescore(trial);
  descend(open, trial, tolerance_for(start), problem.fractions() ? 1 : 4);
  trial = develop(problem, open, std::move(trial), start);
  if (shares_priors && trial.classes() > 2) merge_down(problem, trial);
  return trial;
}

Classification split(const Problem& problem, const Classification& start, Random random) {
  constexpr double kRowsForAClass = 12;
  const auto supported = static_cast<size_t>(std::min(mass_of(start), static_cast<double>(problem.rows())) /
                                             std::max(kRowsForAClass, problem.work.parameters() / 8));
  const size_t most = std::clamp<size_t>(supported, 2, tuning::kMostWays);
  const size_t ways = random.uniform() < 0.6 ? most : 2 + random.below(std::min<size_t>(most, 4));
  return divide(problem, start, start.classes() - 1 + ways, start.classes() + 1, random.branch(1));
}

Classification probe(const Problem& problem, const Classification& start, Random random) {
  if (problem.schema().sparse() != nullptr) return split(problem, start, random);
  constexpr double kPlain = 0.8;  // A contrast this strong may come from many classes, and is easy to find again.
  const Problem open = open_problem(problem, start, random);
  problem.meter->add_work(kContrastPasses * problem.work.contrast(problem.rows()));
  const Contrast contrast = strongest_contrast(*problem.table, start.statistics.of(0), open.structure,
                                               problem.background->rounding, random.branch(0));
  if (contrast.strength <= contrast.chance && !contrast.diffuse) return start;
  // A crowd that is left beside many classes like its own is quickest divided all at once.
  const size_t ways = std::min(supported_classes(problem), tuning::kMostWaysInACrowd);
  if (contrast.diffuse && 2 * problem.outside.sizes.classes >= static_cast<double>(ways) &&
      ways > 2 * tuning::kMostWays) {
    Classification divided = divide(problem, start, ways, 2, random.branch(2));
    if (shorter(divided, start)) return divided;
  }

  Classification trial = start;
  if (contrast.strength > kPlain + contrast.chance) trial = split(problem, start, random.branch(1));
  if (contrast.strength > contrast.chance && !shorter(trial, start)) {
    const Statistics guess = open.structure.has_own_sums() ? shared_out(start.statistics.of(0), 2) : contrast.halves;
    trial = share_rows(open, open.structure.plain(), contrast.halves, open.structure, guess);
    if (trial.whole()) descend(open, trial, tolerance_for(start), 8);
    trial = develop(problem, open, std::move(trial), start);
  }
  // Peeling a small class off a crowd of them leaves a crowd.
  const bool mended =
      shorter(trial, start) && trial.statistics.mass(trial.statistics.by_mass()[0]) < 0.8 * mass_of(start);
  if (!mended) problem.meter->note_impure_class(contrast.diffuse ? mass_of(start) : 0);
  return trial;
}

Classification grow(const Problem& problem, const Classification& start, Random random) {
  const Problem open = open_problem(problem, start, random);
  const Label first[] = {0};
  const Statistics classes = with_splits(open, start, first, random);
  if (problem.fractions()) return develop(problem, open, em_step(open, open.structure, classes), start);
  Classification trial = assign_rows(open, open.structure, classes);
  anneal(open, trial, 0.5, 5, random.branch(1));
  descend(open, trial, tolerance_for(start), 4);
  return develop(problem, open, std::move(trial), start);
}

Classification dissolve(const Problem& problem, const Classification& start, Random random) {
  if (start.classes() == 1) return start;
  std::vector<Label> others(start.classes() - 1);
  std::iota(others.begin(), others.end(), 1);
  const Statistics classes = start.statistics.select(others);
  Classification trial = share_rows(problem, start.structure, classes, start.structure, classes);
  if (trial.whole()) anneal(problem, trial, 0.5, 2, random);
  settle(problem, trial, start.nats);
  return trial;
}

Classification regroup(const Problem& problem, const Classification& start, Random random) {
  const size_t classes = start.classes();
  return divide(problem, start, classes + random.below(classes + 2), std::max<size_t>(classes - 1, 2),
                random.branch(1));
}

Classification reheat(const Problem& problem, const Classification& start, int sweeps, Random random) {
  const Problem open = open_problem(problem, start, random);
  const double share = 0.3 * random.uniform();
  std::vector<Label> chosen;
  for (size_t k = 0; k < start.classes() && start.classes() + chosen.size() < kMaxClasses; ++k) {
    if (random.uniform() < share) chosen.push_back(k);
  }
  Classification trial = assign_rows(open, open.structure, with_splits(open, start, chosen, random));
  const double hottest = 0.7 + 0.6 * random.uniform();
  for (int sweep = 0; sweep < sweeps / 4; ++sweep) sweep_at_once(open, trial, hottest, random.branch(2 + sweep));
  // A merge that does not pay now often does once the rows have moved, so some are forced.
  const double wanted =
      static_cast<double>(start.classes()) * (0.85 + 0.4 * random.uniform()) + 2 * random.uniform() - 0.5;
  force_merges(open, trial, static_cast<size_t>(std::max(wanted, 2.0)));
  open.rescore(trial);
  anneal(open, trial, hottest, sweeps, random.branch(1));
  return develop(problem, open, std::move(trial), start);
}

Classification crossover(const Problem& problem, const Classification& first, const Classification& second) {
  const std::vector<Label> a = best_labels(problem, first);
  const std::vector<Label> b = best_labels(problem, second);
  std::map<std::pair<Label, Label>, size_t> sizes;
  for (size_t row = 0; row < a.size(); ++row) ++sizes[{a[row], b[row]}];

  // The largest parts become classes, and the rows of the rest stay with their class of the first parent.
  std::vector<std::pair<size_t, std::pair<Label, Label>>> parts;
  parts.reserve(sizes.size());
  for (const auto& [part, size] : sizes) parts.emplace_back(size, part);
  std::sort(parts.rbegin(), parts.rend());
  parts.resize(std::min({parts.size(), 3 * (first.classes() + second.classes()), kMaxClasses}));
  std::map<std::pair<Label, Label>, Label> number;
  std::vector<Label> largest_part(first.classes());
  for (size_t k = parts.size(); k-- > 0;) number[parts[k].second] = largest_part[parts[k].second.first] = k;
  std::vector<Label> labels(a.size());
  for (size_t row = 0; row < a.size(); ++row) {
    const auto part = number.find({a[row], b[row]});
    labels[row] = part == number.end() ? largest_part[a[row]] : part->second;
  }

  Roles guide = first.structure.roles;
  for (size_t column = 0; column < guide.size() && first.structure.same_layout(second.structure); ++column) {
    if (guide[column] == kBackground) guide[column] = second.structure.roles[column];
  }
  Statistics guess(0, first.structure.slots());
  for (const auto& [size, part] : parts) guess.append(first.statistics.of(part.first));
  const Problem own = problem.with_structure(first.structure);
  Classification child = from_labels(own, std::move(labels), guess);
  merge_greedily(own, child, guide, std::min(first.classes(), second.classes()));
  settle(own, child);
  return child;
}

}  // namespace sortal
