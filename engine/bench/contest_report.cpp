#include "engine/bench/contest_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/bench/standings.h"
#include "engine/html/page.h"
#include "engine/system/version.h"
#include "kernels/simd/simd_target.h"

namespace sortal {
namespace {

// Past this many seeds, further single runs would hide the medians.
constexpr size_t kMostRunsDrawn = 20;

const char* cost_name(Cost cost) { return cost == Cost::kSeconds ? "time" : "work"; }

std::string cost_text(double cost) { return std::isfinite(cost) ? fmt::format("{:.3g}", cost) : "-"; }

TextRow standings_header() {
  return {"strategy", "reached",     "best bits",  "median bits", "median K",
          "median s", "quartiles s", "expected s", "median work"};
}

std::vector<TextRow> standings_rows(const Heat& heat, const ContestRules& rules) {
  std::vector<TextRow> rows;
  for (size_t i = 0; i < heat.entrants.size(); ++i) {
    if (heat.entrants[i].runs.empty()) continue;
    const Standing s = standing_of(heat, heat.entrants[i], rules.tolerance);
    const std::string quartiles = cost_text(s.seconds.lower_quartile) + ", " + cost_text(s.seconds.upper_quartile);
    rows.push_back({rules.strategies[i], fmt::format("{} of {}", s.reached, s.runs),
                    fmt::format("{:.1f}", s.bits.least), fmt::format("{:.1f}", s.bits.median),
                    fmt::format("{:.0f}", s.classes.median), cost_text(s.seconds.median), quartiles,
                    cost_text(s.expected_seconds), cost_text(s.work.median)});
  }
  return rows;
}

std::string describe_heat(const Heat& heat, const ContestRules& rules) {
  return fmt::format("{} rows x {} columns; shortest {:.1f} bits, target {:.1f} bits", heat.rows, heat.columns,
                     shortest_bits(heat), target_bits(heat, rules.tolerance));
}

std::vector<std::string> refusal_lines(const Heat& heat, const ContestRules& rules) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < heat.entrants.size(); ++i) {
    const Entrant& entrant = heat.entrants[i];
    if (entrant.runs.empty()) lines.push_back(fmt::format("{} did not run: {}", rules.strategies[i], entrant.refusal));
  }
  return lines;
}

constexpr std::string_view kStandingsKey =
    "Seconds (s) and work are those needed to reach the target; a dash means that too few runs reached it.";

std::string aligned_rows(const std::vector<TextRow>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    text += fmt::format("  {:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string quiet_paragraph(std::string_view text) { return "<p class=\"note\">" + escape_html(text) + "</p>\n"; }
std::string side_by_side(const std::string& html) { return "<div class=\"grid\">\n" + html + "</div>\n"; }

std::string profile_chart(const Contest& contest, Cost cost) {
  LineChart chart;
  chart.title = fmt::format("By {}", cost_name(cost));
  chart.x_label = fmt::format("{} to target, as a multiple of the best strategy's", cost_name(cost));
  chart.y_label = "share of runs within that multiple";
  chart.x_scale = AxisScale::kLog;
  chart.steps = chart.y_from_zero = true;
  chart.series_names = contest.rules.strategies;
  for (Curve& profile : performance_profiles(contest, cost)) {
    chart.lines.push_back({chart.lines.size(), std::move(profile)});
  }
  return line_chart(chart);
}

std::string curves_chart(const Heat& heat, const ContestRules& rules, Cost cost) {
  LineChart chart;
  chart.title = fmt::format("Best length against {}", cost_name(cost));
  chart.x_label = cost == Cost::kSeconds ? "seconds" : "work";
  chart.y_label = "bits above the shortest found";
  chart.x_scale = AxisScale::kLog;
  chart.y_scale = AxisScale::kLogFromZero;
  chart.steps = true;
  chart.series_names = rules.strategies;
  const double shortest = shortest_bits(heat);
  for (size_t strategy = 0; strategy < heat.entrants.size(); ++strategy) {
    std::vector<Curve> gaps;
    for (const ContestRun& run : heat.entrants[strategy].runs) {
      Curve& gap = gaps.emplace_back(best_so_far(run, heat.rows, cost));
      for (ChartPoint& step : gap) step.y = std::max(step.y - shortest, 0.0);
      if (gaps.size() <= kMostRunsDrawn) chart.lines.push_back({strategy, gap, true});
    }
    chart.lines.push_back({strategy, median_curve(gaps)});
  }
  return line_chart(chart);
}

std::string moves_html(const Heat& heat, const ContestRules& rules) {
  std::string charts;
  for (size_t strategy = 0; strategy < heat.entrants.size(); ++strategy) {
    if (heat.entrants[strategy].runs.empty()) continue;
    std::vector<ChartBar> bars;
    for (const MoveTally& tally : standing_of(heat, heat.entrants[strategy], rules.tolerance).moves) {
      if (tally.tries == 0) continue;
      bars.push_back({tally.move, static_cast<double>(tally.wins) / tally.tries,
                      fmt::format("{} of {}", tally.wins, tally.tries), strategy});
    }
    if (!bars.empty()) charts += bar_chart(rules.strategies[strategy], bars, 1);
  }
  return charts.empty() ? charts : html_element("h3", "Each move's wins and tries") + side_by_side(charts);
}

std::string heat_html(const Heat& heat, const ContestRules& rules) {
  std::string html = html_element("h2", heat.table) + html_element("p", describe_heat(heat, rules));
  html += html_table(standings_header(), standings_rows(heat, rules)) + quiet_paragraph(kStandingsKey);
  for (const std::string& line : refusal_lines(heat, rules)) html += quiet_paragraph(line);
  html += side_by_side(curves_chart(heat, rules, Cost::kSeconds) + curves_chart(heat, rules, Cost::kWork));
  html += quiet_paragraph(
      "Bold lines are medians over the seeds, and faint ones single runs. A curve starts with the first length of the "
      "whole table, and keeps its last value after its run has ended.");
  return html + moves_html(heat, rules);
}

}  // namespace

std::string contest_text(const Contest& contest) {
  std::string text = describe_rules(contest.rules) + "\n";
  for (const Heat& heat : contest.heats) {
    std::vector<TextRow> rows = standings_rows(heat, contest.rules);
    rows.insert(rows.begin(), standings_header());
    text += fmt::format("\n{}: {}\n{}", heat.table, describe_heat(heat, contest.rules), aligned_rows(rows));
    for (const std::string& line : refusal_lines(heat, contest.rules)) text += "  " + line + "\n";
  }
  return fmt::format("{}\n{}\n", text, kStandingsKey);
}

std::string contest_html(const Contest& contest) {
  constexpr std::string_view kTitle = "Search strategies compared";
  std::string html = html_element("h1", kTitle);
  html += quiet_paragraph(fmt::format("Sortal {} on {}; {}.", version(), simd_target(), describe_rules(contest.rules)));
  html += html_element("h2", "Performance profiles");
  html += side_by_side(profile_chart(contest, Cost::kSeconds) + profile_chart(contest, Cost::kWork));
  html += quiet_paragraph(
      "Each table and seed is one race. The left end shows how often a strategy was the first to the target, and the "
      "right end how often it got there at all. Higher is better.");
  for (const Heat& heat : contest.heats) html += heat_html(heat, contest.rules);
  return html_page(kTitle, html);
}

}  // namespace sortal
