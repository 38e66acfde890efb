#include "search/search.h"

#include <algorithm>
#include <chrono>

#include "search/em.h"
#include "search/finish.h"
#include "search/join/join.h"
#include "search/join/nesting.h"
#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/request.h"
#include "search/revision.h"
#include "search/schedule.h"
#include "search/tuning.h"

namespace sortal {

namespace {

class Driver {
 public:
  // `seed` is where a free search ended, if the number of classes is given.
  Driver(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks,
         const std::optional<Classification>& seed)
      : rows_(rows),
        task_rows_(rows.with_workers({options.threads})),
        options_(options),
        hooks_(hooks),
        strategy_(find_strategy(options.strategy)),
        choices_(choices_of(options)),
        first_(first_structure(rows, choices_)),
        given_(given_start(rows, options)),
        start_(given_ ? given_ : seed),
        schedule_(rows, first_, options, strategy_.exact_up_to().has_value()),
        earlier_seconds_(hooks.resume == nullptr ? 0 : hooks.resume->position.seconds),
        meter_(options.time_limit - earlier_seconds_, hooks.stop_requested),
        peers_(hooks.team == nullptr ? rows.processes() : *hooks.team) {
    state_.position.constrained = options.classes > 0 ? 1 : 0;
    if (rows.processes().size() > 1) meter_.stop_by_agreement();
  }

  // Gives up, with the classes of a sample, once the search has settled on more than so many.
  SearchResult run(size_t too_many = SIZE_MAX) {
    too_many_ = too_many;
    search_samples();
    Classification best = has_too_many() ? std::move(state_.population.best) : finish_all_rows();
    keep_classes(best, best.statistics.by_mass());
    Scored scored = message_length(rows_.background(), best.structure, Costs(best.structure, best.statistics),
                                   options_.message, best.entropy);
    record(rows_.rows(), best.classes(), scored.length.total());
    return {.statistics = std::move(best.statistics),
            .structure = best.structure.with_roles(std::move(scored.roles)),
            .length = scored.length,
            .labels = std::move(best.labels),
            .stop = meter_.stop_reason() == StopReason::kConverged && !converged_ ? StopReason::kEffort
                                                                                  : meter_.stop_reason(),
            .restarts = state_.position.restarts,
            .restarts_at_best = state_.position.restarts_at_best,
            .work = meter_.work(),
            .trace = std::move(state_.trace),
            .moves = meter_.moves()};
  }

  Stability stability(const SearchResult& found) {
    const SearchState::Position& at = state_.position;
    const size_t parts = found.statistics.classes();
    if (parts == 1 || (converged_ && at.sample > 0 && at.changed == 0)) return Stability::kSameOnMoreRows;
    // A start that still stands was chosen on all rows, however small the sample that was searched.
    const bool as_given = given_ && given_->classes() == parts;
    const uint64_t count = std::min((as_given ? rows_.rows() : at.sample_rows) / 3,
                                    std::max(tuning::kLabelledRows, tuning::kJoiningRowsForAPart * parts));
    // Many parts are seldom all that would pay, unless the search ended by itself.
    if (count < parts || (parts > tuning::kFewClasses && !converged_ && !as_given)) return Stability::kUnknown;
    const Sample few(rows_, draw_rows(rows_.rows(), count, Random(options_.seed)), 0);
    if (few.table().rows() == 0) return Stability::kUnknown;
    Meter unlimited;
    Problem problem = problem_on(few.shards(), found.structure.for_rows(few.shards()));
    problem.meter = &unlimited;
    Classification held = adopt(problem, found.structure, found.statistics);
    if (held.classes() == parts) merge_down(problem, held);
    return held.classes() == parts ? Stability::kSameOnFewerRows : Stability::kUnknown;
  }

 private:
  size_t most_parts() const {
    if (options_.classes > 0) return options_.classes;
    return options_.joins() ? kMaxClasses : options_.max_classes;
  }

