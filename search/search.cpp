#include "search/search.h"

#include <algorithm>

#include "search/dependencies/linked_stage.h"
#include "search/em.h"
#include "search/finish.h"
#include "search/moves.h"
#include "search/moves/merge.h"
#include "search/moves/row_moves.h"
#include "search/request.h"
#include "search/schedule.h"
#include "search/tasks.h"

namespace sortal {

namespace {

// Up to this many rows, a partition may do best to part two equal rows, so they are not collapsed.
constexpr size_t kRowsKeptApart = 16;

class Driver {
 public:
  Driver(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks, const Strategy& strategy)
      : rows_(rows),
        task_rows_(rows.with_workers({options.threads, task_loop})),
        options_(options),
        hooks_(hooks),
        strategy_(strategy),
        start_(given_start(rows, options)),
        schedule_(rows, options, strategy.exact_up_to().has_value()),
        earlier_seconds_(hooks.resume == nullptr ? 0 : hooks.resume->position.seconds),
        meter_(options.time_limit - earlier_seconds_, hooks.stop_requested),
        peers_(hooks.team == nullptr ? rows.processes() : *hooks.team),
        linked_(
            task_rows_, peers_, options, [this](const Shards& sample) { return problem_on(sample); },
            [this](uint64_t count, size_t classes, double nats) { record(count, classes, nats); }) {}

  SearchResult run() {
    with_task_threads(options_.threads, [&] { search_samples(); });
    std::optional<LinkedResult> linked = linked_.finish(problem_on(rows_), rows_);
    SearchResult result;
    const bool linked_alone = linked && linked_.took_over() && !start_;
    if (!linked_alone) result = finish_plain();
    if (linked && (linked_alone || linked->scored.length.total() < result.length.total())) {
      result.statistics = std::move(linked->statistics);
      result.roles = std::move(linked->scored.roles);
      result.length = linked->scored.length;
      result.dependencies = std::move(linked->dependencies);
      result.labels = {};
      converged_ = linked_.converged();
    }
    record(rows_.rows(), result.statistics.classes(), result.length.total());
    result.stop =
        meter_.stop_reason() == StopReason::kConverged && !converged_ ? StopReason::kEffort : meter_.stop_reason();
    result.restarts = state_.position.restarts;
    result.restarts_at_best = state_.position.restarts_at_best;
    result.work = meter_.work();
    result.trace = std::move(state_.trace);
    result.moves = meter_.moves();
    return result;
  }

 private:
  SearchResult finish_plain() {
    Finished finished = finish(problem_on(rows_), rows_, *sample_, std::move(state_.population.best),
                               schedule_.finishing_work(), Random(options_.seed).branch(0));
    if (start_) {
      Classification given = given_classes(*start_);
      if (shorter(given, finished.classification))
        finished = finish_start(problem_on(rows_), rows_, std::move(given), schedule_.finishing_work());
    }
    converged_ = converged_ && finished.converged;
    Classification& best = finished.classification;
    keep_classes(best, best.statistics.by_mass());
    Scored scored =
        message_length(rows_.background(), Costs(rows_.schema(), best.statistics), options_.message, best.entropy);
    SearchResult result;
    result.statistics = std::move(best.statistics);
    result.roles = std::move(scored.roles);
    result.length = scored.length;
    result.labels = std::move(best.labels);
    return result;
  }

  Classification given_classes(const Statistics& start) {
    Classification given;
    given.statistics = start;
    given.labels = options_.start_labels;
    drop_empty_classes(given);
    problem_on(rows_).rescore(given);
    return given;
  }

  // A sample that is too small to pay for the start's classes would only merge them.
  void begin_from(const Statistics& start) {
    Classification given = given_classes(start);
    given.labels.clear();
    merge_greedily(problem_on(task_rows_), given, given.roles);
    const Population& population = state_.population;
    for (uint64_t rows = schedule_.first_sample_rows();; rows = schedule_.grown(state_.position.sample_rows)) {
      state_.position.sample_rows = 0;
      begin_sample(rows);
      if (10 * population.best.classes() >= 9 * given.classes() || schedule_.is_last(state_.position.sample_rows) ||
          agree_to_stop(meter_, peers_))
        return;
    }
  }

