#include "search/revision.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "kernels/rows/sample.h"
#include "search/class_forms.h"
#include "search/em.h"
#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/moves/seeds.h"
#include "search/neighbourhoods.h"
#include "search/side_by_side.h"
#include "search/tuning.h"

namespace sortal {
namespace {

using ProposalTrial = std::function<Classification(const Proposal&)>;

// A component that no column takes only slows the passes.
void drop_unused_components(Classification& classification) {
  const Structure before = classification.structure;
  const CodesInUse used = before.in_use();
  for (size_t i = 0; i < used.size(); ++i) {
    const Component& component = *before.components()[i];
    if (used[i].empty() && find_family(component.family()).propose)
      classification.structure = classification.structure.without(component.family());
  }
  classification.statistics = classification.structure.carry(before, classification.statistics);
}

void consider(const Problem& problem, const Proposal& proposal, const ProposalTrial& trial, Classification& best) {
  Classification found = trial(proposal);
  drop_unused_components(found);
  const bool won = shorter(found, best);
  problem.meter->tally(proposal.name, 1, won ? 1 : 0);
  if (won) best = std::move(found);
}

void ask_families(const Problem& problem, const Shards& rows, const Choices& choices, bool late,
                  const ProposalTrial& trial, Classification& best) {
  std::optional<std::vector<std::vector<Member>>> members;
  double members_at = NAN;
  const auto list_members = [&]() -> const std::vector<std::vector<Member>>& {
    if (!members || std::exchange(members_at, best.nats) != best.nats) members = members_of(problem, best);
    return *members;
  };
  std::optional<CodeLengths> lengths;
  double lengths_at = NAN;
  for (const Family& family : families()) {
    if (!family.propose || family.late != late || problem.meter->stopped()) continue;
    if (std::exchange(lengths_at, best.nats) != best.nats || !lengths)
      lengths.emplace(*problem.background, best.structure, problem.costs(best));
    const Evidence evidence{rows,           choices,
                            best.structure, best.statistics,
                            *lengths,       best.entropy / best.statistics.total_mass(),
                            list_members,   [&](double work) { problem.meter->add_work(work); }};
    // Each proposal is for the classes as they stood.
    for (const Proposal& proposal : family.propose(evidence)) {
      const double before = best.nats;
      consider(problem, proposal, trial, best);
      if (best.nats < before) break;
    }
  }
}

// Whether the statistics serve another structure as they are.
bool has_sums_for(const Structure& from, const Structure& to) {
  return std::all_of(to.components().begin(), to.components().end(), [&](const ComponentPtr& component) {
    return component->slots() == 0 ||
           std::find(from.components().begin(), from.components().end(), component) != from.components().end();
  });
}

Classification carried_over(const Problem& problem, const Classification& best) {
  const Statistics guess = problem.structure.carry(best.structure, best.statistics);
  Classification carried{problem.structure, guess, best.labels, best.entropy};
  if (has_sums_for(best.structure, problem.structure)) {
    problem.rescore(carried, Refit::kThorough);
    return carried;
  }
  if (best.whole()) {
    carried = from_labels(problem, best.labels, guess);
  } else {
    carried = em_step(problem, problem.tables(best, Estimate::kVariational), problem.structure, guess);
  }
  problem.rescore(carried, Refit::kThorough);
  return carried;
}

Classification fresh_start(const Problem& problem, const Classification& best, Random random) {
  const size_t ways = std::min(supported_classes(problem), 2 * best.classes() + 8);
  return divide(problem, one_class(problem), std::max({ways, problem.least_classes, size_t{2}}), 2, random);
}

// From the classes in hand and, if the proposal may call for quite other ones, from a fresh start beside them. What was
// tried in full on a smaller sample is given up if it starts far behind, and is otherwise settled only briefly.
Classification search_under(const Problem& parent, const Proposal& proposal, const Classification& best, bool again,
                            Random random) {
  const Problem problem = parent.with_structure(proposal.structure);
  const auto is_far_behind = [&](const Classification& trial) {
    return trial.nats - best.nats > tuning::kFarBehindNatsARow * best.statistics.total_mass();
  };
  std::optional<Classification> carried;
  if (again) carried = carried_over(problem, best);
  if (carried && is_far_behind(*carried)) return std::move(*carried);
  const Attempt attempt = [&](const Problem& own, size_t number) {
    if (number == 1) return fresh_start(own, best, random);
    Classification trial = carried ? *carried : carried_over(own, best);
    // New codes that no column takes now will not be taken after EM either.
    if (!proposal.reshapes && has_sums_for(best.structure, own.structure) && !shorter(trial, best)) return trial;
    if (again && !proposal.reshapes && own.fractions() && trial.classes() > tuning::kFewClasses) {
      run_em(own, trial, {tolerance_for(trial), tuning::kStepsOfABriefTrial, best.nats});
      return trial;
    }
    settle(own, trial, proposal.reshapes ? INFINITY : best.nats);
    if (proposal.reshapes) merge_down(own, trial);
    return trial;
  };
  std::vector<Classification> found = side_by_side(problem, proposal.reshapes ? 2 : 1, attempt);
  return std::move(*std::min_element(found.begin(), found.end(), shorter));
}

// Without a joint component, more classes must make up for it. They are settled only if they make up for most at once.
Classification search_without(const Problem& parent, const Proposal& proposal, const Classification& best,
                              Random random) {
  const Problem problem = parent.with_structure(proposal.structure);
  Classification same = carried_over(problem, best);
  Problem brief = problem;
  brief.most_work = 0;
  Classification more = fresh_start(brief, best, random);
  if (more.nats - best.nats > tuning::kShareLeftToMakeUp * (same.nats - best.nats) && shorter(best, same)) return more;
  Classification trial = shorter(same, more) ? std::move(same) : std::move(more);
  settle(problem, trial);
  merge_down(problem, trial);
  return trial;
}

// Classes that make up for missing links may lead away from those that need them. So where that is cheap, a few
// classes are also seeded afresh.
Classification search_forms(const Problem& problem, const Shards& rows, const Choices& choices, const Family& family,
                            const Classification& best, Random random) {
  const double until = problem.meter->work() + tuning::kWorkOnFreshForms;
  Classification found = descend_with_class_forms(problem, rows, choices, family, best);
  Problem open = problem.with_structure(best.structure.plain());
  open = open.with_roles(open_roles(open, one_class(open)));
  for (size_t attempt = 0; attempt < tuning::kFreshForms && problem.meter->work() < until; ++attempt) {
    const size_t ways = std::max(2 + attempt % 3, problem.least_classes);
    if (ways >= found.classes() || problem.must_end()) continue;
    const Classification seeds = seed_by_rows(open, one_class(open).statistics.of(0), ways, random.branch(attempt));
    const Problem plain = problem.with_structure(open.structure);
    Classification other =
        descend_with_class_forms(plain, rows, choices, family, from_labels(plain, seeds.labels, seeds.classes()));
    if (shorter(other, found)) found = std::move(other);
  }
  return found;
}

// Labels with no number left out, and for each of their classes the number that it had.
struct CompactLabels {
  CompactLabels(std::vector<Label> given, const Statistics& counted)
      : labels(std::move(given)), classes(counted.occupied()) {
    std::vector<Label> number(counted.classes());
    for (size_t k = 0; k < classes.size(); ++k) number[classes[k]] = k;
    for (Label& label : labels) label = number[label];
  }