  bool has_too_many() const {
    const SearchState::Position& at = state_.position;
    return (at.revisions > 0 || at.sample > 0) && state_.population.best.classes() > too_many_;
  }

  Classification finish_all_rows() {
    Classification& best = state_.population.best;
    const Problem whole = problem_on(
        rows_, state_.position.sample_rows == rows_.rows() ? best.structure : best.structure.for_rows(rows_));
    Finished finished = finish(whole, rows_, sample_.value(), std::move(best), schedule_.finishing_work(),
                               Random(options_.seed).branch(0));
    if (given_) {
      const Problem from_start = problem_on(rows_, given_->structure);
      Classification given = *given_;
      given.labels = options_.start_labels;
      drop_empty_classes(given);
      from_start.rescore(given);
      if (shorter(given, finished.classification))
        finished = finish_start(from_start, rows_, std::move(given), schedule_.finishing_work());
    }
    converged_ = converged_ && finished.converged;
    return std::move(finished.classification);
  }

  // A sample that is too small to pay for the start's classes would only merge them.
  void begin_from(Classification start) {
    drop_empty_classes(start);
    if (given_) merge_greedily(problem_on(task_rows_, start.structure), start, start.structure.roles);
    const size_t wanted = std::min(start.classes(), most_parts());
    for (uint64_t rows = schedule_.first_sample_rows();; rows = schedule_.grown(state_.position.sample_rows)) {
      state_.position.sample_rows = 0;
      begin_sample(rows);
      if (10 * state_.population.best.classes() >= 9 * wanted || schedule_.is_last(state_.position.sample_rows) ||
          agree_to_stop(meter_, peers_))
        return;
    }
  }

  Problem problem_on(const Shards& rows, Structure structure) {
    Problem problem(rows.local(), rows.background(), std::move(structure), options_.message, meter_);
    problem.workers = rows.workers();
    if (shared_ && shared_->whole == &rows.local()) problem.shared = &*shared_;
    problem.least_classes = std::max<size_t>(options_.classes, 1);
    problem.most_classes = most_parts();
    return problem;
  }

  // The sample in hand, under the best structure so far.
  Problem sample_problem() { return problem_on(sample_.value().shards(), state_.population.best.structure); }

  Classification adopt_on_sample(const Classification& classes) {
    const Shards& sample = sample_.value().shards();
    return adopt(problem_on(sample, classes.structure.for_rows(sample)), classes.structure, classes.statistics);
  }

  Random stream() const { return Random(options_.seed).branch(1 + state_.position.sample); }

  void draw_sample() {
    SearchState::Position& at = state_.position;
    const bool tiny = strategy_.exact_up_to() ||
                      (options_.message.objective == Objective::kPartition && rows_.rows() <= tuning::kRowsKeptApart);
    // Among rows of weight 0, a small sample may find too few others.
    for (;; at.sample_rows = std::min(2 * at.sample_rows, rows_.rows())) {
      shared_.reset();
      sample_.reset();
      sample_.emplace(task_rows_, draw_rows(rows_.rows(), at.sample_rows, stream().branch(0)),
                      tiny ? rows_.rows() + 1 : options_.classes);
      if (sample_->table().rows() >= std::max<size_t>(options_.classes, 1)) break;
    }
    if (rows_.processes().size() > 1) shared_ = share_sample(sample_->table(), rows_.processes());
  }

  Classification filled(Classification classification) {
    fill_classes(problem_on(sample_.value().shards(), classification.structure), classification);
    return classification;
  }

  void begin_sample(uint64_t rows) {
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const bool first = at.sample_rows == 0;
    at.sample += first ? 0 : 1;
    at.sample_rows = rows;
    at.round = at.idle = at.revisions = 0;
    at.work_at_sample = meter_.work();
    draw_sample();
    const Problem problem = problem_on(sample_->shards(), first_.for_rows(sample_->shards()));
    meter_.add_work(3 * problem.work.gather(at.sample_rows));
    const size_t classes = population.best.classes();
    population.others.clear();
    population.restarts.clear();
    if (!first) {
      population.best = adopt_on_sample(population.best);
    } else {
      population.best = one_class(problem);
      fill_classes(problem, population.best);
      if (start_) population.offer(filled(adopt_on_sample(*start_)));
    }
    population.best = filled(std::move(population.best));
    at.changed = first || population.best.classes() != classes ? 1 : 0;
    at.work_at_gain = at.work_at_sample;
    record(at.sample_rows, population.best.classes(), population.best.nats);
  }

