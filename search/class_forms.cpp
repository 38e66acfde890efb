#include "search/class_forms.h"

#include <algorithm>

#include "search/em.h"
#include "search/moves.h"
#include "search/moves/row_moves.h"
#include "search/neighbourhoods.h"

namespace sortal {
namespace {

constexpr int kStepsBetweenForms = 4;
constexpr int kMostFormChoices = 8;
// So many classes or fewer are dissolved one at a time, each in its turn.
constexpr size_t kClassesTriedInTurn = 5;
// The way down ends once it is so far above its best.
constexpr double kHopelessFormsNatsARow = 0.1;

class FormDescent {
 public:
  FormDescent(const Problem& problem, const Shards& rows, const Choices& choices, const Family& family)
      : problem_(problem), rows_(rows), choices_(choices), family_(family) {}

  // Alternates steps of EM and new forms, while a turn gains more than a small share of the gains so far.
  Classification refined(Classification classes) const {
    double gained = 0;
    for (int turn = 0; turn < kMostFormChoices && !problem_.must_end(); ++turn) {
      Classification next = with_new_forms(classes);
      const Problem own = problem_.with_structure(next.structure);
      if (own.fractions()) {
        run_em(own, next, {tolerance_for(next), kStepsBetweenForms});
      } else {
        descend(own, next, tolerance_for(next), kStepsBetweenForms);
      }
      const double gain = classes.nats - next.nats;
      if (gain > 0) classes = std::move(next);
      if (gain < 0.1 * gained + 10 * tolerance_for(classes)) break;
      gained += gain;
    }
    return classes;
  }

  Classification with_fewer_classes(const Classification& classes) const {
    const std::vector<Label> by_mass = classes.statistics.by_mass();
    if (by_mass.size() > kClassesTriedInTurn) {
      const size_t kept = std::max(by_mass.size() * 3 / 4, problem_.fewest());
      return refined(with_only(classes, std::span(by_mass).first(kept)));
    }
    Classification best;
    for (const Label victim : std::span(by_mass).first(by_mass.size() == 2 ? 1 : by_mass.size())) {
      std::vector<Label> kept = by_mass;
      std::erase(kept, victim);
      Classification trial = refined(with_only(classes, kept));
      if (trial.nats < best.nats) best = std::move(trial);
    }
    return best;
  }

  // The shortest on the way down to the fewest classes allowed.
  Classification descended(Classification start) const {
    Classification classes = refined(std::move(start));
    Classification best = classes;
    while (classes.classes() > problem_.fewest() && !problem_.must_end()) {
      classes = with_fewer_classes(classes);
      if (shorter(classes, best)) best = classes;
      if (classes.nats - best.nats > kHopelessFormsNatsARow * best.statistics.total_mass()) break;
    }
    return best;
  }

  // The same classes if the family proposes nothing.
  Classification with_new_forms(const Classification& classes) const {
    const Problem before = problem_.with_structure(classes.structure);
    const CodeLengths lengths(*before.background, classes.structure, before.costs(classes));
    const std::vector<std::vector<Member>> members = members_of(before, classes);
    const auto list_members = [&]() -> const std::vector<std::vector<Member>>& { return members; };
    const auto add_work = [&](double work) { problem_.meter->add_work(work); };
    const double entropy = classes.entropy / classes.statistics.total_mass();
    const std::vector<Proposal> proposals = family_.propose(
        {rows_, choices_, classes.structure, classes.statistics, lengths, entropy, list_members, add_work});
    if (proposals.empty()) return classes;
    const Problem own = problem_.with_structure(proposals[0].structure);
    const Statistics guess = own.structure.carry(classes.structure, classes.statistics);
    return own.fractions() ? em_step(own, before.tables(classes, Estimate::kVariational), own.structure, guess)
                           : from_labels(own, classes.labels, guess);
  }

 private:
  Classification with_only(const Classification& classes, std::span<const Label> kept) const {
    const Problem own = problem_.with_structure(classes.structure);
    const Statistics statistics = classes.statistics.select(kept);
    return own.fractions() ? em_step(own, own.structure, statistics) : assign_rows(own, own.structure, statistics);
  }

  const Problem& problem_;
  const Shards& rows_;
  const Choices& choices_;
  const Family& family_;
};

}  // namespace

bool has_class_forms(const Component& component) {
  std::vector<double> own(component.slots());
  component.start_sums(0, own.data());
  return std::any_of(own.begin(), own.end(), [](double mark) { return mark != 0; });
}

Classification descend_with_class_forms(const Problem& problem, const Shards& rows, const Choices& choices,
                                        const Family& family, Classification start) {
  const FormDescent descent(problem, rows, choices, family);
  Classification best = descent.descended(start);
  // Trees are chosen more surely than constraints, and lead to nearly the same classes.
  if (choices.dependencies == DependencyKind::kMaxent && !problem.must_end()) {
    Choices trees = choices;
    trees.dependencies = DependencyKind::kTree;
    const Classification by_trees = FormDescent(problem, rows, trees, family).descended(std::move(start));
    Classification other = descent.with_new_forms(by_trees);
    if (!other.structure.same_layout(by_trees.structure)) {
      other = descent.refined(std::move(other));
      if (shorter(other, best)) best = std::move(other);
    }
  }
  settle(problem.with_structure(best.structure), best);
  return best;
}

}  // namespace sortal