  std::vector<Label> labels;
  std::vector<Label> classes;
};

// Hidden scales and missing cells are guessed better on each pass. `count` sums the labels under a guess.
template <class Count>
void count_under(const Problem& problem, Classification& labelled, Count count) {
  constexpr int kMostPasses = 6;
  const bool guesses = labelled.structure.needs_guess(*problem.background);
  const double tolerance = 0.05 + 1e-3 * problem.background->total.mass(0);
  for (int pass = 0; pass < (guesses ? kMostPasses : 1); ++pass) {
    const double before = pass == 0 ? INFINITY : labelled.nats;
    if (labelled.structure.has_own_sums())
      labelled.statistics = count(problem.summing(labelled.structure, labelled.statistics));
    Classification occupied{labelled.structure, labelled.statistics.select(labelled.statistics.occupied())};
    problem.rescore(occupied, pass == 0 ? Refit::kThorough : Refit::kPeriodic);
    labelled.structure = std::move(occupied.structure);
    labelled.nats = occupied.nats;
    if (before - labelled.nats < tolerance) return;
  }
}

// Some labelled rows. As in a search, equal ones are collapsed, so that weights and copies come to the same.
class LabelledSample {
 public:
  LabelledSample(const Shards& rows, std::span<const Label> all_labels, std::span<const uint64_t> numbers)
      : distinct_(rows, numbers, 0), table_(rows.background().schema) {
    const std::vector<Label> drawn = rows.gather_labels(all_labels, numbers);
    const Table as_drawn = rows.gather(numbers);
    std::map<std::pair<uint32_t, Label>, double> kinds;
    for (size_t row = 0; row < drawn.size(); ++row) {
      const uint32_t place = distinct_.places()[row];
      if (place != Sample::kLeftOut) kinds[{place, drawn[row]}] += as_drawn.blocks()[0].weight(row);
    }
    std::vector<uint32_t> places;
    std::vector<double> weights;
    for (const auto& [kind, weight] : kinds) {
      places.push_back(kind.first);
      labels.push_back(kind.second);
      weights.push_back(weight);
    }
    if (places.size() == distinct_.table().rows()) return;
    Block block = distinct_.table().gather(places);
    block.set_weights(std::move(weights));
    table_.append(std::move(block));
    by_label_.emplace(table_, alone_, rows.workers());
  }

  const Shards& shards() const { return by_label_ ? *by_label_ : distinct_.shards(); }

  std::vector<Label> labels;

