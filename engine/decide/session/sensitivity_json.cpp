#include "engine/decide/session/sensitivity_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

std::vector<std::string> value_names(const Diagram& diagram, const Parameter::Condition& condition) {
  std::vector<std::string> names;
  names.reserve(condition.values.size());
  for (const int value : condition.values) names.push_back(diagram.nodes[condition.parent].values[value]);
  return names;
}

std::string parameter_name(const Diagram& diagram, const Parameter& parameter) {
  const Node& node = diagram.nodes[parameter.node];
  std::vector<std::string> parts;
  parts.reserve(parameter.given.size());
  for (const Parameter::Condition& condition : parameter.given)
    parts.push_back(diagram.nodes[condition.parent].name + " = " + join_some(value_names(diagram, condition), " or "));
  if (!parameter.is_probability()) {
    return parts.empty() ? node.name : fmt::format("{}({})", node.origin ? "utility" : node.name, join(parts));
  }
  if (parts.empty() && node.origin && node.origin->rules.size() > 1)
    parts.push_back(fmt::format("line {}", parameter.place.line));
  return fmt::format("P({}{}{})", diagram.describe(parameter.node, parameter.value), parts.empty() ? "" : " | ",
                     join(parts));
}

Json range_end_json(const Diagram& diagram, const std::vector<DecisionPolicy>& policies, const RangeEnd& end) {
  Json result;
  result["expected_utility"] = end.expected_utility;
  if (!end.change) return result;
  const DecisionPolicy& policy = policies[end.change->position];
  const Situation& situation = policy.situations[end.change->situation];
  const Node& decision = diagram.nodes[policy.decision];
  Assignment given = diagram.nothing_known();
  for (size_t i = 0; i < policy.looks_at.size(); ++i) given[policy.looks_at[i]] = situation.given[i];
  result["decision"] = decision.name;
  result["given"] = assignment_json(diagram, given);
  result["from"] = decision.values[situation.choice];
  result["to"] = decision.values[end.change->option];
  return result;
}

// The distance to the nearer end, as a share of the number's size. A probability near 1 is measured by its complement,
// and a utility of 0 by the median size of the others.
double leeway_of(const Range& range, double usual_utility) {
  const double number = range.parameter.number;
  const double distance =
      std::min(range.low ? number - range.low->at : HUGE_VAL, range.high ? range.high->at - number : HUGE_VAL);
  if (range.parameter.is_probability()) return distance / std::min(number, 1 - number);
  return distance / (number != 0 ? std::abs(number) : usual_utility);
}

}  // namespace

Json ranges_json(const Diagram& diagram, const std::vector<DecisionPolicy>& policies,
                 const std::vector<Range>& ranges) {
  std::vector<double> sizes;
  for (const Range& range : ranges) {
    if (!range.parameter.is_probability() && range.parameter.number != 0)
      sizes.push_back(std::abs(range.parameter.number));
  }
  std::sort(sizes.begin(), sizes.end());
  std::vector<std::pair<double, const Range*>> order;
  order.reserve(ranges.size());
  for (const Range& range : ranges)
    order.emplace_back(leeway_of(range, sizes.empty() ? 1 : sizes[sizes.size() / 2]), &range);
  std::stable_sort(order.begin(), order.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  Json result = Json::array();
  for (const auto& [leeway, range] : order) {
    const Parameter& parameter = range->parameter;
    const Node& node = diagram.nodes[parameter.node];
    const bool probability = parameter.is_probability();
    Json& entry = result.emplace_back();
    entry["name"] = parameter_name(diagram, parameter);
    entry["kind"] = probability ? "probability" : "utility";
    entry["node"] = node.name;
    if (probability) entry["outcome"] = node.values[parameter.value];
    Json& given = entry["given"] = Json::object();
    for (const Parameter::Condition& condition : parameter.given)
      given[diagram.nodes[condition.parent].name] = value_names(diagram, condition);
    entry["place"] = parameter.place.text();
    entry["value"] = parameter.number;
    entry["low"] = range->low ? Json(range->low->at) : probability ? Json(0.0) : Json();
    entry["high"] = range->high ? Json(range->high->at) : probability ? Json(1.0) : Json();
    entry["leeway"] = std::isfinite(leeway) ? Json(leeway) : Json();
    if (range->low) entry["below"] = range_end_json(diagram, policies, *range->low);
    if (range->high) entry["above"] = range_end_json(diagram, policies, *range->high);
  }
  return result;
}

Json distribution_json(const UtilityDistribution& distribution) {
  Json result;
  result["mean"] = distribution.mean();
  result["standard_deviation"] = distribution.standard_deviation();
  for (const int percent : {5, 25, 50, 75, 95})
    result["percentiles"][std::to_string(percent)] = distribution.quantile(percent / 100.0);
  result["exact"] = distribution.exact;
  Json& outcomes = result["outcomes"];
  for (const UtilityDistribution::Outcome& outcome : distribution.outcomes) {
    Json& entry = outcomes.emplace_back();
    entry["utility"] = outcome.utility;
    entry["probability"] = outcome.probability;
  }
  return result;
}

Json measurements_json(const Diagram& diagram, const std::vector<MeasurementWorth>& worths) {
  Json result = Json::array();
  for (const MeasurementWorth& worth : worths) {
    Json& entry = result.emplace_back();
    entry["decision"] = diagram.nodes[worth.decision].name;
    entry["option"] = diagram.nodes[worth.decision].values[worth.option];
    entry["cost"] = worth.cost;
    entry["gross_worth"] = worth.gross_worth;
    entry["net_worth"] = worth.net_worth;
    entry["worth_if_free"] = worth.worth_if_free;
  }
  return result;
}

}  // namespace sortal::decide
