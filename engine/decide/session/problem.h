// A decision problem as loaded, from a theory and examples or from BIFXML, and the user's ways of naming its parts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/decide/explanation/explanation.h"
#include "engine/decide/learning/belief.h"
#include "engine/decide/session/options.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {

// The two sides of NODE=VALUE. Without a sign, the value is empty.
struct Setting {
  explicit Setting(const std::string& text);

  std::string node;
  std::string value;
};

// Runs `action`, and turns a Fault into a UsageError about this use of an option.
template <class Action>
void for_option(const char* option, const std::string& text, const Action& action) {
  try {
    action();
  } catch (const Fault& fault) {
    throw UsageError(fmt::format("{} {}: {}", spelled(option), text, fault.what()));
  }
}

class Problem {
 public:
  explicit Problem(const DecideOptions& options);

  const Diagram& diagram() const { return diagram_; }
  // Null for a diagram without a theory.
  const Explanation* explanation() const { return explanation_ ? &*explanation_ : nullptr; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<std::string>& notes() const { return notes_; }

  // These throw a Fault.
  Case bind(const std::vector<Term>& facts, const Place& place);
  // The diagram's name for a node that may be named with the example's objects.
  std::string general_name(const std::string& name) const;
  // Applies NODE=VALUE or NODE=VALUE:PROBABILITY. The other values share the rest in their present proportions.
  Belief believe(const Belief& belief, const std::string& setting) const;

 private:
  void load(const DecideOptions& options);
  void adjust(Diagram& diagram) const;

  DecideOptions options_;
  std::optional<Explanation> explanation_;
  Diagram diagram_;
  std::vector<std::string> warnings_;
  std::vector<std::string> notes_;
};

}  // namespace sortal::decide
