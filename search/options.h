// What a search is asked to do, and what it answers.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "kernels/families.h"
#include "kernels/length.h"

namespace sortal {

enum class Effort : uint8_t { kQuick, kNormal, kThorough };

// Of normal columns under maximum likelihood, as mclust names them: Equal or Varying among the classes, and without
// covariances (I) or with them.
enum class Variances : uint8_t { kEEI, kVVI, kEEE, kVVV };
inline bool is_shared(Variances form) { return form == Variances::kEEI || form == Variances::kEEE; }
inline bool has_covariances(Variances form) { return form == Variances::kEEE || form == Variances::kVVV; }

// A mixture that was fitted before, under the schema of the rows to be searched.
struct EarlierMixture {
  Structure structure;
  Statistics statistics;
};

struct SearchOptions {
  bool joins() const { return join && classes == 0 && max_classes > 1 && message.objective == Objective::kMixture; }

  Message message;
  bool paper_prior = false;  // Equation 10 for every categorical column, in place of a prior that is learnt.
  DependencyKind dependencies = DependencyKind::kNone;  // Among categorical columns.
  bool covariance = true;                               // Among real columns, where it shortens the message.
  std::vector<uint32_t> counts_of;  // Columns of the schema that are counts out of each row's total.
  bool join = true;                 // Whether parts with no valley between them make one class.
  double least_share = 0;           // Smaller classes are joined to their nearest.
  size_t levels = 0;                // How many coarser groupings of the classes to make.
  size_t average = 1;               // For the engine: how many classifications to average predictions over.
  Effort effort = Effort::kNormal;
  std::string strategy = "auto";
  uint64_t seed = 1;
  int threads = 1;
  size_t classes = 0;                                           // Exactly this many; 0 lets the search choose.
  size_t max_classes = kMaxClasses;                             // After joining.
  double time_limit = std::numeric_limits<double>::infinity();  // Seconds.
  // Replaces the effort's own budget. A unit of work is about a nanosecond of one core, but is counted, not timed.
  std::optional<double> work_limit;
  // With a limit on time or work: go on until it is reached, even when nothing improves.
  bool use_whole_budget = false;
  std::vector<Label> start_labels;  // To start from: a class for each of this process's rows, numbered from 0.
  std::optional<EarlierMixture> start_mixture;  // The one that gave those labels, if any.

  // For the engine: whether to estimate by maximum likelihood, in what form, and from how many random starts.
  bool likelihood = false;
  std::optional<Variances> variances;
  size_t starts = 40;
};

// The best classification at one moment. While `rows` is below the table's, it describes a sample.
struct TracePoint {
  double seconds = 0;
  double work = 0;
  uint64_t rows = 0;
  size_t classes = 0;
  double nats = 0;
};

struct SearchState;

// All are optional, and are called on the thread that started the search.
struct SearchHooks {
  std::function<void(const TracePoint&)> progress;
  // True ends the search soon, with the best result so far.
  std::function<bool()> stop_requested;
  // Called between rounds. A search resumed from any such state ends as an unbroken one would.
  std::function<void(const SearchState&)> checkpoint;
  const SearchState* resume = nullptr;
  // Processes that each hold the whole table may search it as a team: on the same samples, with different random moves.
  // Now and then all call `share_best`, which must leave them with one state. The first `known` restarts are common.
  Collective* team = nullptr;
  std::function<void(SearchState&, size_t known)> share_best;
};

enum class StopReason : uint8_t { kConverged, kEffort, kTimeLimit, kInterrupted };

struct MoveTally {
  std::string move;
  uint64_t tries = 0;
  uint64_t wins = 0;
};

struct SearchResult {
  // For parts that are now in this order.
  void reorder_levels(std::span<const Label> order) {
    for (std::vector<Label>& level : levels) {
      const std::vector<Label> groups = level;
      for (size_t part = 0; part < order.size(); ++part) level[part] = groups[order[part]];
    }
  }

  Statistics statistics;  // Of the parts, by mass, largest first.
  Structure structure;
  Length length;              // Under the objective that was searched.
  std::vector<Label> labels;  // For the partition objective: the class of each of this process's rows.
  StopReason stop = StopReason::kConverged;
  size_t restarts = 0;
  size_t restarts_at_best = 0;
  double work = 0;
  std::vector<TracePoint> trace;
  std::vector<MoveTally> moves;
  // For each part: its class, numbered by mass. Empty if every part is a class.
  std::vector<Label> class_of = {};
  // For each level, from the coarsest, and each part: its group, numbered by mass.
  std::vector<std::vector<Label>> levels = {};
};

}  // namespace sortal
