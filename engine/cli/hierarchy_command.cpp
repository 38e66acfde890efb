#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/analysis/analysis_data.h"
#include "engine/analysis/analysis_text.h"
#include "engine/cli/analysis_options.h"
#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/search_options.h"
#include "engine/output/summary_json.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_hierarchy_options(po::options_description& options) {
  add_analysis_options(options, "save the model whose classes are the groups of one level");
  options.add_options()("level", po::value<int64_t>()->value_name("N"), "with -o: the level to save (default: 2)");
  add_fit_options(options, Task::kHierarchy);
}

ExitStatus run_hierarchy(const Invocation& invocation) {
  const std::optional<size_t> level = count_option(invocation, "level", 2, kMaxClasses);
  const std::optional<std::string> path = analysis_output(invocation);
  if (level && !path) throw UsageError("--level chooses the level to save; name a file for it with -o FILE");
  const ClassModel saved = open_model(invocation);
  const Model& model = saved.predictor().model();
  const std::vector<HierarchyLevel> levels = class_hierarchy(model, fit_plan(invocation, Task::kHierarchy).search);
  print_result(invocation.flag("json") ? json_text(hierarchy_json(model, levels)) : hierarchy_text(model, levels));
  if (!path) return ExitStatus::kDone;
  if (level.value_or(2) > levels.size() + 1) {
    throw UsageError(
        fmt::format("there is no level {} to save; sortal tree --cut K makes any number of groups", level.value_or(2)));
  }
  save_groups(*path, model, levels[level.value_or(2) - 2].groups);
  return ExitStatus::kDone;
}

}  // namespace

Command hierarchy_command() {
  return {"hierarchy", "MODEL", "find classes of classes, level upon level", add_hierarchy_options, run_hierarchy};
}

}  // namespace sortal