  Problem problem_on(const Shards& rows) {
    Problem problem(rows.local(), rows.background(), options_.message, meter_);
    problem.workers = rows.workers();
    problem.least_classes = std::max<size_t>(options_.classes, 1);
    problem.most_classes = options_.classes > 0 ? options_.classes : options_.max_classes;
    return problem;
  }

  Random stream() const { return Random(options_.seed).branch(1 + state_.position.sample); }

  void draw_sample() {
    SearchState::Position& at = state_.position;
    const bool tiny = strategy_.exact_up_to() ||
                      (options_.message.objective == Objective::kPartition && rows_.rows() <= kRowsKeptApart);
    // Among rows of weight 0, a small sample may find too few others.
    for (;; at.sample_rows = std::min(2 * at.sample_rows, rows_.rows())) {
      sample_.reset();
      sample_.emplace(task_rows_, draw_rows(rows_.rows(), at.sample_rows, stream().branch(0)),
                      tiny ? rows_.rows() + 1 : options_.classes);
      if (sample_->table().rows() >= std::max<size_t>(options_.classes, 1)) return;
    }
  }

  void begin_sample(uint64_t rows) {
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const bool first = at.sample_rows == 0;
    at.sample += first ? 0 : 1;
    at.sample_rows = rows;
    at.round = at.idle = 0;
    at.work_at_sample = meter_.work();
    draw_sample();
    const Problem problem = problem_on(sample_->shards());
    meter_.add_work(3 * problem.work.gather(at.sample_rows));
    const size_t classes = population.best.classes();
    population.others.clear();
    population.restarts.clear();
    if (!first) {
      population.best = adopt(problem, population.best.statistics, population.best.roles);
    } else {
      population.best = one_class(problem);
      if (start_)
        population.offer(adopt(problem, *start_, all_by_class(rows_.background(), Costs(rows_.schema(), *start_))));
    }
    fill_classes(problem, population.best);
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
            at.sample == 0 && !start_,
            schedule_.is_last(at.sample_rows),
            at.sample_rows == rows_.rows()};
  }

