// What can be said about a solved stage beyond its policy.
#pragma once

#include <string>
#include <vector>

#include "engine/decide/session/json_parts.h"
#include "engine/decide/session/options.h"
#include "engine/decide/session/outlook.h"

namespace sortal::decide {

// Each function adds its fields to `answer`. A part that was not asked for by name, and is slow or passes a limit,
// is left out with a line in `notes`.
struct Analysis {
  void add_totals(Json& answer) const;
  void add_information(Json& answer) const;
  void add_distribution(Json& answer) const;
  void add_sensitivity(Json& answer) const;
  void add_thresholds(Json& answer) const;

  const Diagram& base;
  const Belief& belief;
  const Outlook& outlook;
  const DecideOptions& options;
  PlanOptions plan;
  double patience;  // How many times the usual work still counts as quick.
  std::vector<std::string>& notes;
};

}  // namespace sortal::decide
