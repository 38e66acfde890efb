#include "engine/decide/session/analysis.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/decide/session/sensitivity_json.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

// About a millisecond of solving, and half a second of planning.
constexpr double kQuickCells = 3e5;
constexpr double kCellsForEachNode = 100;
constexpr size_t kQuickStates = 4'000'000;
// The ranges of a problem typed by hand, in a few hundredths of a second.
constexpr double kQuickRangeCells = 4e6;
constexpr double kSolvesForEachRange = 10;

double cost_of_solving(const Outlook& outlook) {
  constexpr double kSweptForEachCell = 10;  // Large tables are swept much faster than small ones are handled.
  return outlook.solution.work / kSweptForEachCell + kCellsForEachNode * outlook.stage.size();
}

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
  if (!options.information && cost_of_solving(outlook) * stage.size() > patience * kQuickCells) {
    notes.emplace_back(fmt::format("Left out the values of information, which take a solve each; ask with {}.",
                                   spelled("information")));
    return;
  }
  unless_too_large(options.information, "the values of information", notes, [&] {
    answer["instruments"] = worths_json(stage, values_of_instruments(stage, outlook.solution.expected_utility));
    answer["information"] = worths_json(stage, values_of_information(stage, outlook.solution.expected_utility));
    answer["measurements"] = measurements_json(stage, worths_of_measurements(stage, outlook.solution.expected_utility));
  });
}

void Analysis::add_distribution(Json& answer) const {
  const std::string left_out = fmt::format(
      "Left out the distribution of the utility, which is slow to find; ask with {}.", spelled("sensitivity"));
  const double quick = patience * kQuickCells;
  if (!options.sensitivity && outlook.solution.work + cost_of_solving(outlook) > quick)
    return notes.push_back(left_out);
  try {
    const Strategy strategy(outlook.acting.diagram, outlook.acting_solution);
    const size_t states =
        options.sensitivity ? options.limits.states : std::min(static_cast<size_t>(quick), options.limits.states);
    answer["distribution"] = distribution_json(utility_distribution(outlook.stage, strategy, states));
  } catch (const LimitError& error) {
    notes.push_back(options.sensitivity ? fmt::format("Left out the distribution: {}", error.what()) : left_out);
  }
}

void Analysis::add_sensitivity(Json& answer) const {
  const Diagram& stage = outlook.stage;
  const double most =
      options.sensitivity ? 100 * static_cast<double>(options.limits.states) : patience * kQuickRangeCells;
  const double ranges_in_reach = most / (kSolvesForEachRange * cost_of_solving(outlook));
  const std::optional<std::vector<Parameter>> parameters = parameters_of(stage, static_cast<size_t>(ranges_in_reach));
  if (!parameters) {
    notes.push_back(
        options.sensitivity
            ? fmt::format("Left out the ranges: the limit allows {:.0f} of them at this diagram's size. Raise {}.",
                          std::floor(ranges_in_reach), spelled("max-states"))
            : fmt::format(
                  "Left out the ranges within which the policy stays best, which take ten solves each; ask with {}.",
                  spelled("sensitivity")));
    return;
  }
  unless_too_large(options.sensitivity, "the ranges within which the policy stays best", notes, [&] {
    const bool planned = outlook.acting.planned_total.has_value();
    const auto policy = planned ? list_policy(stage, outlook.solution, options.limits.situations) : outlook.policy;
    const int threads = options.sensitivity || patience > 1 ? options.threads : 1;
    answer["sensitivity"] =
        ranges_json(stage, policy, find_ranges(stage, outlook.solution, policy, *parameters, threads));
    if (planned)
      notes.emplace_back("The ranges and worths are those of one stage solved alone, without looking ahead.");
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