  void run_round(const Problem& problem) {
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const double before = population.best.nats;
    const size_t classes = population.best.classes();
    const size_t restarts = population.restarts.size();
    meter_.forget_probes();
    Problem bounded = problem;
    bounded.most_work = schedule_.most_work();
    strategy_.run(next_round(bounded), population);
    const Classification& best = population.best;

    const bool progress = schedule_.is_progress(at, before - best.nats, best);
    ++at.round;
    at.idle = progress ? 0 : at.idle + 1;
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

  Schedule::Verdict judge(const Problem& problem) {
    state_.position.work = meter_.work();
    const bool nothing_to_find = problem.rows() == 1 || problem.most_classes == 1 || rows_.schema().columns().empty();
    if (nothing_to_find) return Schedule::Verdict::kSearched;
    return schedule_.judge(state_.position, strategy_.patience(next_round(problem), state_.population));
  }

  void share_best(size_t known_restarts) {
    state_.position.work = meter_.work();
    hooks_.share_best(state_, known_restarts);
    meter_.add_work(state_.position.work - meter_.work());
    if (!state_.population.restarts.empty()) count_restarts();
  }

  // Each member of the team searches alone for a while, and then crosses its result with the best of all.
  void run_team_rounds(const Problem& problem) {
    constexpr double kWorkAlone = 1e9;
    SearchState::Position& at = state_.position;
    Population& population = state_.population;
    const size_t known_restarts = population.restarts.size();
    const double until = meter_.work() + kWorkAlone;
    do {
      run_round(problem);
    } while (!meter_.stopped() && meter_.work() < until && judge(problem) == Schedule::Verdict::kGoOn);

    const Classification own = population.best;
    share_best(known_restarts);
    const double before = population.best.nats;
    if (shorter(population.best, own) && !meter_.stopped() &&
        population.offer(crossover(problem, population.best, own))) {
      record(at.sample_rows, population.best.classes(), population.best.nats);
      if (schedule_.is_progress(at, before - population.best.nats, population.best)) {
        at.idle = 0;
        at.changed = 1;
        at.work_at_gain = meter_.work();
      }
    }
    share_best(population.restarts.size());
  }

  // Searches the sample in hand. Returns false if no larger one is to follow.
  bool search_sample() {
    const Problem problem = problem_on(sample_->shards());
    SearchState::Position& at = state_.position;
    while (!agree_to_stop(meter_, peers_)) {
      at.work = meter_.work();
      at.seconds = earlier_seconds_ + meter_.seconds();
      if (hooks_.checkpoint) {
        state_.moves = meter_.moves();
        hooks_.checkpoint(state_);
      }
      const Schedule::Verdict verdict = judge(problem);
      converged_ = verdict == Schedule::Verdict::kSearched;
      if (verdict != Schedule::Verdict::kGoOn) return true;
      if (linked_.cuts_in(problem, at, state_.population.best)) return false;
      hooks_.team == nullptr ? run_round(problem) : run_team_rounds(problem);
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
      const auto rows = schedule_.next_sample_rows(at, sample_->table().rows(), best.classes());
      if (!rows || linked_.takes_over(problem_on(sample_->shards()), best)) break;
      begin_sample(*rows);
    }
    const Problem problem = problem_on(sample_->shards());
    if (at.sample_rows < rows_.rows()) {
      converged_ = converged_ && at.changed == 0;
    } else if (problem.fractions() && !linked_.took_over()) {
      const double steps = schedule_.finishing_work() / problem.work.expect(problem.rows(), best.classes());
      refine_fractions(problem, best,
                       {tolerance_for(best) / 1000, static_cast<int>(std::clamp(steps / 2, 1.0, 2000.0))});
    }
    if (agree_to_stop(meter_, peers_)) return share_first_process_best(problem);
    linked_.search(problem, at.sample_rows == rows_.rows(), best);
  }

  // A round that was cut short may have ended differently on each process.
  void share_first_process_best(const Problem& problem) {
    Collective& processes = rows_.processes();
    if (processes.size() == 1) return;
    Classification& best = state_.population.best;
    const std::vector<double> values =
        from_first(processes, std::vector(best.statistics.values().begin(), best.statistics.values().end()));
    best.statistics = Statistics(0, best.statistics.slots());
    best.statistics.append(values);
    best.labels = from_first(processes, best.labels);
    best.entropy = from_first(processes, std::vector{best.entropy})[0];
    problem.rescore(best);
  }

  void record(uint64_t rows, size_t classes, double nats) {
    state_.trace.push_back({earlier_seconds_ + meter_.seconds(), meter_.work(), rows, classes, nats});
    if (hooks_.progress) hooks_.progress(state_.trace.back());
  }

  const Shards& rows_;
  const Shards task_rows_;  // The same, with oneTBB's threads in place of OpenMP's.
  const SearchOptions& options_;
  const SearchHooks& hooks_;
  const Strategy& strategy_;
  const std::optional<Statistics> start_;
  const Schedule schedule_;
  const double earlier_seconds_;
  Meter meter_;
  Collective& peers_;  // Those that must agree on when to stop.
  LinkedStage linked_;
  SearchState state_;
  std::optional<Sample> sample_;
  bool converged_ = false;
};

}  // namespace

SearchResult search(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks) {
  SearchOptions independent = options;
  independent.dependencies = DependencyKind::kNone;
  independent.covariance = false;
  return search_with_dependencies(rows, independent, hooks);
}

SearchResult search_with_dependencies(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks) {
  const Strategy& strategy = find_strategy(options.strategy);
  check_options(rows, options, strategy);
  return Driver(rows, options, hooks, strategy).run();
}

}  // namespace sortal
