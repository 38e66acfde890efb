#include "engine/decide/why/why_decision.h"

#include <algorithm>
#include <cmath>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/open_decisions.h"
#include "engine/decide/diagram/relevance.h"
#include "engine/decide/diagram/strategy.h"
#include "engine/decide/why/turns.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

constexpr size_t kMaxReasons = 12;

// One way to arrive at a decision, as far as it has been filled in.
struct Approach {
  Assignment known;
  double log_probability = 0;
  std::shared_ptr<const Solution> solution;  // It holds until the next given fact.
};

// `chances` are in proportion to the probability of the facts under each option.
void take_best_option(const Diagram& diagram, int decision, const std::vector<double>& chances, Approach& approach) {
  const int position = diagram.position_of(decision);
  if (!approach.solution) {
    approach.solution = std::make_shared<Solution>(solve(diagram, evidence_before(diagram, approach.known, position)));
  }
  const DecisionRule& rule = approach.solution->rule_at(diagram, position);
  if (std::ranges::any_of(rule.situation, [&](const Axis& axis) { return approach.known[axis.node] == kUnset; })) {
    approach.known = complete_decisions(diagram, std::move(approach.known), position + 1);
    return;
  }
  std::vector<double> values = rule.option_values(approach.known);
  for (size_t option = 0; option < values.size(); ++option)
    values[option] = chances[option] > 0 ? values[option] : -HUGE_VAL;
  approach.known[decision] = best_option(values);
}

// An assignment has the size of the diagram, so one is copied only where its approach forks.
std::vector<Approach> likeliest_extensions(std::vector<Approach> approaches, int node,
                                           const std::vector<std::vector<double>>& chances_of) {
  struct Extension {
    size_t approach;
    int value;
    double log_probability;
  };
  std::vector<Extension> extensions;
  for (size_t from = 0; from < approaches.size(); ++from) {
    const std::vector<double>& chances = chances_of[from];
    for (int value = 0; value < std::ssize(chances); ++value) {
      if (chances[value] > 0)
        extensions.push_back({from, value, approaches[from].log_probability + std::log(chances[value])});
    }
  }
  if (extensions.size() > kMaxReasons) {
    std::ranges::stable_sort(extensions, std::greater(), &Extension::log_probability);
    extensions.resize(kMaxReasons);
  }
  std::vector<size_t> uses(approaches.size());
  for (const Extension& extension : extensions) ++uses[extension.approach];
  std::vector<Approach> longer;
  for (const auto& [from, value, log_probability] : extensions) {
    longer.push_back(--uses[from] == 0 ? std::move(approaches[from]) : Approach(approaches[from]));
    longer.back().known[node] = value;
    longer.back().log_probability = log_probability;
  }
  return longer;
}

// Fills in, in order of time, the earlier decisions and the observations that some decision up to this one needs.
std::vector<Approach> approaches_to(const Diagram& diagram, int position, const Assignment& evidence) {
  std::vector<bool> needed(diagram.nodes.size());
  const auto requisite = requisite_observations(diagram, diagram.nothing_known());
  for (int earlier = 0; earlier <= position; ++earlier) {
    for (const int node : requisite[earlier]) needed[node] = true;
  }
  std::vector<int> steps = diagram.known_before(position);
  std::erase_if(steps, [&](int node) {
    return evidence[node] != kUnset || !(needed[node] || diagram.nodes[node].is_decision());
  });
  const std::vector<std::vector<Factor>> ahead = likelihoods_ahead(diagram, evidence, steps);
  const std::vector<int> facts = facts_before(diagram, evidence);
  Posteriors posteriors(diagram, diagram.nothing_known());
  std::vector<Approach> approaches{{evidence, 0, nullptr}};
  int solved_facts = 0;
  for (size_t step = 0; step < steps.size(); ++step) {
    const int node = steps[step];
    std::vector<std::vector<double>> chances;
    chances.reserve(approaches.size());
    for (const Approach& approach : approaches) chances.push_back(posteriors.of(node, approach.known, ahead[step]));
    if (diagram.nodes[node].is_chance()) {
      approaches = likeliest_extensions(std::move(approaches), node, chances);
      continue;
    }
    const int known_facts = facts[diagram.position_of(node)];
    const bool after_fact = std::exchange(solved_facts, known_facts) != known_facts;
    for (size_t i = 0; i < approaches.size(); ++i) {
      if (after_fact) approaches[i].solution.reset();
      take_best_option(diagram, node, chances[i], approaches[i]);
    }
  }
  return approaches;
}

