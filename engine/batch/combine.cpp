#include "engine/batch/combine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "engine/analysis/class_overlap.h"
#include "engine/fit/label_file.h"
#include "engine/model/model_file.h"
#include "engine/model/names.h"
#include "engine/output/result_folder.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

// What runs must share for their lengths to be compared.
struct Subject {
  uint64_t rows = 0;
  std::vector<double> table;
  std::string objective;
  bool all_columns = false;
};

// The sums over all rows, and the length of each column alone. No search and no dependency changes those.
std::vector<double> figures_of_table(const std::filesystem::path& folder) {
  const Background background = load_model(folder).shaping.background;
  std::vector<double> figures(background.total.values().begin(), background.total.values().end());
  for (const ColumnBackground& column : background.columns) figures.push_back(column.nats);
  return figures;
}

class RunList {
 public:
  explicit RunList(Combination& combination) : runs_(combination.runs), warnings_(combination.warnings) {}

  const Subject& subject() const { return subject_; }

  void add(const std::filesystem::path& folder) {
    if (!std::filesystem::exists(folder)) throw InputError(fmt::format("there is no folder {}", folder.string()));
    if (!std::filesystem::is_regular_file(folder / kSummaryFile)) return leave_out(folder, "it holds no results");
    if (!folders_.insert(std::filesystem::canonical(folder)).second) return leave_out(folder, "it is given twice");
    try {
      add_summary(folder, nlohmann::ordered_json::parse(read_file(folder / kSummaryFile)));
    } catch (const nlohmann::ordered_json::exception& error) {
      throw InputError(
          fmt::format("{} is not the summary of a fit: {}", (folder / kSummaryFile).string(), error.what()));
    }
  }

 private:
  void leave_out(const std::filesystem::path& folder, const std::string& reason) {
    warnings_.push_back(fmt::format("{} is left out: {}", folder.string(), reason));
  }

  void add_summary(const std::filesystem::path& folder, const nlohmann::ordered_json& summary) {
    if (summary.contains("combined")) return leave_out(folder, "it holds a combination, and not a run");
    const auto& options = summary.at("options");
    if (options.value("estimate", "") == "ml") {
      throw InputError(
          fmt::format("{} is a fit by maximum likelihood, and runs are compared by message length; give "
                      "one fit more --starts instead",
                      folder.string()));
    }
    check_subject(folder,
                  {summary.at("rows"), figures_of_table(folder), options.at("objective"), options.at("all_columns")});
    const bool partition = subject_.objective == name_of(Objective::kPartition);
    const ComparedRun& run = runs_.emplace_back(ComparedRun{
        folder, summary.at("seed"), summary.at("k"),
        partition ? summary.at("bits").at("total") : summary.at("mixture_bits"), summary.at("stop_reason")});
    if (run.stop_reason == name_of(StopReason::kInterrupted)) {
      warnings_.push_back(fmt::format("{} was interrupted; run it again to finish it", folder.string()));
    }
    if (const auto [twin, fresh] = seeds_.emplace(std::pair(run.seed, options.dump()), folder.string()); !fresh) {
      warnings_.push_back(fmt::format("{} and {} have the same seed and options, so their agreement says nothing",
                                      twin->second, folder.string()));
    }
  }

  void check_subject(const std::filesystem::path& folder, const Subject& subject) {
    if (runs_.empty()) subject_ = subject;
    const bool same_message = subject.objective == subject_.objective && subject.all_columns == subject_.all_columns;
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-6 + 1e-9 * std::abs(a); };
    const bool same_table =
        subject.rows == subject_.rows &&
        std::equal(subject.table.begin(), subject.table.end(), subject_.table.begin(), subject_.table.end(), close);
    if (same_message && same_table) return;
    throw InputError(fmt::format("{} and {} cannot be compared: they differ in {}", runs_[0].folder.string(),
                                 folder.string(),
                                 same_message ? "their table, or in how it was read" : "--objective or --all-columns"));
  }

  std::vector<ComparedRun>& runs_;
  std::vector<std::string>& warnings_;
  Subject subject_;
  std::set<std::filesystem::path> folders_;
  std::map<std::pair<uint64_t, std::string>, std::string> seeds_;
};

// Hubert and Arabie's.
double adjusted_rand_index(const ClassOverlap& overlap, double rows) {
  const auto pairs_in = [](double count) { return count * (count - 1) / 2; };
  double both = 0;
  double first = 0;
  double second = 0;
  for (const ClassOverlap::Pair& pair : overlap.pairs) both += pairs_in(pair.mass);
  for (const double mass : overlap.first_mass) first += pairs_in(mass);
  for (const double mass : overlap.second_mass) second += pairs_in(mass);
  if (both == first && both == second) return 1;
  const double by_chance = first * second / pairs_in(rows);
  return (both - by_chance) / ((first + second) / 2 - by_chance);
}

void compare_with_best(const Dataset& rows, const GivenLabels& other, ComparedRun& run, Combination& combination) {
  const size_t classes = combination.classes.size();
  const ClassOverlap overlap(rows.table, combination.labels, classes, other.labels, other.names.size());
  run.adjusted_rand_index = adjusted_rand_index(overlap, static_cast<double>(rows.total_rows));
  std::vector<double> jaccard(classes);
  std::vector<Label> match(classes);
  for (const auto& [first, second, mass] : overlap.pairs) {
    const double similarity = mass / (overlap.first_mass[first] + overlap.second_mass[second] - mass);
    if (similarity > jaccard[first]) match[first] = second;
    jaccard[first] = std::max(jaccard[first], similarity);
  }
  for (size_t k = 0; k < classes; ++k) {
    combination.classes[k].jaccard += jaccard[k] / static_cast<double>(combination.others());
  }
  for (size_t row = 0; row < other.labels.size(); ++row) {
    combination.votes[row] += other.labels[row] == match[combination.labels[row]] ? 1 : 0;
  }
}

}  // namespace

Combination combine_runs(const std::vector<std::string>& folders, int threads) {
  Combination combination;
  RunList list(combination);
  for (const std::string& folder : folders) list.add(folder);
  std::vector<ComparedRun>& runs = combination.runs;
  if (runs.size() < 2) {
    std::string message = "give the folders of at least two runs of 'sortal fit'";
    for (const std::string& warning : combination.warnings) message += "; " + warning;
    throw InputError(message);
  }
  std::stable_sort(runs.begin(), runs.end(), [](const auto& a, const auto& b) { return a.bits < b.bits; });

  Dataset rows;  // With no columns.
  rows.total_rows = list.subject().rows;
  rows.table.append(Block(rows.table.schema(), rows.total_rows));
  GivenLabels best = read_labels(runs[0].folder / "labels.csv", rows, threads);
  for (std::string& name : best.names) combination.classes.push_back({std::move(name)});
  combination.labels = std::move(best.labels);
  for (const Label label : combination.labels) ++combination.classes[label].rows;
  combination.votes.resize(rows.total_rows);

  // A search with fractional memberships stops a little short of its optimum.
  const bool exact = list.subject().objective == name_of(Objective::kPartition);
  const double same_bits = runs[0].bits + (exact ? 1e-6 + 1e-12 * runs[0].bits : 1 + 1e-6 * runs[0].bits);
  for (ComparedRun& run : runs) {
    run.reached_best = run.bits <= same_bits;
    if (&run == runs.data()) continue;
    compare_with_best(rows, read_labels(run.folder / "labels.csv", rows, threads), run, combination);
  }
  return combination;
}

}  // namespace sortal