  Round next_round(const Problem& problem) const {
    const SearchState::Position& at = state_.position;
    const uint64_t member = hooks_.team == nullptr ? 0 : hooks_.team->rank();
    return {problem,
            sample_->shards(),
            options_.effort,
            stream().branch(1 + at.round + (member << 32)),
            at.round,
            at.round - at.idle,
            at.sample == 0 && !given_,
            schedule_.is_last(at.sample_rows),
            at.sample_rows == rows_.rows()};
  }

  bool has_revisions() const { return !strategy_.exact_up_to() && rows_.schema().sparse() == nullptr; }

  // Components are proposed once the first classes of a sample stand, and again when those have changed much.
  bool revision_is_due(Schedule::Verdict verdict) const {
    const SearchState::Position& at = state_.position;
    const Classification& best = state_.population.best;
    if (!has_revisions() || rows_.schema().columns().empty()) return false;
    if (at.revisions == 0) return at.round > 0 || verdict != Schedule::Verdict::kGoOn;
    const bool changed = at.revised_nats - best.nats > tuning::kRevisionGainARow * best.statistics.total_mass();
    return changed && verdict != Schedule::Verdict::kOutOfWork &&
           (verdict == Schedule::Verdict::kSearched || at.round >= at.revised_round + tuning::kRoundsBetweenRevisions);
  }

  void revise(const Problem& problem, bool late) {
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const Random random = next_round(problem).random.branch((uint64_t{1} << 30) + at.revisions);
    revise_structure(
        problem, sample_.value().shards(),
        {choices_, random, late, !late && at.revisions == 0 && (at.sample > 0 || given_ || at.constrained != 0),
         !late && at.sample > 0},
        population.best);
    if (!population.best.structure.same_layout(problem.structure)) population.others.clear();
    ++at.revisions;
    at.revised_round = at.round;
    at.revised_nats = population.best.nats;
  }

  // A round of the strategy, or a revision of the structure.
  void run_round() {
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const double before = population.best.nats;
    const double work = meter_.work();
    const size_t classes = population.best.classes();
    const size_t restarts = population.restarts.size();
    meter_.forget_probes();
    Problem problem = sample_problem();
    const Schedule::Verdict verdict = strategy_verdict();
    const bool regular = revision_is_due(verdict);
    const bool late = !regular && verdict != Schedule::Verdict::kGoOn;
    at.late |= late ? 1 : 0;
    problem.most_work = schedule_.most_work(at);
    regular || late ? revise(problem, late) : strategy_.run(next_round(problem), population);

    const Classification& best = population.best;
    const bool progress =
        schedule_.close_round(at, {meter_.work() - work, before - best.nats, classes}, *problem.background, best) &&
        (!(regular || late) || best.classes() != classes || !best.structure.same_layout(problem.structure));
    if (!regular && !late) {
      ++at.round;
      ++at.idle;
    }
    if (late && progress) schedule_.allow_rounds_after_late_gain(at, meter_.work());
    if (progress) at.idle = 0;
    if (progress) at.work_at_gain = meter_.work();
    if (meter_.saw_impure_class() || progress || best.classes() != classes) at.changed = 1;
    if (population.restarts.size() > restarts || (!population.restarts.empty() && best.nats < before)) count_restarts();
    if (best.nats < before) record(at.sample_rows, best.classes(), best.nats);
  }

