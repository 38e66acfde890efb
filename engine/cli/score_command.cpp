// The commands that measure given partitions: one alone, or two against each other.
#include <nlohmann/json.hpp>

#include "engine/cli/console.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/fit/label_file.h"
#include "engine/output/summary_json.h"
#include "engine/output/summary_text.h"

namespace sortal {
namespace {

void add_score_options(po::options_description& options) {
  add_fit_options(options, Task::kScore);
  add_table_options(options);
}

// The last `partitions` operands are files of labels, and those before them the table.
std::vector<PartitionScore> score_operands(const Invocation& invocation, int partitions) {
  const auto first_labels = invocation.operands.end() - partitions;
  const FitPlan plan = fit_plan(invocation, Task::kScore);
  const ReadOptions& reading = plan.reading;
  SearchOptions options = plan.search;
  Collective alone;
  const Dataset data = read_dataset({invocation.operands.begin(), first_labels}, reading, alone);
  options.counts_of = parts_of_total(data.columns);
  const Shards rows(data.table, alone, invocation.threads);
  for (const std::string& note : data.notes) print_log(note);
  std::vector<PartitionScore> scores;
  for (auto path = first_labels; path != invocation.operands.end(); ++path) {
    const GivenLabels given = read_labels(*path, data, invocation.threads);
    scores.push_back(score_labels(rows, given.parts, rows.count(given.parts, given.part_count), options));
  }
  return scores;
}

ExitStatus run_score(const Invocation& invocation) {
  print_result(json_text(score_json(score_operands(invocation, 1)[0])));
  return ExitStatus::kDone;
}

ExitStatus run_odds(const Invocation& invocation) {
  const std::vector<PartitionScore> scores = score_operands(invocation, 2);
  const double nats = scores[1].length.total() - scores[0].length.total();
  const bool tied = std::abs(nats) <= 1e-12 * scores[0].length.total();
  nlohmann::ordered_json json;
  json["favours"] = tied ? "neither" : nats > 0 ? "first" : "second";
  json["odds"] = odds_text(std::abs(nats));
  json["log2_odds"] = to_bits(nats);
  json["first"] = score_json(scores[0]);
  json["second"] = score_json(scores[1]);
  print_result(json_text(json));
  return ExitStatus::kDone;
}

}  // namespace

Command score_command() {
  return {"score", "DATA... LABELS", "give the message length of anyone's partition, as JSON", add_score_options,
          run_score};
}

Command odds_command() {
  return {"odds", "DATA... FIRST SECOND", "give the odds between two partitions of one table, as JSON",
          add_score_options, run_odds};
}

}  // namespace sortal
