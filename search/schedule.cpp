#include "search/schedule.h"

#include <algorithm>
#include <cmath>

#include "search/moves.h"

namespace sortal {

namespace {

constexpr uint64_t kFirstRows = 2048;
constexpr uint64_t kGrowth = 4;
constexpr double kLargestSampleBytes = 32e6;

// Work at normal effort.
constexpr double kBudget = 2.4e9;
constexpr double kBudgetPerByte = 100;
constexpr double kIdleWork = 2e7;   // What is spent on all rows, after the last gain, in looking for another.
constexpr double kCheckWork = 2e7;  // What a larger sample may cost when nothing suggests that it is needed.

bool any_weights(const Shards& rows) {
  double weighted = rows.local().weighted() ? 1 : 0;
  rows.processes().sum({&weighted, 1});
  return weighted > 0;
}

}  // namespace

double intensity_of(Effort effort) { return effort == Effort::kQuick ? 0.15 : effort == Effort::kNormal ? 1 : 8; }

Schedule::Schedule(const Shards& rows, const SearchOptions& options, bool exact)
    : model_(rows.schema()),
      rows_(rows.rows()),
      weighted_(any_weights(rows)),
      exact_(exact),
      partition_(options.message.objective == Objective::kPartition),
      use_whole_budget_(options.use_whole_budget && (options.work_limit || std::isfinite(options.time_limit))),
      intensity_(intensity_of(options.effort)) {
  const auto row_bytes = static_cast<double>(rows.schema().row_bytes() + 16);
  const double by_effort = intensity_ * (kBudget + kBudgetPerByte * row_bytes * static_cast<double>(rows_));
  budget_ = options.work_limit.value_or(use_whole_budget_ ? std::numeric_limits<double>::infinity() : by_effort);
  const uint64_t least =
      std::max<uint64_t>({kFirstRows, 8 * options.classes,
                          std::min<uint64_t>(4 * kFirstRows, static_cast<uint64_t>(2 * model_.parameters()))});
  largest_rows_ =
      std::clamp<uint64_t>(static_cast<uint64_t>(std::max(intensity_, 1.0) * kLargestSampleBytes / row_bytes),
                           std::min(16 * least, rows_), rows_);
  first_rows_ = 2 * least >= rows_ ? rows_ : least;
}

uint64_t Schedule::grown(uint64_t rows) const {
  return 2 * kGrowth * rows > largest_rows_ ? largest_rows_ : kGrowth * rows;
}

bool Schedule::is_progress(const SearchState::Position& at, double gain, const Classification& best) const {
  // On the way to a larger sample, only large gains are worth waiting for.
  const double least = at.sample_rows < rows_ ? 200 : best.whole() ? 1 : 40;
  return gain > least * tolerance_for(best);
}

Schedule::Verdict Schedule::judge(const SearchState::Position& at, size_t patience) const {
  if (exact_) return at.round > 0 ? Verdict::kSearched : Verdict::kGoOn;
  const bool last = at.sample_rows == largest_rows_;
  const double share = static_cast<double>(at.sample_rows) / static_cast<double>(largest_rows_);
  if (at.idle >= patience && !(last && use_whole_budget_)) {
    if (at.sample_rows < rows_) return Verdict::kSearched;
    // The longer the gains went on, the longer to wait for the next.
    const double wait = intensity_ * (kIdleWork + (partition_ ? 8 : 0.25) * (at.work_at_gain - at.work_at_sample));
    constexpr double kMostIdleCycles = 10;
    if (at.work - at.work_at_gain >= wait ||
        static_cast<double>(at.idle) >= kMostIdleCycles * intensity_ * static_cast<double>(patience))
      return Verdict::kSearched;
  }
  const double allowed = last ? budget_ : at.work_at_sample + 0.4 * std::sqrt(share) * budget_;
  return at.round > 0 && at.work >= std::min(allowed, budget_) ? Verdict::kOutOfWork : Verdict::kGoOn;
}

std::optional<uint64_t> Schedule::next_sample_rows(const SearchState::Position& at, size_t distinct_rows,
                                                   size_t classes) const {
  if (at.sample_rows == largest_rows_ || at.work >= budget_) return {};
  const uint64_t next = grown(at.sample_rows);
  // A row of great weight may be in no sample, so a weighted table is searched whole.
  if (at.changed != 0 || weighted_ || use_whole_budget_) return next;
  // Rows that repeat cost nothing, and a sample with many repeats will not gain many distinct rows.
  const double distinct = static_cast<double>(distinct_rows) / static_cast<double>(at.sample_rows);
  const double growth = std::pow(static_cast<double>(next) / static_cast<double>(at.sample_rows), distinct);
  const double allowed = intensity_ * intensity_ * (kCheckWork + model_.expect(rows_, classes) / 12);
  if (distinct < 0.5 || growth * (at.work - at.work_at_sample) < allowed) return next;
  return {};
}

double Schedule::finishing_work() const { return std::isfinite(budget_) ? budget_ / 4 : intensity_ * kBudget; }

}  // namespace sortal
