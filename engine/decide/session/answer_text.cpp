#include "engine/decide/session/answer_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/decide/session/json_wording.h"
#include "engine/decide/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

template <class Line>
std::string section(const char* title, const Json& summary, const char* key, const Line& line) {
  if (!summary.contains(key) || summary[key].empty()) return "";
  std::string text = title;
  for (const Json& entry : summary[key]) text += line(entry);
  return text;
}

std::string belief_text(const Json& belief) {
  std::vector<std::string> parts;
  for (const auto& item : belief.items()) parts.push_back(item.key() + ": " + plain(item.value()));
  return join(parts, "; ");
}

std::string example_text(const Json& example) {
  return filled(
             "Explanation of {file}: it uses {facts_used} of the facts about nodes, and has probability "
             "{probability}\n",
             example) +
         section("", example, "proof", [](const Json& step) { return filled("  {atom}  (line {line})\n", step); }) +
         filled_if("unused_facts", "  Not needed: {unused_facts}\n", example) +
         filled("\nGeneral rule\n  {rule}\n\n", example);
}

std::string node_text(const Json& node) {
  const std::vector<std::string> values = node["values"];
  const std::string seen = node.value("seen_before", "") == "end"
                               ? "; seen at the end"
                               : filled_if("seen_before", "; seen before {seen_before}", node);
  return filled("  {name}: {kind} (", node) + join_some(values) + ")" +
         filled_if("parents", "; depends on {parents}", node) + seen +
         (node.contains("operational") ? filled("; operational as {operational}", node) : "") + "\n";
}

std::string decision_text(const Json& policy) {
  std::string text = filled("  {decision}\n", policy);
  for (const Json& situation : policy["situations"]) {
    const bool followed = situation["probability"].get<double>() > 0;
    text += "    " + filled_if("given", "{given}: ", situation) + filled("{choice}  ({values})", situation);
    text += situation["given"].empty() ? "\n"
            : followed                 ? filled("  probability {probability}\n", situation)
                                       : "  off the best path\n";
  }
  if (policy["listed"] == "on_policy")
    text += fmt::format("    Situations off the best path are not listed; raise {}.\n", spelled("max-situations"));
  if (policy["listed"] == "none")
    text += filled(
        fmt::format("    Up to {{combinations}} situations, too many to list; raise {}.\n", spelled("max-situations")),
        policy);
  return text;
}

std::string threshold_text(const Json& threshold) {
  return filled("  P({hypothesis} = {value}) = ", threshold) + rounded(threshold["belief"], 4) + "\n" +
         section("", threshold, "changes", [](const Json& change) {
           return filled("    {decision}", change) + filled_if("given", " given {given}", change) +
                  filled(": {below} below, {above} above\n", change);
         });
}

void append_branches(const Json& tree, size_t depth, std::string& text) {
  if (!tree.contains("branches")) return;
  for (const Json& branch : tree["branches"]) {
    text += std::string(2 * depth, ' ') + plain(tree["node"]) + filled(" = {value}", branch) +
            filled_if("probability", " (probability {probability})", branch) + filled(": {expected_utility}", branch) +
            (branch.value("chosen", false) ? "  <- best\n" : "\n");
    append_branches(branch, depth + 1, text);
  }
}

std::string totals_text(const Json& summary) {
  std::string text = filled("\nExpected utility of one stage: {expected_utility}\n", summary);
  if (summary.contains("explanation"))
    text += filled_if("figures_for", "These figures are for {figures_for}\n", summary["explanation"]);
  if (!summary["belief"].empty()) text += "Belief in " + belief_text(summary["belief"]) + "\n";
  if (summary["stages_left"] != 1)
    text += filled_if("expected_total", "Expected total over {stages_left} stages: {expected_total}\n", summary);
  if (!summary.contains("totals")) return text;
  const Json& totals = summary["totals"];
  return text + filled("  never learning {never_learning}", totals) +
         filled_if("stage_by_stage", ", stage by stage {stage_by_stage}", totals) +
         filled_if("look_ahead", ", looking ahead {look_ahead}", totals) +
         filled_if("told", ", told the truth {told}", totals) + "\n";
}

std::string distribution_text(const Json& summary) {
  constexpr size_t kMostListed = 12;
  if (!summary.contains("distribution")) return "";
  const Json& distribution = summary["distribution"];
  const Json& outcomes = distribution["outcomes"];
  const std::string text = filled(
      "\nUtility of one stage under the policy: mean {mean}, standard deviation {standard_deviation}\n", distribution);
  if (outcomes.size() <= kMostListed) {
    return text + section("", distribution, "outcomes", [](const Json& outcome) {
             return filled("  {utility}: probability {probability}\n", outcome);
           });
  }
  const std::string percentiles = plain(distribution["percentiles"], ": ");
  if (distribution["exact"] == false) return text + fmt::format("  percentiles, roughly: {}\n", percentiles);
  return text + fmt::format("  {} to {}; percentiles {}\n", plain(outcomes.front()["utility"]),
                            plain(outcomes.back()["utility"]), percentiles);
}

