#include "engine/decide/session/analysis.h"

#include <fmt/core.h>

#include "engine/system/option_spelling.h"

#include <nlohmann/json.hpp>

namespace sortal::decide {
namespace {

// About a millisecond of solving, and half a second of planning.
constexpr double kQuickCells = 3e5;
constexpr double kCellsForEachNode = 100;
constexpr size_t kQuickStates = 4'000'000;

template <class Part>
void unless_too_large(bool required, const char* name, std::vector<std::string>& notes, const Part& part) {
  try {
    part();
  } catch (const LimitError& error) {
    if (required) throw;
    notes.push_back(fmt::format("Left out {}: {}", name, error.what()));
  }
}

}  // namespace

void Analysis::add_totals(Json& answer) const {
  const auto stages = static_cast<double>(plan.stages);
  const double never_learning = stages * outlook.solution.expected_utility;
  answer["expected_total"] = never_learning;
  if (!can_learn(belief, plan)) return;
  Json totals;
  totals["never_learning"] = never_learning;
  unless_too_large(false, "the total stage by stage", notes, [&] {
    PlanOptions alone = plan;
    alone.look_ahead = false;
    const StageTree tree(base, belief);
    totals["stage_by_stage"] = Plan(tree, belief, alone).total();
  });
  if (outlook.acting.planned_total) totals["look_ahead"] = *outlook.acting.planned_total;
  unless_too_large(false, "the total if told the hypotheses", notes, [&] {
    Diagram told = outlook.stage;
    for (const int hypothesis : told.hypotheses()) told.nodes[hypothesis].known_from = 0;
    totals["told"] = stages * solve(told).expected_utility;
  });
  answer["expected_total"] = totals.value(plan.look_ahead ? "look_ahead" : "stage_by_stage", Json());
  answer["totals"] = std::move(totals);
}

void Analysis::add_information(Json& answer) const {
  const Diagram& stage = outlook.stage;
  if (!options.information && (outlook.solution.work + kCellsForEachNode * stage.size()) * stage.size() > kQuickCells) {
    notes.emplace_back(fmt::format("Left out the values of information, which take a solve each; ask with {}.",
                                   spelled("information")));
    return;
  }
  unless_too_large(options.information, "the values of information", notes, [&] {
    answer["instruments"] = worths_json(stage, values_of_instruments(stage, outlook.solution.expected_utility));
    answer["information"] = worths_json(stage, values_of_information(stage, outlook.solution.expected_utility));
  });
}

void Analysis::add_thresholds(Json& answer) const {
  const std::vector<int> hypotheses = base.hypotheses();
  if (hypotheses.empty()) return;
  if (!options.thresholds && outlook.acting.states * hypotheses.size() > kQuickStates) {
    notes.emplace_back(
        fmt::format("Left out the beliefs at which the policy changes, which take a dozen plans; ask with {}.",
                    spelled("thresholds")));
    return;
  }
  unless_too_large(options.thresholds, "the beliefs at which the policy changes", notes, [&] {
    PlanOptions search = plan;
    search.look_ahead = outlook.acting.planned_total.has_value();
    const StageTree tree(base, belief);
    Json found = Json::array();
    for (size_t which = 0; which < hypotheses.size(); ++which) {
      const std::vector<double> shares = belief.marginal_of(which);
      if (shares.size() != 2 || shares[0] == 0 || shares[1] == 0) continue;
      for (const Threshold& threshold : find_thresholds(tree, belief, which, search)) {
        found.push_back(threshold_json(base, tree, hypotheses[which], threshold));
      }
    }
    answer["thresholds"] = std::move(found);
  });
}

}  // namespace sortal::decide