 private:
  Sample distinct_;
  Table table_;
  Collective alone_;
  std::optional<Shards> by_label_;  // If equal rows have different labels.
};

// The components that pay on a sample, with its statistics as a guess at each class.
Classification structure_on_sample(const Shards& rows, std::span<const Label> labels, size_t classes,
                                   const Structure& first, const Choices& choices, Message message) {
  const uint64_t wanted = choices.dependencies != DependencyKind::kNone ? tuning::kLinkedRows
                          : rows.schema().real().empty()                ? tuning::kFirstRows
                                                                        : tuning::kLabelledRows;
  const LabelledSample drawn(rows, labels, draw_rows(rows.rows(), wanted, Random(0)));
  if (drawn.labels.empty()) return {first, Statistics(classes, first.slots())};
  const Shards& sample = drawn.shards();
  const Statistics counted = sample.count(drawn.labels, classes);
  const CompactLabels compact(drawn.labels, counted);

  Meter meter;
  Problem problem(sample.local(), sample.background(), first.for_rows(sample), message, meter);
  problem.workers = rows.workers();
  Classification best{problem.structure, problem.structure.widen(counted.select(compact.classes)), compact.labels};
  const auto count = [&](const Summing& summing) {
    return sample.count(compact.labels, compact.classes.size(), summing);
  };
  count_under(problem, best, count);
  const ProposalTrial trial = [&](const Proposal& proposal) {
    Classification labelled{proposal.structure, proposal.structure.carry(best.structure, best.statistics),
                            compact.labels};
    count_under(problem, labelled, count);
    return labelled;
  };
  for (const bool late : {false, true}) ask_families(problem, sample, choices, late, trial, best);

  Statistics guess(classes, best.structure.slots());
  for (size_t k = 0; k < compact.classes.size(); ++k) guess.add(compact.classes[k], best.statistics.of(k));
  return {best.structure, std::move(guess)};
}

}  // namespace

Choices choices_of(const SearchOptions& options) {
  return {options.paper_prior, options.covariance, options.dependencies, options.counts_of};
}

void revise_structure(const Problem& problem, const Shards& rows, const Revision& revision, Classification& best) {
  if (!revision.late) {
    Classification refitted = best;
    problem.rescore(refitted, Refit::kThorough);
    if (refitted.nats < best.nats - 100 * tolerance_for(best)) settle(problem, refitted);
    if (shorter(refitted, best)) best = std::move(refitted);
  }
  uint64_t trials = 0;
  const ProposalTrial trial = [&](const Proposal& proposal) {
    for (const ComponentPtr& component : proposal.structure.components()) {
      if (!has_class_forms(*component) || std::ranges::count(best.structure.components(), component) > 0) continue;
      const Family& family = find_family(component->family());
      return proposal.reshapes
                 ? search_forms(problem, rows, revision.choices, family, best, revision.random.branch(trials++))
                 : descend_with_class_forms(problem, rows, revision.choices, family, best);
    }
    return search_under(problem, proposal, best, revision.again, revision.random.branch(trials++));
  };
  // Classes that a smaller sample could not tell apart look like fewer classes with dependent columns.
  for (const ComponentPtr& component : revision.undoes ? best.structure.components() : std::vector<ComponentPtr>()) {
    if (!component->joint() || component->slots() == 0 || problem.meter->stopped()) continue;
    // Classes with forms of their own are slow to split, so more of them are formed without, and then given forms.
    const ProposalTrial afresh = [&](const Proposal& proposal) {
      if (!has_class_forms(*component))
        return search_without(problem, proposal, best, revision.random.branch(trials++));
      const Problem plain = problem.with_structure(proposal.structure);
      const size_t ways =
          std::max({std::min(supported_classes(plain), 3 * best.classes()), plain.least_classes, size_t{2}});
      return descend_with_class_forms(plain, rows, revision.choices, find_family(component->family()),
                                      divide(plain, one_class(plain), ways, 2, revision.random.branch(trials++)));
    };
    consider(problem, {"independence", best.structure.without(component->family()), true}, afresh, best);
  }
  ask_families(problem, rows, revision.choices, revision.late, trial, best);
}

Classification fit_labels(const Shards& rows, std::span<const Label> labels, const Statistics& counted,
                          const Choices& choices, Message message) {
  const Structure first = first_structure(rows, choices);
  Meter meter;
  Problem whole(rows.local(), rows.background(), first, message, meter);
  whole.workers = rows.workers();
  const auto count = [&](const Summing& summing) { return rows.count(labels, counted.classes(), summing); };

  if (rows.schema().sparse() != nullptr) {
    Classification labelled{first, counted};
    count_under(whole, labelled, count);
    return labelled;
  }
  Classification chosen = structure_on_sample(rows, labels, counted.classes(), first, choices, message);
  chosen.structure = chosen.structure.for_rows(rows);
  if (!chosen.structure.has_own_sums()) chosen.statistics = chosen.structure.widen(counted);
  count_under(whole, chosen, count);
  if (!chosen.structure.has_joint()) return chosen;
  Classification plain{first, first.widen(counted)};
  count_under(whole, plain, count);
  return shorter(plain, chosen) ? plain : chosen;
}

}  // namespace sortal
