#include "engine/decide/why/why_absent.h"

#include <cmath>
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

std::string proof_standing(const ProvedNode& last) {
  return fmt::format("{} of the example's facts, with probability {}", last.facts,
                     rounded(std::exp(last.log_probability)));
}

std::string losing_proof(const Explanation::Lesson& lesson, const std::string& node,
                         const std::vector<ProvedNode>& proof) {
  std::vector<std::string> steps;
  steps.reserve(proof.size());
  for (const ProvedNode& step : proof)
    steps.push_back(fmt::format("{} by line {}", step.atom.text(), step.clause->place.line));
  return fmt::format(
      "{} is absent because the best proof of {} that held it lost. That proof ({}) used {}. The chosen "
      "proof used {}.",
      node, lesson.example.file, join_some(steps), proof_standing(proof.back()),
      proof_standing(lesson.search.chosen.nodes.back()));
}

}  // namespace

std::string why_absent(const Explanation& explanation, const std::string& name) {
  const std::string predicate = name.substr(0, name.find('('));
  bool exhaustive = true;
  bool plain = false;
  for (const Clause& fact : explanation.general().context) plain = plain || fact.atom().name == predicate;
  for (const Explanation::Lesson& lesson : explanation.lessons()) {
    exhaustive = exhaustive && lesson.search.exhaustive;
    for (const Clause& fact : lesson.example.plain) plain = plain || fact.atom().name == predicate;
    const auto& holders = lesson.search.best_holding;
    if (const auto exact = holders.find(name); exact != holders.end()) return losing_proof(lesson, name, exact->second);
    for (const auto& [node, proof] : holders) {
      if (node.substr(0, node.find('(')) == predicate) return losing_proof(lesson, node, proof);
    }
  }
  for (const Clause& clause : explanation.theory().database().clauses()) {
    if (clause.atom().name != predicate) continue;
    if (explanation.theory().is_uncertain(clause.atom().predicate())) {
      if (explanation.lessons().empty())
        return fmt::format("{} is absent because no utility, observation or hypothesis depends on it in this case.",
                           name);
      return fmt::format(
          "{} is absent because no proof of the example{} held it, it is no part of an instrument that "
          "reads a node of the diagram, and it plays no part in what a decision can gain or lose.",
          name, exhaustive ? "" : " that could have won");
    }
    plain = true;
  }
  if (!plain) throw Fault(fmt::format("neither the theory nor the example has {}. Check its spelling.", predicate));
  bool needed = false;
  for (const Term& precondition : explanation.general().preconditions)
    needed = needed || precondition.name == predicate;
  return fmt::format("{} is not a node because it is plain: nothing about it is uncertain. It is {} precondition.",
                     name, needed ? "a" : "not a");
}

}  // namespace sortal::decide