std::string sensitivity_text(const Json& summary, bool list_all) {
  constexpr size_t kUsuallyListed = 8;
  if (!summary.contains("sensitivity") || summary["sensitivity"].empty()) return "";
  std::string text =
      fmt::format("\nThe {} stays best while one number moves, the closest calls first\n", ranged_policy(summary));
  size_t listed = 0;
  for (const Json& range : summary["sensitivity"]) {
    if (!list_all && (listed == kUsuallyListed || range["leeway"].is_null())) break;
    ++listed;
    text += filled("  {name} = {value}: ", range) + range_text(range);
    for (const char* side : {"below", "above"}) {
      if (range.contains(side)) text += fmt::format("; {}, {}", side, change_text(range[side]));
    }
    text += '\n';
  }
  const size_t rest = summary["sensitivity"].size() - listed;
  if (rest == 0) return text;
  const bool bounded = !summary["sensitivity"][listed]["leeway"].is_null();
  return text + fmt::format("  {} {} {}; {} lists all.\n", rest, listed == 0 ? "in all" : "more",
                            bounded ? "may move further" : "may take any value", spelled("sensitivity"));
}

std::string simulation_text(const Json& simulation) {
  std::string text =
      filled("\nSimulation of {runs} runs\n  mean total {mean_total}, standard error {standard_error}\n", simulation);
  if (!simulation["mean_final_belief"].empty())
    text += "  mean final belief in " + belief_text(simulation["mean_final_belief"]) + "\n";
  return text + filled("  the policy changed in {runs_with_change} runs", simulation) +
         filled_if("mean_stages_to_change",
                   ", after a mean of {mean_stages_to_change} stages (median {median_stages_to_change})", simulation) +
         "\n";
}

}  // namespace

std::string reply_text(const Json& reply) {
  if (reply.contains("question")) return filled("Why {question}?\n{text}\n", reply);
  const std::string ignored = filled_if("ignored", "  Not in the diagram, so ignored: {ignored}\n", reply);
  if (!reply.contains("stage")) return filled("Best now: {decision} = {choice}  ({values})\n", reply) + ignored;
  const std::string belief = reply["belief"].empty() ? "" : "belief in " + belief_text(reply["belief"]) + "; ";
  return filled("Stage {stage}: {given}\n", reply) + ignored + "  Now " + belief +
         filled("expected utility {expected_utility}\n", reply) +
         (reply["policy_changed"] ? section("  The policy has changed:\n", reply, "policy", decision_text) : "");
}

std::string summary_text(const Json& summary, bool list_all) {
  std::string text = section("", summary, "why", [](const Json& answer) { return reply_text(answer) + "\n"; });
  if (summary.contains("explanation")) text += section("", summary["explanation"], "examples", example_text);
  text += fmt::format("Diagram of {} nodes", summary["nodes"].size());
  if (summary.contains("explanation"))
    text += filled_if("preconditions", ", for any case with {preconditions}", summary["explanation"]);
  text += section("\n", summary, "nodes", node_text);
  if (summary.contains("explanation"))
    text += filled_if("added", "  Beyond the example, for what the decisions can also gain or lose: {added}\n",
                      summary["explanation"]);
  text += section("\n", summary, "replies", reply_text) + totals_text(summary);
  text += section(summary["look_ahead"] ? "\nPolicy, looking ahead, with each option's value\n"
                                        : "\nPolicy, with each option's value\n",
                  summary, "policy", decision_text);
  text += distribution_text(summary) + sensitivity_text(summary, list_all);
  text += section("\nThe price worth paying for each measurement\n", summary, "measurements", [](const Json& worth) {
    return filled(
        "  {decision} = {option}: up to {gross_worth}  (it costs {cost}, and adds {net_worth} to the expected "
        "utility)\n",
        worth);
  });
  text += section("\nWorth of each instrument\n", summary, "instruments", [](const Json& worth) {
    return filled("  {node}: {worth}  ({expected_utility} without it)\n", worth);
  });
  text += section("\nValue of information\n", summary, "information", [](const Json& worth) {
    return filled("  {node}, before {before}: {worth}  ({expected_utility} with it)\n", worth);
  });
  text += section("\nThe policy changes at\n", summary, "thresholds", threshold_text);
  if (summary.contains("tree")) {
    text += filled("\nDecision tree: {leaves} leaves, {leaves_under_policy} under the best policy\n", summary["tree"]);
    append_branches(summary["tree"]["root"], 1, text);
  }
  if (summary.contains("simulation")) text += simulation_text(summary["simulation"]);
  return text + section("\n", summary, "notes", [](const Json& note) { return plain(note) + "\n"; });
}

}  // namespace sortal::decide
