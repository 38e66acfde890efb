#include "engine/decide/session/questions.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/diagram/open_decisions.h"
#include "engine/decide/why/why_absent.h"
#include "engine/decide/why/why_decision.h"
#include "engine/decide/why/why_event.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

void answer_decision(const Diagram& diagram, int node, const Assignment& evidence, Json& answer) {
  std::vector<std::string> sentences;
  answer["kind"] = "decision";
  for (const DecisionReason& reason : why_decision(diagram, node, evidence)) {
    Json& entry = answer["situations"].emplace_back();
    entry["given"] = assignment_json(diagram, reason.known);
    entry["choice"] = diagram.nodes[node].values[reason.choice];
    entry["values"] = by_value(diagram.nodes[node], reason.option_values);
    entry["margin"] = reason.margin;
    sentences.push_back(reason.text);
  }
  answer["text"] = join(sentences, "\n");
}

// Takes for the best each open decision that the evidence comes after.
Assignment with_implied_decisions(const Diagram& diagram, const Assignment& evidence) {
  return complete_decisions(diagram, evidence, decisions_behind(diagram, evidence));
}

void answer_event(const Diagram& diagram, int node, Assignment evidence, Json& answer) {
  if (evidence[node] == kUnset) {
    throw Fault(fmt::format("say which value to explain, as in {}={}.", diagram.nodes[node].name,
                            diagram.nodes[node].values[0]));
  }
  evidence = with_implied_decisions(diagram, evidence);
  Assignment before = evidence;
  before[node] = kUnset;
  const std::string given = diagram.describe(before);
  std::string text =
      fmt::format("{}, {} had probability {}. It came about in one of these ways:",
                  given.empty() ? "With nothing known" : "Given " + given, diagram.describe(node, evidence[node]),
                  rounded(posterior(diagram, node, before)[evidence[node]], 3));
  answer["kind"] = "event";
  answer["given"] = assignment_json(diagram, before);
  for (const Cause& cause : why_event(diagram, node, evidence)) {
    Json& entry = answer["causes"].emplace_back();
    entry["probability"] = cause.probability;
    entry["clause"] = cause.clause;
    entry["place"] = cause.place;
    entry["trace"] = cause.trace;
    text += fmt::format("\n  With probability {}, by {}: {}", rounded(cause.probability, 3), cause.place, cause.clause);
    for (const std::string& line : cause.trace) text += "\n      " + line;
  }
  answer["text"] = text;
}

std::string odds_text(const std::vector<double>& numbers) {
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (const double number : numbers) parts.push_back(rounded(number, 4));
  return join(parts, " : ");
}

// How facts that no report has taught would move the belief.
std::string belief_given(const Diagram& diagram, int node, const Assignment& facts, Json& answer) {
  require_possible(diagram, facts);
  const Assignment evidence = with_implied_decisions(diagram, facts);
  const std::vector<double> before = posterior(diagram, node, diagram.nothing_known());
  const std::vector<double> after = posterior(diagram, node, evidence);
  const double chance = probability_of(diagram, evidence);
  std::vector<double> likelihoods(before.size());
  for (size_t value = 0; value < before.size(); ++value)
    likelihoods[value] = before[value] > 0 ? chance * after[value] / before[value] : 0;
  answer["given"] = assignment_json(diagram, evidence);
  answer["likelihoods"] = by_value(diagram.nodes[node], likelihoods);
  answer["belief"] = by_value(diagram.nodes[node], after);
  return fmt::format(
      "Given {}, the belief in {} ({}) is {}, because these facts have likelihoods {}. Without them it is {}.",
      diagram.describe(evidence), diagram.nodes[node].name, join(diagram.nodes[node].values, " : "), odds_text(after),
      odds_text(likelihoods), odds_text(before));
}

void answer_belief(const Diagram& diagram, int index, const History& history, const Assignment& facts, Json& answer) {
  const Node& node = diagram.nodes[index];
  const std::vector<int> hypotheses = diagram.hypotheses();
  const size_t which = std::find(hypotheses.begin(), hypotheses.end(), index) - hypotheses.begin();
  answer["kind"] = "belief";
  const std::vector<double> now =
      history.reports.empty() ? history.start.marginal_of(which) : history.reports.back().belief_after[which];
  answer["belief"] = by_value(node, now);
  std::string text = facts != diagram.nothing_known() ? belief_given(diagram, index, facts, answer)
                                                      : fmt::format("The belief in {} ({}) is {}.", node.name,
                                                                    join(node.values, " : "), odds_text(now));
  text +=
      history.reports.empty()
          ? " That is where it started: no report has moved it, and a training example never does."
          : fmt::format(" It started at {}, and these reports moved it:", odds_text(history.start.marginal_of(which)));
  answer["prior"] = by_value(node, history.start.marginal_of(which));
  Json reports = Json::array();
  for (const ReportRecord& report : history.reports) {
    const std::vector<double>& likelihoods = report.likelihoods[which];
    const bool has_ratio = likelihoods.size() == 2 && likelihoods[1] > 0;
    Json& entry = reports.emplace_back();
    entry["place"] = report.place;
    entry["likelihoods"] = by_value(node, likelihoods);
    if (has_ratio) entry["ratio"] = likelihoods[0] / likelihoods[1];
    entry["belief"] = by_value(node, report.belief_after[which]);
    text += fmt::format("\n  {} ({}) had likelihoods {}{}, which left {}.", report.place, report.evidence,
                        odds_text(likelihoods),
                        has_ratio ? ", a ratio of " + rounded(likelihoods[0] / likelihoods[1], 4) : "",
                        odds_text(report.belief_after[which]));
  }
  answer["reports"] = std::move(reports);
  answer["text"] = text;
}

}  // namespace

void require_possible(const Diagram& diagram, const Assignment& evidence) {
  if (probability_of(diagram, evidence) > 0) return;
  throw Fault(fmt::format("this has probability zero: {}. Correct it, or let the theory allow it.",
                          diagram.describe(evidence)));
}

Json answer_why(const Problem& problem, const History& history, const Case& known, bool reported,
                const std::string& question) {
  const Diagram& diagram = known.diagram;
  const Setting setting(question);
  const std::string name = problem.general_name(setting.node);
  Json answer;
  answer["question"] = question;
  if (problem.explanation() && !diagram.find(name) && !diagram.find(name.substr(0, name.find('(')))) {
    answer["kind"] = "absent";
    answer["text"] = why_absent(*problem.explanation(), name);
    return answer;
  }
  const int node = diagram.require(name);
  Assignment evidence = known.evidence;
  if (!setting.value.empty()) evidence[node] = diagram.require_value(node, setting.value);
  if (diagram.nodes[node].hypothesis) {
    answer_belief(diagram, node, history, reported ? diagram.nothing_known() : known.evidence, answer);
  } else if (diagram.nodes[node].is_decision()) {
    require_possible(diagram, known.evidence);
    answer_decision(diagram, node, evidence, answer);
  } else {
    require_possible(diagram, evidence);
    answer_event(diagram, node, std::move(evidence), answer);
  }
  return answer;
}

}  // namespace sortal::decide
