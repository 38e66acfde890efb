#include "engine/model/names.h"

#include <fmt/core.h>

#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

const char* name_of(Objective objective) { return objective == Objective::kMixture ? "mixture" : "partition"; }

const char* name_of(Effort effort) {
  constexpr const char* kNames[] = {"quick", "normal", "thorough"};
  return kNames[static_cast<size_t>(effort)];
}

const char* name_of(StopReason reason) {
  constexpr const char* kNames[] = {"converged", "effort", "time limit", "interrupted"};
  return kNames[static_cast<size_t>(reason)];
}

const char* name_of(Variances form) {
  constexpr const char* kNames[] = {"EEI", "VVI", "EEE", "VVV"};
  return kNames[static_cast<size_t>(form)];
}

const char* dependencies_name(const SearchOptions& options) {
  if (options.dependencies == DependencyKind::kNone) return options.covariance ? "covariance" : "none";
  return options.dependencies == DependencyKind::kTree ? "tree" : "maxent";
}

void set_dependencies(SearchOptions& options, std::string_view name) {
  options.covariance = name != "none";
  options.dependencies = name == "tree"     ? DependencyKind::kTree
                         : name == "maxent" ? DependencyKind::kMaxent
                                            : DependencyKind::kNone;
  if (name != dependencies_name(options))
    throw UsageError(fmt::format("{} takes none, covariance, tree or maxent, not '{}'", spelled("dependencies"), name));
}

Objective objective_named(std::string_view name) {
  for (const Objective objective : {Objective::kMixture, Objective::kPartition}) {
    if (name == name_of(objective)) return objective;
  }
  throw UsageError(fmt::format("{} takes mixture or partition, not '{}'", spelled("objective"), name));
}

Variances variances_named(std::string_view name) {
  for (const Variances form : {Variances::kEEI, Variances::kVVI, Variances::kEEE, Variances::kVVV}) {
    if (folded(name) == folded(name_of(form))) return form;
  }
  throw UsageError(fmt::format("{} takes EEI, VVI, EEE or VVV, not '{}'", spelled("variances"), name));
}

Effort effort_named(std::string_view name) {
  for (const Effort effort : {Effort::kQuick, Effort::kNormal, Effort::kThorough}) {
    if (name == name_of(effort)) return effort;
  }
  throw UsageError(fmt::format("{} takes quick, normal or thorough, not '{}'", spelled("effort"), name));
}

}  // namespace sortal
