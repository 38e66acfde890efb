#include "engine/decide/why/turns.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/decide/diagram/policy_tree.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

constexpr size_t kMaxTracedSteps = 600;

// One way to arrive at a decision, with the choice made there.
struct Course {
  const Assignment* known = nullptr;
  double probability = 0;
};

// For each decision that the tree reaches.
std::map<int, std::vector<Course>> courses_of(const Diagram& diagram, const PolicyTree& tree) {
  std::map<int, std::vector<Course>> courses;
  std::vector<double> masses(tree.steps.size(), 1);
  for (size_t index = 0; index < tree.steps.size(); ++index) {
    const PolicyTree::Step& step = tree.steps[index];
    for (const size_t next : step.next) masses[next] = masses[index] * tree.steps[next].probability;
    if (index > 0 && diagram.nodes[step.node].is_decision()) courses[step.node].push_back({&step.known, masses[index]});
  }
  return courses;
}

class TurnFinder {
 public:
  TurnFinder(const Diagram& diagram, const MeasuringDecision& decision)
      : diagram_(diagram), results_(decision.results) {}

  // Adds what becomes of one later decision, under each combination of results.
  void compare(int decision, const std::vector<Course>& measured, const std::vector<Course>& blind) {
    std::map<Assignment, std::vector<Course>> by_results;
    for (const Course& course : measured) by_results[results_in(*course.known)].push_back(course);
    for (const auto& [results, courses] : by_results) {
      if (results == diagram_.nothing_known()) continue;
      std::map<std::string, std::vector<std::string>> conditions;  // For each change.
      double probability = 0;
      for (const Course& course : courses) {
        probability += course.probability;
        const std::string change = change_in(decision, *course.known, blind);
        if (!change.empty()) conditions[change].push_back(later_observations(*course.known, courses));
      }
      for (const auto& [change, where] : conditions) {
        Entry& entry = entries_[results];
        entry.probability = probability;
        entry.changes.push_back(change + (where.size() == courses.size() ? "" : " if " + join(where, " or ")));
      }
    }
  }

  std::vector<std::string> clauses() const {
    std::vector<std::string> found;
    found.reserve(entries_.size());
    for (const auto& [results, entry] : entries_) {
      found.push_back(fmt::format("{} (probability {}) {}", diagram_.describe(results), rounded(entry.probability, 3),
                                  join(entry.changes, ", and ")));
    }
    return found;
  }

 private:
  struct Entry {
    double probability = 0;
    std::vector<std::string> changes;
  };

  Assignment results_in(const Assignment& known) const {
    Assignment results = diagram_.nothing_known();
    for (const int node : results_) results[node] = known[node];
    return results;
  }

  // Two courses can be the same day's if they saw the same, wherever their different choices had no effect.
  bool compatible(const Assignment& left, const Assignment& right) const {
    std::vector<bool> affected(left.size());
    for (int index = 0; index < diagram_.size(); ++index) {
      const Node& node = diagram_.nodes[index];
      const bool differs = left[index] != right[index] && left[index] != kUnset && right[index] != kUnset;
      affected[index] = node.is_decision() ? differs
                                           : std::any_of(node.parents.begin(), node.parents.end(),
                                                         [&](int parent) { return affected[parent]; });
      if (differs && !affected[index]) return false;
    }
    return true;
  }

  std::string change_in(int decision, const Assignment& known, const std::vector<Course>& blind) const {
    std::vector<Course> otherwise;
    std::set<int> choices;
    for (const Course& course : blind) {
      if (!compatible(known, *course.known)) continue;
      otherwise.push_back(course);
      choices.insert((*course.known)[decision]);
    }
    const Node& node = diagram_.nodes[decision];
    const std::string& choice = node.values[known[decision]];
    if (choices.empty() || choices == std::set{known[decision]}) return "";
    if (choices.size() == 1)
      return fmt::format("turns {} from {} to {}", node.name, node.values[*choices.begin()], choice);
    std::vector<std::string> awaited;
    for (const int other : varying_observations(otherwise)) awaited.push_back(diagram_.nodes[other].name);
    return fmt::format("settles {} as {}, which would otherwise wait on {}", node.name, choice, join_some(awaited));
  }

  std::vector<int> varying_observations(const std::vector<Course>& courses) const {
    std::vector<int> nodes;
    for (int node = 0; node < diagram_.size(); ++node) {
      const auto differs = [&](const Course& course) { return (*course.known)[node] != (*courses[0].known)[node]; };
      if (diagram_.nodes[node].is_chance() && std::any_of(courses.begin(), courses.end(), differs))
        nodes.push_back(node);
    }
    return nodes;
  }

  // What tells this course from the others with the same results.
  std::string later_observations(const Assignment& known, const std::vector<Course>& courses) const {
    std::vector<std::string> parts;
    for (const int node : varying_observations(courses)) parts.push_back(diagram_.describe(node, known[node]));
    return join(parts, " and ");
  }

  const Diagram& diagram_;
  const std::vector<int>& results_;
  std::map<Assignment, Entry> entries_;
};

}  // namespace

Turns turns_of(const Diagram& diagram, const MeasuringDecision& decision, Assignment known, int measuring, int other) {
  const auto tree_after = [&](int option) {
    known[decision.decision] = option;
    return PolicyTree(diagram, solve(diagram, known), kMaxTracedSteps);
  };
  const PolicyTree measured = tree_after(measuring);
  const PolicyTree blind = tree_after(other);
  const auto measured_courses = courses_of(diagram, measured);
  const auto blind_courses = courses_of(diagram, blind);
  TurnFinder finder(diagram, decision);
  for (const int later : diagram.decisions) {
    if (measured_courses.contains(later) && blind_courses.contains(later))
      finder.compare(later, measured_courses.at(later), blind_courses.at(later));
  }
  return {finder.clauses(), measured.complete && blind.complete};
}

}  // namespace sortal::decide
