#include "search/schedule.h"

#include <algorithm>
#include <cmath>

#include "search/moves.h"
#include "search/tuning.h"

namespace sortal {

namespace {

// A sparse table has many small classes, which a small sample would lose.
constexpr uint64_t kFirstSparseRows = 8192;
// Every round gains a little there, and progress is a share of the length. An alignment goes on paying for ever smaller
// families of sequences, which are then joined again.
constexpr double kProgressOfCounts = 0.004;
constexpr double kProgressOfSites = 0.05;
// Parting two lineages that were mixed saves at least this share of a class's length, and a family saves far less.
constexpr double kGainOfALineage = 0.3;
constexpr double kGrowthOfSparseClasses = 0.02;
// The sweeps of an alignment are quick, and so its budget is this share of another table's.
constexpr double kBudgetOfSites = 0.25;

bool has_sites(const Schema& schema) {
  return schema.sparse() != nullptr && schema.sparse()->kind == SparseLayout::Kind::kSites;
}

bool any_weights(const Shards& rows) {
  double weighted = rows.local().weighted() ? 1 : 0;
  rows.processes().sum({&weighted, 1});
  return weighted > 0;
}

}  // namespace

double intensity_of(Effort effort) { return effort == Effort::kQuick ? 0.15 : effort == Effort::kNormal ? 1 : 8; }

Schedule::Schedule(const Shards& rows, const Structure& first, const SearchOptions& options, bool exact)
    : model_(first),
      rows_(rows.rows()),
      weighted_(any_weights(rows)),
      sparse_(rows.schema().sparse() != nullptr),
      exact_(exact),
      work_is_limited_(options.work_limit.has_value()),
      partition_(options.message.objective == Objective::kPartition),
      use_whole_budget_(options.use_whole_budget && (options.work_limit || std::isfinite(options.time_limit))),
      sites_(has_sites(rows.schema())),
      intensity_(intensity_of(options.effort)) {
  const double row_bytes = rows.schema().mean_row_bytes() + 16;
  const double bytes = row_bytes * static_cast<double>(rows_);
  const double budgets = options.dependencies != DependencyKind::kNone
                             ? std::max(tuning::kBudgetsWithLinks * intensity_, tuning::kFewestBudgetsWithLinks)
                             : intensity_ * (sites_ ? kBudgetOfSites : 1);
  const double full = budgets * (tuning::kFullBudget + tuning::kFullBudgetPerByte * bytes);
  const double lean =
      intensity_ * (std::min(tuning::kLeastBudget + tuning::kBudgetPerByte * bytes, tuning::kUsualBudget) +
                    tuning::kLargeBudgetPerByte * bytes);
  // Whoever asks for one of these wants the last bit. The rounds of a sparse table are few and long.
  const bool patient =
      sparse_ || partition_ || options.dependencies != DependencyKind::kNone || options.effort == Effort::kThorough;
  const double by_effort = patient ? full : lean;
  most_credit_ = tuning::kMostBudgets * full - by_effort;
  first_sample_work_ = work_is_limited_ ? 0 : full;
  budget_ = options.work_limit.value_or(use_whole_budget_ ? std::numeric_limits<double>::infinity() : by_effort);
  const uint64_t least =
      std::max<uint64_t>({sparse_ ? kFirstSparseRows : tuning::kFirstRows, 8 * options.classes,
                          std::min<uint64_t>(4 * tuning::kFirstRows, static_cast<uint64_t>(2 * model_.parameters()))});
  largest_rows_ =
      std::clamp<uint64_t>(static_cast<uint64_t>(std::max(intensity_, 1.0) * tuning::kLargestSampleBytes / row_bytes),
                           std::min(16 * least, rows_), rows_);
  first_rows_ = 2 * least >= rows_ ? rows_ : least;
}

uint64_t Schedule::grown(uint64_t rows) const {
  return 2 * tuning::kGrowth * rows > largest_rows_ ? largest_rows_ : tuning::kGrowth * rows;
}

bool Schedule::is_progress(const SearchState::Position& at, double gain, const Classification& best) const {
  if (sparse_) return gain > (sites_ ? kProgressOfSites : kProgressOfCounts) / intensity_ * best.nats;
  // On the way to a larger sample, only large gains are worth waiting for.
  const double least = at.sample_rows < rows_ ? 200 : best.whole() ? 1 : 40;
  return gain > least * tolerance_for(best);
}

Schedule::Verdict Schedule::judge(const SearchState::Position& at, size_t patience, bool final_sample) const {
  if (exact_) return at.round > 0 ? Verdict::kSearched : Verdict::kGoOn;
  const bool last = at.sample_rows == largest_rows_;
  const double share = static_cast<double>(at.sample_rows) / static_cast<double>(largest_rows_);
  // Most of the budget, and all patience, is otherwise kept for larger samples.
  const bool has_all_the_rest = last || (final_sample && at.credit > budget_);
  if (has_all_the_rest && !last) patience = std::max<size_t>(patience, 2);
  if (at.idle >= patience && !(last && use_whole_budget_)) {
    if (at.sample_rows < rows_ || sparse_) return Verdict::kSearched;
    // The longer the gains went on, the longer to wait for the next.
    const double wait =
        intensity_ * (tuning::kIdleWork + (partition_ ? 8 : 0.25) * (at.work_at_gain - at.work_at_sample));
    constexpr double kMostIdleCycles = 10;
    if (at.work - at.work_at_gain >= wait ||
        static_cast<double>(at.idle) >= kMostIdleCycles * intensity_ * static_cast<double>(patience))
      return Verdict::kSearched;
  }
  const double allowed = has_all_the_rest ? INFINITY : at.work_at_sample + 0.4 * std::sqrt(share) * budget_;
  return at.round > 0 && at.work >= std::min(allowed, budget_ + at.credit) ? Verdict::kOutOfWork : Verdict::kGoOn;
}

std::optional<uint64_t> Schedule::next_sample_rows(const SearchState::Position& at, size_t distinct_rows,
                                                   const Classification& best) const {
  const size_t classes = best.classes();
  // A search that has earned more than its whole budget is far from done, and will earn the next sample too.
  const bool goes_far = !work_is_limited_ && (weighted_ || at.credit > budget_);
  const double allowance = budget_ + (goes_far ? most_credit_ : at.credit);
  if (at.sample_rows == largest_rows_ || at.work >= allowance) return {};
  const uint64_t next = grown(at.sample_rows);
  // Rows that repeat cost nothing, and a sample with many repeats will not gain many distinct rows.
  const double distinct = static_cast<double>(distinct_rows) / static_cast<double>(at.sample_rows);
  const double growth = std::pow(static_cast<double>(next) / static_cast<double>(at.sample_rows), distinct);
  // A row of great weight may be in no sample, so a weighted table is searched whole.
  if (weighted_ || use_whole_budget_) return next;
  const double pass = growth * WorkModel(best.structure).expect(distinct_rows, classes);
  if (!sparse_ && at.work + tuning::kPassesOnASample * pass > allowance) return {};
  if (at.changed != 0) return next;
  const double check = classes == 1 ? tuning::kOneClassCheckWork : tuning::kCheckWork;
  const double allowed = intensity_ * intensity_ * (check + model_.expect(rows_, classes) / 12);
  if (distinct < 0.5 || growth * (at.work - at.work_at_sample) < allowed) return next;
  return {};
}

double Schedule::most_work(const SearchState::Position& at) const {
  return std::max(
      {tuning::kOverrun * (budget_ + at.credit), at.sample == 0 ? first_sample_work_ : 0, at.work + finishing_work()});
}

double Schedule::rounds_earned(const SearchState::Position& at, Round round, const Background& sample,
                               const Classification& best) const {
  if (sites_) {
    const auto now = static_cast<double>(best.classes());
    const double added = now - static_cast<double>(round.classes_before);
    return added > 0 && round.gain / added > kGainOfALineage * best.nats / now ? 1 : 0;
  }
  double saved = -best.nats;
  for (const auto& column : sample.columns) saved += column.nats;
  const double least = saved < tuning::kFaintNatsARow * sample.total.mass(0) ? 1 : 0;
  const double share = round.gain > 0 ? round.gain / std::max(saved, round.gain) : 0;
  // The first classes always gain much, which says nothing of what is left to find.
  return std::clamp(share / tuning::kShareWorthARound, least, at.sample == 0 ? 1 : tuning::kMostRoundsEarned);
}

bool Schedule::close_round(SearchState::Position& at, Round round, const Background& sample,
                           const Classification& best) const {
  const double earned = rounds_earned(at, round, sample, best);
  if (!work_is_limited_) at.credit = std::min(at.credit + earned * round.work, most_credit_);
  if (sites_ && earned > 0) return true;
  // On a larger sample, the first round gains much by the rows alone.
  const double kept = static_cast<double>(round.classes_before) / static_cast<double>(best.classes());
  if (sparse_ && at.sample > 0 && 1 - kept < kGrowthOfSparseClasses / intensity_) return false;
  return is_progress(at, round.gain, best);
}

void Schedule::allow_rounds_after_late_gain(SearchState::Position& at, double work_done) const {
  if (!work_is_limited_ && std::isfinite(budget_))
    at.credit = std::max(at.credit, work_done - (1 - tuning::kBudgetAfterLateGain) * budget_);
}

double Schedule::finishing_work() const {
  return std::isfinite(budget_) ? budget_ / 4 : intensity_ * tuning::kFullBudget;
}

}  // namespace sortal
