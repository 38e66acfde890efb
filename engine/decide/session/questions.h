// Answers a why-question, whose kind follows from the node that it names.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/session/json_parts.h"
#include "engine/decide/session/problem.h"

namespace sortal::decide {

// What one report taught.
struct ReportRecord {
  std::string place;
  std::string evidence;
  // For each hypothesis and value:
  std::vector<std::vector<double>> likelihoods;
  std::vector<std::vector<double>> belief_after;
};

struct History {
  Belief start;
  std::vector<ReportRecord> reports;
};

// The question is NODE or NODE=VALUE. The case's diagram holds the belief of its time. `reported` says that
// the history has the case already. Throws a Fault.
Json answer_why(const Problem& problem, const History& history, const Case& known, bool reported,
                const std::string& question);

// Throws a Fault if the evidence has probability zero.
void require_possible(const Diagram& diagram, const Assignment& evidence);

}  // namespace sortal::decide
