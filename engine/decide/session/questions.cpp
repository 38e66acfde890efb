#include "engine/decide/session/questions.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/decide/diagram/elimination.h"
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

void answer_event(const Diagram& diagram, int node, Assignment evidence, Json& answer) {
  if (evidence[node] == kUnset) {
    throw Fault(fmt::format("say which value to explain, as in {}={}.", diagram.nodes[node].name,
                            diagram.nodes[node].values[0]));
  }
  const std::vector<int> last = diagram.last_decisions();
  int needed = 0;
  for (int other = 0; other < diagram.size(); ++other) {
    if (evidence[other] != kUnset) needed = std::max(needed, last[other] + 1);
  }
  evidence = complete_decisions(diagram, std::move(evidence), needed);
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

void answer_belief(const Diagram& diagram, int index, const History& history, Json& answer) {
  const Node& node = diagram.nodes[index];
  const std::vector<int> hypotheses = diagram.hypotheses();
  const size_t which = std::find(hypotheses.begin(), hypotheses.end(), index) - hypotheses.begin();
  std::string text = fmt::format("The belief in {} ({}) started at {}.", node.name, join(node.values, " : "),
                                 odds_text(history.start.marginal_of(which)));
  if (history.reports.empty()) text += " No report has moved it, and a training example never does.";
  answer["kind"] = "belief";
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

Json answer_why(const Problem& problem, const History& history, const Case& known, const std::string& question) {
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
    answer_belief(diagram, node, history, answer);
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
