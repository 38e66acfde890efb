#include "engine/bench/records.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/bench/standings.h"
#include "engine/model/names.h"
#include "engine/system/version.h"
#include "engine/table/csv_cell.h"
#include "kernels/simd/simd_target.h"

namespace sortal {
namespace {

using OrderedJson = nlohmann::ordered_json;

struct Recorder {
  Records standings{
      "standings",
      {"table", "strategy", "runs", "reached", "best_bits", "median_bits", "worst_bits", "median_k", "seconds_q1",
       "seconds_median", "seconds_q3", "expected_seconds", "work_q1", "work_median", "work_q3"},
      {}};
  Records runs{
      "runs",
      {"table", "strategy", "seed", "k", "bits", "seconds", "work", "stop", "seconds_to_target", "work_to_target"},
      {}};
  Records traces{"traces", {"table", "strategy", "seed", "seconds", "work", "rows", "k", "bits"}, {}};
  Records moves{"moves", {"table", "strategy", "seed", "move", "tries", "wins"}, {}};

  void add_standing(const Heat& heat, const std::string& strategy, const Standing& s) {
    standings.rows.push_back({heat.table, strategy, s.runs, s.reached, s.bits.least, s.bits.median, s.bits.most,
                              static_cast<uint64_t>(s.classes.median), s.seconds.lower_quartile, s.seconds.median,
                              s.seconds.upper_quartile, s.expected_seconds, s.work.lower_quartile, s.work.median,
                              s.work.upper_quartile});
  }

  void add_run(const Heat& heat, const std::string& strategy, const ContestRun& run, double target) {
    const auto to_target = [&](Cost cost) { return cost_to_target(best_so_far(run, heat.rows, cost), target); };
    runs.rows.push_back({heat.table, strategy, run.seed, run.classes, run.bits, run.seconds, run.work,
                         name_of(run.stop), to_target(Cost::kSeconds), to_target(Cost::kWork)});
    for (const TracePoint& point : run.trace) {
      traces.rows.push_back(
          {heat.table, strategy, run.seed, point.seconds, point.work, point.rows, point.classes, to_bits(point.nats)});
    }
    for (const MoveTally& tally : run.moves) {
      moves.rows.push_back({heat.table, strategy, run.seed, tally.move, tally.tries, tally.wins});
    }
  }
};

void append_field(std::string& line, const Records::Field& field) {
  if (const auto* text = std::get_if<std::string>(&field)) {
    append_csv_cell(line, *text);
  } else if (const auto* whole = std::get_if<uint64_t>(&field)) {
    line += std::to_string(*whole);
  } else if (std::isfinite(std::get<double>(field))) {
    line += fmt::format("{}", std::get<double>(field));
  }
}

OrderedJson records_json(const Records& records) {
  OrderedJson list = OrderedJson::array();
  for (const std::vector<Records::Field>& row : records.rows) {
    OrderedJson& object = list.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      std::visit([&](const auto& value) { object[records.header[i]] = value; }, row[i]);
    }
  }
  return list;
}

OrderedJson rules_json(const ContestRules& rules) {
  const SearchOptions& search = rules.search;
  return {{"strategies", rules.strategies},
          {"first_seed", search.seed},
          {"seeds", rules.seeds},
          {"time_limit", search.time_limit},
          {"work_limit", search.work_limit.value_or(INFINITY)},
          {"stop_early", !search.use_whole_budget},
          {"tolerance", rules.tolerance},
          {"objective", name_of(search.message.objective)},
          {"all_columns", search.message.all_columns},
          {"effort", name_of(search.effort)},
          {"classes", search.classes},
          {"max_classes", search.max_classes},
          {"threads", search.threads}};
}

OrderedJson heat_json(const Heat& heat, const ContestRules& rules) {
  OrderedJson refusals = OrderedJson::object();
  for (size_t i = 0; i < heat.entrants.size(); ++i) {
    if (heat.entrants[i].runs.empty()) refusals[rules.strategies[i]] = heat.entrants[i].refusal;
  }
  return {{"table", heat.table},
          {"rows", heat.rows},
          {"columns", heat.columns},
          {"shortest_bits", shortest_bits(heat)},
          {"target_bits", target_bits(heat, rules.tolerance)},
          {"refusals", refusals}};
}

}  // namespace

std::vector<Records> contest_records(const Contest& contest) {
  const ContestRules& rules = contest.rules;
  Recorder recorder;
  for (const Heat& heat : contest.heats) {
    const double target = target_bits(heat, rules.tolerance);
    for (size_t i = 0; i < heat.entrants.size(); ++i) {
      const Entrant& entrant = heat.entrants[i];
      if (entrant.runs.empty()) continue;
      recorder.add_standing(heat, rules.strategies[i], standing_of(heat, entrant, rules.tolerance));
      for (const ContestRun& run : entrant.runs) recorder.add_run(heat, rules.strategies[i], run, target);
    }
  }
  return {recorder.standings, recorder.runs, recorder.traces, recorder.moves};
}

std::string records_csv(const Records& records) {
  std::string csv;
  for (const std::string& name : records.header) csv += name + ",";
  csv.back() = '\n';
  for (const std::vector<Records::Field>& row : records.rows) {
    for (const Records::Field& field : row) {
      append_field(csv, field);
      csv += ',';
    }
    csv.back() = '\n';
  }
  return csv;
}

std::string contest_json(const Contest& contest, const std::vector<Records>& records) {
  OrderedJson document = {{"version", version()}, {"simd", simd_target()}, {"rules", rules_json(contest.rules)}};
  for (const Heat& heat : contest.heats) document["tables"].push_back(heat_json(heat, contest.rules));
  for (const Records& table : records) document[table.name] = records_json(table);
  // A file's name need not be UTF-8.
  return document.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

}  // namespace sortal