  void count_restarts() {
    const Classification& best = state_.population.best;
    const std::vector<double>& restarts = state_.population.restarts;
    const double same = best.nats + (best.whole() ? 1e-6 : 0.1 + 20 * tolerance_for(best));
    state_.position.restarts = restarts.size();
    state_.position.restarts_at_best =
        std::count_if(restarts.begin(), restarts.end(), [&](double nats) { return nats <= same; });
  }

  Schedule::Verdict strategy_verdict() {
    const Problem problem = sample_problem();
    state_.position.work = meter_.work();
    const bool nothing_to_find = problem.rows() == 1 || problem.most_classes == 1 || rows_.schema().columns().empty();
    if (nothing_to_find) return Schedule::Verdict::kSearched;
    return schedule_.judge(state_.position, strategy_.patience(next_round(problem), state_.population),
                           !next_sample_rows());
  }

  std::optional<uint64_t> next_sample_rows() const {
    return schedule_.next_sample_rows(state_.position, sample_.value().table().rows(), state_.population.best);
  }

  Schedule::Verdict judge() {
    const Schedule::Verdict verdict = strategy_verdict();
    if (has_too_many()) return Schedule::Verdict::kOutOfWork;
    const bool late_is_due = state_.position.late == 0 && has_revisions() && !next_sample_rows();
    return revision_is_due(verdict) || late_is_due ? Schedule::Verdict::kGoOn : verdict;
  }

  void share_best(size_t known_restarts) {
    state_.position.work = meter_.work();
    hooks_.share_best(state_, known_restarts);
    meter_.add_work(state_.position.work - meter_.work());
    if (!state_.population.restarts.empty()) count_restarts();
  }

  // Each member of the team searches alone for a while, and then crosses its result with the best of all.
  void run_team_rounds() {
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const size_t known_restarts = population.restarts.size();
    const double until = meter_.work() + tuning::kWorkAlone;
    do {
      run_round();
    } while (!meter_.stopped() && meter_.work() < until && judge() == Schedule::Verdict::kGoOn);

    const Classification own = population.best;
    share_best(known_restarts);
    const double before = population.best.nats;
    if (shorter(population.best, own) && !meter_.stopped() &&
        population.offer(crossover(sample_problem(), population.best, own))) {
      record(at.sample_rows, population.best.classes(), population.best.nats);
      if (schedule_.is_progress(at, before - population.best.nats, population.best)) {
        at.idle = 0;
        at.changed = 1;
        at.work_at_gain = meter_.work();
      }
    }
    share_best(population.restarts.size());
  }

  // A round makes several passes before it can stop, and with thousands of classes each is long.
  bool has_time_for_a_round() {
    constexpr double kPassesInARound = 8;

    const Problem problem = sample_problem();
    const double work = kPassesInARound * problem.work.expect(problem.rows(), state_.population.best.classes());
    return earlier_seconds_ + meter_.seconds() + 1e-9 * work / options_.threads < options_.time_limit;
  }

  // Searches the sample in hand. Returns false if no larger one is to follow.
  bool search_sample() {
    SearchState::Position& at = state_.position;
    while (!agree_to_stop(meter_, peers_)) {
      at.work = meter_.work();
      at.seconds = earlier_seconds_ + meter_.seconds();
      if (hooks_.checkpoint) {
        state_.moves = meter_.moves();
        hooks_.checkpoint(state_);
      }
      const Schedule::Verdict verdict = judge();
      converged_ = verdict == Schedule::Verdict::kSearched;
      if (verdict != Schedule::Verdict::kGoOn) return !has_too_many();

      if (std::isfinite(options_.time_limit)) {
        if (meter_.wish() == StopReason::kConverged && !has_time_for_a_round()) meter_.stop(StopReason::kTimeLimit);
        if (agree_to_stop(meter_, peers_)) break;
      }
      hooks_.team == nullptr ? run_round() : run_team_rounds();
    }
    return false;
  }

