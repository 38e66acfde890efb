// What to solve, and what to report about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/decide/limits.h"

namespace sortal::decide {

// A NODE is named as in the answer, such as density(B); or by its predicate alone; or with an example's objects.
struct DecideOptions {
  std::string path;                   // A theory, or a diagram in BIFXML.
  std::vector<std::string> examples;  // Paths. Without one, the whole theory is solved.
  std::string reports;                // A path, or empty. They are applied before anything is reported.

  bool look_ahead = false;
  std::optional<size_t> stages;          // In place of the theory's.
  std::vector<std::string> without;      // NODE: never seen.
  std::vector<std::string> beliefs;      // NODE=VALUE, or NODE=VALUE:PROBABILITY, in place of a hypothesis's prior.
  std::vector<std::string> hypotheses;   // NODE: keeps its value through all stages.
  std::vector<std::string> seen_at_end;  // NODE: seen after the last decision.

  bool tree = false;
  // Values of information, sensitivities and thresholds are reported if they are quick to find. These ask for them at
  // any cost.
  bool information = false;
  bool sensitivity = false;
  bool thresholds = false;
  std::vector<std::string> why;    // NODE or NODE=VALUE.
  std::vector<std::string> given;  // NODE=VALUE: what `why` takes as known.

  size_t runs = 0;                 // Of a simulation.
  std::vector<std::string> truth;  // NODE=VALUE. Hypotheses left out are drawn from the belief in each run.
  uint64_t seed = 1;

  Limits limits;
  int threads = 1;
};

}  // namespace sortal::decide
