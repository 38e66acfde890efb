#include <nlohmann/json.hpp>

#include "engine/analysis/analysis_data.h"
#include "engine/analysis/analysis_text.h"
#include "engine/analysis/grouping.h"
#include "engine/analysis/newick.h"
#include "engine/cli/analysis_options.h"
#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/search_options.h"
#include "engine/output/summary_json.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_tree_options(po::options_description& options) {
  options.add_options()("cut", po::value<int64_t>()->value_name("K"), "show the groups that are left at K classes");
  options.add_options()("newick", po::bool_switch(), "print the tree in Newick's notation");
  add_analysis_options(options, "with --cut: save the model whose classes are those groups");
}

ExitStatus run_tree(const Invocation& invocation) {
  const std::optional<size_t> cut = count_option(invocation, "cut", 1, kMaxClasses);
  const std::optional<std::string> path = analysis_output(invocation);
  if (path && !cut) throw UsageError("-o saves the model at one cut of the tree; choose it with --cut K");
  const ClassModel saved = open_model(invocation);
  const Model& model = saved.predictor().model();
  const MergeTree tree = merge_tree(model, invocation.threads);
  const bool json = invocation.flag("json");
  if (invocation.flag("newick")) {
    if (cut || json) throw UsageError("--newick prints the whole tree; leave out --cut and --json");
    print_result(newick_text(model, tree));
    return ExitStatus::kDone;
  }
  if (!cut) {
    print_result(json ? json_text(tree_json(model, tree)) : tree_text(model, tree));
    return ExitStatus::kDone;
  }
  const std::vector<Label> groups = groups_by_mass(model.shaping.statistics, tree.cut(*cut));
  if (path) save_groups(*path, model, groups);
  print_result(json ? json_text(groups_json(model, groups)) : groups_text(model, groups));
  return ExitStatus::kDone;
}

}  // namespace

Command tree_command() {
  return {"tree", "MODEL", "merge the classes two at a time, and cut the tree at any number", add_tree_options,
          run_tree};
}

}  // namespace sortal