  void search_samples() {
    if (hooks_.resume != nullptr) {
      state_ = *hooks_.resume;
      meter_.add_work(state_.position.work);
      for (const MoveTally& tally : state_.moves) meter_.tally(tally.move, tally.tries, tally.wins);
      draw_sample();
    } else if (start_) {
      begin_from(*start_);
    } else {
      begin_sample(schedule_.first_sample_rows());
    }
    const SearchState::Position& at = state_.position;
    Classification& best = state_.population.best;
    while (search_sample()) {
      const std::optional<uint64_t> rows = next_sample_rows();
      if (!rows) break;
      begin_sample(*rows);
    }
    const Problem problem = sample_problem();
    if (at.sample_rows < rows_.rows()) {
      converged_ = converged_ && at.changed == 0;
    } else if (problem.fractions() && !has_too_many()) {
      const double steps = schedule_.finishing_work() / problem.work.expect(problem.rows(), best.classes());
      // The rows of a sparse table hold on to their classes, so EM has little to gain.
      const double most_steps = rows_.schema().sparse() != nullptr ? 1 : 2000;
      run_em(problem, best, {tolerance_for(best) / 1000, static_cast<int>(std::clamp(steps / 2, 1.0, most_steps))});
    }
    agree_to_stop(meter_, peers_);
  }

  void record(uint64_t rows, size_t classes, double nats) {
    state_.trace.push_back({earlier_seconds_ + meter_.seconds(), meter_.work(), rows, classes, nats});
    if (hooks_.progress) hooks_.progress(state_.trace.back());
  }

  const Shards& rows_;
  const Shards task_rows_;  // The same, with the options' threads.
  const SearchOptions& options_;
  const SearchHooks& hooks_;
  const Strategy& strategy_;
  const Choices choices_;
  const Structure first_;
  const std::optional<Classification> given_;  // From the options' labels, on all rows.
  const std::optional<Classification> start_;
  const Schedule schedule_;
  const double earlier_seconds_;
  Meter meter_;
  Collective& peers_;  // Those that must agree on when to stop.
  size_t too_many_ = SIZE_MAX;
  SearchState state_;
  std::optional<Sample> sample_;
  std::optional<SharedSample> shared_;
  bool converged_ = false;
};

// Where the number of classes is given, a free search goes first. If it ends with that number, no other can be asked
// to do better; if not, its classes are one more start.
SearchResult search_given_number(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks) {
  const auto began = std::chrono::steady_clock::now();
  SearchOptions free = options;
  free.classes = 0;
  free.max_classes = kMaxClasses;
  free.time_limit /= 2;
  SearchHooks quiet = hooks;
  quiet.progress = {};
  SearchResult found = Driver(rows, free, quiet, {}).run(2 * options.classes + 4);
  if (found.statistics.classes() == options.classes) return found;

  SearchOptions rest = options;
  rest.time_limit -= std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  SearchHooks fresh = hooks;
  fresh.resume = nullptr;
  SearchResult result =
      Driver(rows, rest, fresh, Classification{std::move(found.structure), std::move(found.statistics)}).run();
  result.work += found.work;
  return result;
}

SearchResult search_and_join(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks) {
  const Strategy& strategy = find_strategy(options.strategy);
  check_options(rows, options, strategy);
  const bool is_contest = options.work_limit || options.use_whole_budget || strategy.exact_up_to();
  const bool resumes_given = hooks.resume != nullptr && hooks.resume->position.constrained != 0;
  SearchResult found;
  Stability stability = Stability::kUnknown;
  if (options.classes < 2 || is_contest || resumes_given) {
    Driver driver(rows, options, hooks, {});
    found = driver.run();
    if (options.joins() && rows.schema().sparse() == nullptr) stability = driver.stability(found);
  } else {
    found = search_given_number(rows, options, hooks);
  }
  rows.schema().sparse() != nullptr ? nest_parts(rows, options, found) : join_parts(rows, options, stability, found);
  return found;
}

}  // namespace

SearchResult search(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks) {
  SearchResult found;
  with_threads(options.threads, [&] { found = search_and_join(rows, options, hooks); });
  return found;
}

}  // namespace sortal
