#include "engine/decide/why/why_decision.h"

#include <algorithm>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/relevance.h"
#include "engine/decide/diagram/solver.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

constexpr size_t kMaxReasons = 12;

// Fills in, in order of time, the earlier decisions and the observations that some decision up to this one needs.
std::vector<Assignment> situations_before(const Diagram& diagram, int position, const Assignment& evidence) {
  std::vector<bool> needed(diagram.nodes.size());
  const auto requisite = requisite_observations(diagram, diagram.nothing_known());
  for (int earlier = 0; earlier <= position; ++earlier) {
    for (const int node : requisite[earlier]) needed[node] = true;
  }
  std::vector<Assignment> situations{evidence};
  for (const int node : diagram.known_before(position)) {
    if (evidence[node] != kUnset || !(needed[node] || diagram.nodes[node].is_decision())) continue;
    std::vector<std::pair<double, Assignment>> longer;
    for (Assignment& situation : situations) {
      if (diagram.nodes[node].is_decision()) {
        longer.emplace_back(1, complete_decisions(diagram, situation, diagram.position_of(node) + 1));
        continue;
      }
      const Factor joint = marginal(diagram, {node}, situation);
      for (situation[node] = 0; situation[node] < static_cast<int>(joint.size()); ++situation[node]) {
        if (joint.at(situation) > 0) longer.emplace_back(joint.at(situation), situation);
      }
    }
    if (longer.size() > kMaxReasons) {
      std::stable_sort(longer.begin(), longer.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
      longer.resize(kMaxReasons);
    }
    situations.clear();
    for (auto& [probability, situation] : longer) situations.push_back(std::move(situation));
  }
  return situations;
}

// The results of one instrument after which a later decision differs from what it would be without them.
std::vector<std::string> turning_results(const Diagram& diagram, int instrument, Assignment known) {
  const int position = diagram.nodes[instrument].known_from;
  const int decision = diagram.decisions[position];
  known = complete_decisions(diagram, std::move(known), position);
  const std::vector<double> chances = posterior(diagram, instrument, known);
  const int blind = best_option(option_values(diagram, decision, known));
  std::vector<std::string> results;
  for (int value = 0; value < static_cast<int>(chances.size()); ++value) {
    if (chances[value] == 0) continue;
    known[instrument] = value;
    const std::vector<double> values = option_values(diagram, decision, known);
    const int informed = best_option(values);
    if (values[informed] <= values[blind] + kTie) continue;
    const std::vector<std::string>& options = diagram.nodes[decision].values;
    results.push_back(fmt::format("{} (probability {}) turns {} from {} to {}", diagram.describe(instrument, value),
                                  rounded(chances[value], 3), diagram.nodes[decision].name, options[blind],
                                  options[informed]));
  }
  return results;
}

std::string measurement_sentences(const Diagram& diagram, int decision, Assignment known) {
  std::string text;
  for (const int instrument : diagram.known_before(diagram.decision_count() - 1)) {
    if (!diagram.nodes[instrument].is_chance() || !diagram.ancestors({instrument})[decision]) continue;
    std::string found;
    for (int option = 0; option < static_cast<int>(diagram.axis(decision).size); ++option) {
      known[decision] = option;
      const std::vector<std::string> results = turning_results(diagram, instrument, known);
      if (!results.empty())
        found += fmt::format(" After {}, {}.", diagram.describe(decision, option), join_some(results));
    }
    text += !found.empty() ? found
                           : fmt::format(" No result of {} changes {}.", diagram.nodes[instrument].name,
                                         diagram.nodes[diagram.decisions[diagram.nodes[instrument].known_from]].name);
  }
  return text;
}

DecisionReason reason_in(const Diagram& diagram, int decision, const Assignment& known, int taken) {
  DecisionReason reason{known, option_values(diagram, decision, known), 0, 0, {}};
  const std::vector<double>& values = reason.option_values;
  const std::vector<std::string>& options = diagram.nodes[decision].values;
  reason.choice = best_option(values);
  std::vector<std::string> rivals;
  for (size_t option = 0; option < values.size(); ++option) {
    if (static_cast<int>(option) == reason.choice) continue;
    const double lead = std::max(values[reason.choice] - values[option], 0.0);
    reason.margin = rivals.empty() ? lead : std::min(reason.margin, lead);
    rivals.push_back(fmt::format("{} for {}", rounded(values[option], 3), options[option]));
  }
  const std::string given = diagram.describe(known);
  reason.text = fmt::format("{}, {} is best: it is worth {}", given.empty() ? "With nothing known" : "Given " + given,
                            diagram.describe(decision, reason.choice), rounded(values[reason.choice], 3));
  if (!rivals.empty()) reason.text += " against " + join_some(rivals);
  reason.text += rivals.empty()          ? ", and is the only option."
                 : reason.margin <= kTie ? ", a tie that goes to the option written first."
                                         : fmt::format(", a margin of {}.", rounded(reason.margin, 3));
  if (taken != kUnset && values[taken] < values[reason.choice] - kTie) {
    reason.text +=
        fmt::format(" Choosing {} loses {}.", options[taken], rounded(values[reason.choice] - values[taken], 3));
  }
  reason.text += measurement_sentences(diagram, decision, known);
  return reason;
}

}  // namespace

std::vector<DecisionReason> why_decision(const Diagram& diagram, int decision, const Assignment& evidence) {
  const int position = diagram.position_of(decision);
  std::vector<DecisionReason> reasons;
  for (const Assignment& known : situations_before(diagram, position, evidence_before(diagram, evidence, position))) {
    reasons.push_back(reason_in(diagram, decision, known, evidence[decision]));
  }
  return reasons;
}

}  // namespace sortal::decide