// In order of time. A long history is cut to its end.
std::string given_text(const Diagram& diagram, const Assignment& known) {
  constexpr size_t kMostShown = 12;
  std::vector<int> nodes;
  for (int node = 0; node < diagram.size(); ++node) {
    if (known[node] != kUnset) nodes.push_back(node);
  }
  const auto time = [&](int node) {
    return std::pair(diagram.nodes[node].known_from, diagram.nodes[node].is_chance());
  };
  std::stable_sort(nodes.begin(), nodes.end(), [&](int a, int b) { return time(a) < time(b); });
  const size_t hidden = nodes.size() > kMostShown + 1 ? nodes.size() - kMostShown : 0;
  std::string text = hidden > 0 ? fmt::format("{} earlier facts, ", hidden) : "";
  for (size_t i = hidden; i < nodes.size(); ++i) text += diagram.describe(nodes[i], known[nodes[i]]) + ", ";
  return text.empty() ? text : "Given " + text;
}

// Which utilities make the difference between two options, the largest first.
std::string gains_and_losses(const Diagram& diagram, int decision, Assignment known, int choice, int rival) {
  constexpr size_t kMostUtilities = 50;  // Each takes two passes over the diagram.
  std::vector<std::pair<double, const Node*>> differences;
  for (const Node& node : diagram.nodes) {
    if (node.is_utility()) differences.emplace_back(0, &node);
  }
  if (differences.size() > kMostUtilities) return "";
  for (const int option : {choice, rival}) {
    known[decision] = option;
    const Strategy strategy(diagram, solve(diagram, known));
    for (auto& [difference, node] : differences)
      difference += (option == choice ? 1 : -1) * strategy.mean(diagram, {node->table});
  }
  std::stable_sort(differences.begin(), differences.end(),
                   [](const auto& a, const auto& b) { return std::abs(a.first) > std::abs(b.first); });
  std::vector<std::string> gains;
  std::vector<std::string> losses;
  const double rounding = rounding_of(diagram);
  for (const auto& [difference, node] : differences) {
    if (std::abs(difference) <= rounding) continue;
    (difference > 0 ? gains : losses).push_back(fmt::format("{} in {}", rounded(std::abs(difference), 3), node->name));
  }
  if (gains.empty()) return "";
  return fmt::format("compared with {} it gains {}{}", diagram.nodes[decision].values[rival], join_some(gains),
                     losses.empty() ? "" : " and loses only " + join_some(losses));
}

// The option of highest value among those that `allowed` accepts, or kUnset.
template <class Allowed>
int best_among(const std::vector<double>& values, const Allowed& allowed) {
  int best = kUnset;
  for (int option = 0; option < static_cast<int>(values.size()); ++option) {
    if (allowed(option) && (best == kUnset || values[option] > values[best] + kTie)) best = option;
  }
  return best;
}

class DecisionExplainer {
 public:
  DecisionExplainer(const Diagram& diagram, int decision)
      : diagram_(diagram),
        decision_(decision),
        options_(diagram.nodes[decision].values),
        measuring_(diagram, decision) {}

