#include "engine/decide/session/answer_page.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/decide/session/drawings.h"
#include "engine/decide/session/json_wording.h"
#include "engine/decide/wording.h"
#include "engine/html/charts.h"
#include "engine/html/page.h"

namespace sortal::decide {
namespace {

constexpr size_t kMostChartedRanges = 12;
constexpr size_t kMostTableRows = 2000;

std::string folded_away(std::string_view title, const std::string& html) {
  return "<details>" + html_element("summary", title) + html + "</details>\n";
}

std::string short_number(const Json& number) { return significant(number.get<double>()); }

bool has_some(const Json& summary, const char* key) { return summary.contains(key) && !summary[key].empty(); }

std::string first_step(const Json& policies) {
  if (policies.empty() || policies[0]["situations"].empty()) return "";
  const Json& first = policies[0];
  const Json& choice = first["situations"][0]["choice"];
  for (const Json& situation : first["situations"]) {
    if (situation["choice"] != choice) return filled("The choice of {decision} depends on {looks_at}. ", first);
  }
  return fmt::format("{} {} = {}. ", policies.size() == 1 ? "Choose" : "Start with", plain(first["decision"]),
                     plain(choice));
}

std::string advice_html(const Json& summary) {
  std::string advice = first_step(summary["policy"]);
  const bool staged = summary["stages_left"] != 1;
  const Json& mean = summary.contains("distribution") ? summary["distribution"]["mean"] : summary["expected_utility"];
  advice += fmt::format("The best policy has an expected utility of {}{}", short_number(mean),
                        staged ? " in this stage" : "");
  if (staged && summary["expected_total"].is_number())
    advice +=
        fmt::format(", and {} over {} stages", short_number(summary["expected_total"]), plain(summary["stages_left"]));
  std::string html = "<p><b>" + escape_html(advice) + ".</b></p>\n";
  if (has_some(summary, "sensitivity")) {
    const Json& closest = summary["sensitivity"][0];
    html += html_element(
        "p", closest["leeway"].is_null()
                 ? fmt::format("No one number can change the {}, however far it moves.", ranged_policy(summary))
                 : fmt::format("The closest call is {}, which is {}: the {} holds for {}.", plain(closest["name"]),
                               short_number(closest["value"]), ranged_policy(summary), range_text(closest)));
  }
  if (summary.contains("explanation") && has_some(summary["explanation"], "preconditions"))
    html += html_element("p",
                         filled("The diagram is for any case with {preconditions}.", summary["explanation"]) +
                             filled_if("figures_for", " These figures are for {figures_for}.", summary["explanation"]));
  for (const auto& belief : summary["belief"].items())
    html += html_element("p", fmt::format("Belief in {}: {}.", belief.key(), plain(belief.value())));
  for (const Json& warning : summary["warnings"]) html += html_element("p", "Warning: " + plain(warning));
  for (const Json& note : summary["notes"]) html += html_note(plain(note));
  for (const Json& answer : summary.value("why", Json::array())) {
    html += html_element("h2", filled("Why {question}?", answer)) + "<p style=\"white-space: pre-wrap\">" +
            escape_html(plain(answer["text"])) + "</p>\n";
  }
  return html;
}

std::string policy_table(const Json& summary) {
  std::vector<TextRow> rows;
  bool all = true;
  for (const Json& policy : summary["policy"]) {
    all = all && policy["listed"] == "all";
    for (const Json& situation : policy["situations"]) {
      all = all && rows.size() < kMostTableRows;
      if (rows.size() == kMostTableRows) break;
      std::vector<std::string> values;
      for (const auto& option : situation["values"].items())
        values.push_back(option.key() + " " + short_number(option.value()));
      rows.push_back({plain(policy["decision"]), plain(situation["given"], " = "), plain(situation["choice"]),
                      join_some(values), short_number(situation["probability"])});
    }
  }
  if (rows.empty()) return "";
  return folded_away(
      all ? "Every situation, with each option's value" : "Some of the situations, with each option's value",
      html_table({"Decision", "Given", "Choice", "Values", "Probability"}, rows, 4));
}

std::string distribution_html(const Json& distribution) {
  constexpr size_t kMostBars = 16;
  const Json& outcomes = distribution["outcomes"];
  std::vector<ChartBar> bars;
  if (outcomes.size() <= kMostBars) {
    for (const Json& outcome : outcomes)
      bars.push_back({short_number(outcome["utility"]), outcome["probability"], {}, 0});
  } else {
    // The bulk gets bands between round numbers, and each thin tail one bar.
    const double low = distribution["percentiles"]["5"];
    const double high = distribution["percentiles"]["95"];
    const sortal::Axis axis(AxisScale::kLinear, low, high);
    std::vector<double> edges;
    for (const double tick : axis.ticks()) {
      if (!edges.empty()) edges.push_back((edges.back() + tick) / 2);
      edges.push_back(tick);
    }
    bars.push_back({"under " + axis.tick_label(edges[0]), 0, {}, 0});
    for (size_t i = 0; i < edges.size(); ++i) {
      const std::string end = i + 1 < edges.size() ? " to " + axis.tick_label(edges[i + 1]) : " or more";
      bars.push_back({axis.tick_label(edges[i]) + end, 0, {}, 0});
    }
    for (const Json& outcome : outcomes) {
      const auto band = std::upper_bound(edges.begin(), edges.end(), outcome["utility"].get<double>()) - edges.begin();
      bars[band].value += outcome["probability"].get<double>();
    }
    while (bars.back().value == 0) bars.pop_back();
    while (bars.front().value == 0) bars.erase(bars.begin());
  }
  for (ChartBar& bar : bars) bar.value_text = percentage(bar.value);
  std::reverse(bars.begin(), bars.end());
  return html_element("h2", "What may come of it") +
         html_element("p",
                      fmt::format("The mean is {}, and the standard deviation {}.", short_number(distribution["mean"]),
                                  short_number(distribution["standard_deviation"]))) +
         bar_chart("The chance of each utility", bars);
}

std::string ranges_chart(const Json& ranges, bool probabilities) {
  std::vector<ChartRange> rows;
  for (const Json& range : ranges) {
    if ((range["kind"] == "probability") != probabilities || range["leeway"].is_null()) continue;
    if (rows.size() == kMostChartedRanges) break;
    const double value = range["value"];
    const double origin = probabilities ? 0 : value;
    const auto end = [&](const char* key, double open) {
      return range[key].is_null() ? open : range[key].get<double>() - origin;
    };
    rows.push_back({plain(range["name"]), significant(value), range_text(range), end("low", -HUGE_VAL), value - origin,
                    end("high", HUGE_VAL)});
  }
  if (rows.empty()) return "";
  return range_chart(probabilities ? "Probabilities" : "Utilities and costs",
                     probabilities ? "probability" : "change from the present value", rows);
}

std::string sensitivity_html(const Json& summary) {
  const Json& ranges = summary["sensitivity"];
  std::vector<TextRow> rows;
  size_t free = 0;
  for (const Json& range : ranges) {
    free += range["leeway"].is_null() ? 1 : 0;
    const auto change = [&](const char* side) { return range.contains(side) ? change_text(range[side]) : ""; };
    rows.push_back(
        {plain(range["name"]), short_number(range["value"]), range_text(range), change("below"), change("above")});
  }
  std::string note = fmt::format(
      "Each bar is the range in which the {} stays best while the other numbers stay as they are. The dot is the "
      "present value, and the closest calls come first.",
      ranged_policy(summary));
  if (free > 0) note += fmt::format(" Of the {} numbers, {} may take any value.", ranges.size(), free);
  return html_element("h2", "How far each number may move") + html_note(note) + ranges_chart(ranges, true) +
         ranges_chart(ranges, false) +
         folded_away("Every number, and what changes beyond its range",
                     html_table({"Number", "Now", "Policy holds for", "Below that", "Above that"}, rows, 5));
}

std::string worths_table(const Json& summary, const char* key, const TextRow& header) {
  constexpr size_t kMostWorths = 12;
  std::vector<Json> worths = summary.value(key, Json::array());
  std::erase_if(worths, [](const Json& worth) { return worth["worth"] == 0; });
  std::stable_sort(worths.begin(), worths.end(), [](const Json& a, const Json& b) { return a["worth"] > b["worth"]; });
  std::vector<TextRow> rows;
  for (size_t i = 0; i < std::min(worths.size(), kMostWorths); ++i)
    rows.push_back({plain(worths[i]["node"]), plain(worths[i]["before"]), short_number(worths[i]["worth"])});
  if (worths.size() > rows.size()) rows.push_back({fmt::format("and {} more", worths.size() - rows.size()), "", ""});
  return rows.empty() ? "" : html_table(header, rows, 2);
}

std::string information_html(const Json& summary) {
  std::vector<TextRow> rows;
  for (const Json& worth : summary.value("measurements", Json::array())) {
    rows.push_back({filled("{decision} = {option}", worth), short_number(worth["gross_worth"]),
                    short_number(worth["cost"]), short_number(worth["net_worth"])});
  }
  std::string html =
      rows.empty() ? "" : html_table({"Measurement", "Price worth paying", "Cost", "Adds at that cost"}, rows);
  html += worths_table(summary, "information", {"If it were known", "Before", "Gain"});
  html += worths_table(summary, "instruments", {"If it could not be seen", "Before", "Loss"});
  return html.empty() ? html
                      : html_element("h2", "What information is worth") + "<div class=\"grid\">" + html + "</div>\n";
}

}  // namespace

std::string answer_page(const std::string& title, const Json& summary, const Diagram& base, const Outlook& outlook) {
  std::string html = html_element("h1", title) + advice_html(summary);
  html += html_element("h2", "The diagram") + diagram_drawing(base);
  if (!base.decisions.empty()) {
    html += html_element("h2", outlook.acting.planned_total ? "The policy, looking ahead" : "The policy") +
            policy_drawing(outlook) + policy_table(summary);
  }
  if (has_some(summary, "sensitivity")) html += sensitivity_html(summary);
  if (summary.contains("distribution")) html += distribution_html(summary["distribution"]);
  return html_page(title, html + information_html(summary));
}

}  // namespace sortal::decide