  DecisionReason reason_in(const Assignment& known, int taken) const {
    DecisionReason reason{known, option_values(diagram_, decision_, known), 0, 0, {}};
    const std::vector<double>& values = reason.option_values;
    const int choice = reason.choice = best_option(values);
    reason.text = given_text(diagram_, known) + diagram_.describe(decision_, choice);
    const int second = best_among(values, [&](int option) { return option != choice; });
    if (second == kUnset) {
      reason.text += fmt::format(" is the only option. It is worth {}.", rounded(values[choice], 3));
      return reason;
    }
    reason.margin = std::max(values[choice] - values[second], 0.0);
    std::vector<std::string> rivals;
    for (int option = 0; option < static_cast<int>(values.size()); ++option) {
      if (option != choice) rivals.push_back(fmt::format("{} for {}", rounded(values[option], 3), options_[option]));
    }
    reason.text += fmt::format(" is best{} In all, {} is worth {} against {}, {}.", because(reason, second),
                               options_[choice], rounded(values[choice], 3), join_some(rivals),
                               reason.margin <= kTie ? "a tie that goes to the option written first"
                                                     : "a margin of " + rounded(reason.margin, 3));
    if (taken != kUnset && values[taken] < values[choice] - kTie)
      reason.text += fmt::format(" Choosing {} loses {}.", options_[taken], rounded(values[choice] - values[taken], 3));
    return reason;
  }

 private:
  // The rest of the first sentence, and any that go with it.
  std::string because(const DecisionReason& reason, int second) const {
    const std::vector<bool>& measures = measuring_.measures;
    const int choice = reason.choice;
    const int across =
        best_among(reason.option_values, [&](int option) { return measures[option] != measures[choice]; });
    const auto by_utilities = [&] {
      const std::string text = gains_and_losses(diagram_, decision_, reason.known, choice, second);
      return text.empty() ? "." : ", because " + text + ".";
    };
    if (measuring_.results.empty()) return by_utilities();
    const int rival = across == kUnset ? second : across;
    const auto [measured, blind] = measures[choice] ? std::pair(choice, rival) : std::pair(rival, choice);
    const Turns turns = turns_of(diagram_, measuring_, reason.known, measured, blind);
    const double cost = measuring_.costs[measured] - measuring_.costs[blind];
    const double gross = reason.option_values[measured] - reason.option_values[blind] + cost;
    std::vector<std::string> results;
    results.reserve(measuring_.results.size());
    for (const int node : measuring_.results) results.push_back(diagram_.nodes[node].name);
    if (turns.clauses.empty()) {
      const std::string useless =
          turns.complete ? fmt::format("result of {} changes a later decision.", join_some(results)) : "";
      if (useless.empty()) return by_utilities();
      return measures[choice] ? by_utilities() + " No " + useless : ", because no " + useless;
    }
    const std::string changes =
        join_some(turns.clauses, "; ") + (turns.complete ? "" : "; and perhaps later decisions");
    // If the results are not all that the option brings, they are not the reason.
    if (std::abs(reason.option_values[measured] - value_unseen(reason.known, measured) - gross) > rounding_of(diagram_))
      return by_utilities() + fmt::format(" After {}, {}.", diagram_.describe(decision_, measured), changes);
    if (measures[choice]) {
      return fmt::format(", because what it shows changes what is done: {}. That is worth {}, and costs {}.", changes,
                         rounded(gross, 3), rounded(cost, 3));
    }
    return fmt::format(", because {} would cost {} and be worth only {}. With it, {}.",
                       diagram_.describe(decision_, measured), rounded(cost, 3), rounded(gross, 3), changes);
  }

  // The option's value if its results were never seen.
  double value_unseen(Assignment known, int option) const {
    Diagram blind = diagram_;
    for (const int result : measuring_.results) blind.nodes[result].known_from = kNeverSeen;
    known[decision_] = option;
    return solve(blind, known).expected_utility;
  }

  const Diagram& diagram_;
  int decision_;
  const std::vector<std::string>& options_;
  MeasuringDecision measuring_;
};

}  // namespace

std::vector<DecisionReason> why_decision(const Diagram& diagram, int decision, const Assignment& evidence) {
  const int position = diagram.position_of(decision);
  const DecisionExplainer explainer(diagram, decision);
  std::vector<DecisionReason> reasons;
  for (const Approach& approach : approaches_to(diagram, position, evidence_before(diagram, evidence, position))) {
    reasons.push_back(explainer.reason_in(approach.known, evidence[decision]));
  }
  return reasons;
}

}  // namespace sortal::decide
