#include "search/finish.h"

#include <algorithm>
#include <numeric>

#include "search/em.h"
#include "search/moves/merge.h"
#include "search/moves/misfits.h"
#include "search/moves/row_moves.h"
#include "search/tuning.h"

namespace sortal {

namespace {

constexpr int kMostSeedings = 4;

class Finisher {
 public:
  Finisher(const Problem& whole, const Shards& rows, double work)
      : outer_(whole.meter), problem_(whole), rows_(&rows), work_(work) {
    // Between passes every process must do the same, so a stop is heeded only where all can agree on it.
    problem_.meter = &meter_;
    problem_.e_pass = [this](const ClassTables& tables, const Summing& summing) {
      Expectation step = expect(tables, summing, {});
      if (!may_go_on()) meter_.stop(StopReason::kEffort);
      return step;
    };
  }
  Finisher(const Finisher&) = delete;
  Finisher& operator=(const Finisher&) = delete;
  ~Finisher() { outer_->add_reading(meter_.reading()); }

  // One E step on all rows, and more while the rows that fit worst give new classes.
  Classification seed_from_misfits(const Classification& best, Random random) {
    const double mass = problem_.background->total.mass(0);
    const double small = tuning::kWellSampled * mass / best.statistics.total_mass();
    Classification scored = best;
    Classification shortest;
    for (int seeding = 0; seeding <= kMostSeedings; ++seeding) {
      const Statistics& classes = scored.statistics;
      const ClassTables tables = scored.structure.tables(classes, Estimate::kVariational, problem_.workers);
      const ExpectRequest request{
          .misfits = misfits_for(rows_->rows()),
          .listed = small_classes(classes, std::min(small / mass, static_cast<double>(misfits_for(rows_->rows())) / 2 /
                                                                      static_cast<double>(rows_->rows())))};
      const Expectation step = expect(tables, problem_.summing(problem_.structure, classes), request);
      Classification reached = from_expectation(problem_, problem_.structure, step, Refit::kPeriodic);
      if (!shorter(reached, shortest)) break;
      shortest = std::move(reached);
      if (seeding == kMostSeedings || !may_go_on()) break;
      problem_.structure = shortest.structure;
      std::optional<Statistics> more = classes_from_misfits(problem_, *rows_, scored, step, random.branch(seeding));
      Classification merged = shortest;
      if (!more && merge_greedily(problem_, merged, merged.structure.roles)) more = std::move(merged.statistics);
      if (!more) break;
      scored = {problem_.structure_for(problem_.structure, *more), std::move(*more)};
    }
    return shortest;
  }

  bool refine_after_sample(Classification& classification, double sample_share) {
    // Chance in the parameters costs about half a nat for each, and more the smaller the sample that they came from.
    // A pass that promises a fiftieth of that is not worth making.
    const double noise = static_cast<double>(classification.classes()) * problem_.work.parameters() / 2;
    return (!classification.structure.needs_guess(*problem_.background) &&
            is_converged(classification, noise / sample_share, tolerance() + noise / 50)) ||
           refine(classification);
  }

  bool refine(Classification& classification) {
    return run_em(problem_, classification, {tolerance(), std::numeric_limits<int>::max()});
  }

  // A few rows from different classes can hold on to a class that does not pay for itself, and that no merge removes.
  bool dissolve_tiny_classes(Classification& classification) {
    constexpr double kTinyRows = 32;
    constexpr size_t kMostFailures = 3;
    const double tiny = kTinyRows * problem_.background->total.mass(0) / static_cast<double>(rows_->rows());
    bool changed = false;
    for (size_t failures = 0; failures < kMostFailures && classification.classes() > problem_.fewest() + failures;) {
      const Statistics& classes = classification.statistics;
      std::vector<Label> others = classes.by_mass();
      const auto victim = others.end() - 1 - static_cast<ptrdiff_t>(failures);
      if (classes.mass(*victim) > std::min(tiny, classes.mass(others[others.size() / 2]) / 4) || !may_go_on()) break;
      others.erase(victim);
      Classification trial = em_step(problem_, classification.structure, classes.select(others));
      const bool won = shorter(trial, classification);
      meter_.tally("dissolve", 1, won ? 1 : 0);
      if (won) classification = std::move(trial);
      failures += won ? 0 : 1;
      changed = changed || won;
    }
    return changed;
  }

  // Priors that were fitted to several classes can hide from a merge that one class, with its own, is shorter.
  bool pool_classes(Classification& classification) {
    if (!classification.structure.has_joint() || classification.classes() == 1 || problem_.fewest() > 1) return false;
    Classification one{classification.structure, classification.statistics.pooled()};
    problem_.rescore(one, Refit::kThorough);
    if (!shorter(one, classification)) return false;
    one = em_step(problem_, one.structure, one.statistics, Refit::kThorough);
    if (!shorter(one, classification)) return false;
    classification = std::move(one);
    return true;
  }

  Classification label(const Classification& classes) {
    Classification labelled{classes.structure, {}, std::vector<Label>(rows_->local().rows())};
    meter_.add_work(problem_.work.expect(rows_->rows(), classes.classes()));
    labelled.statistics = rows_->label(problem_.tables(classes, Estimate::kPredictive), {.labels = labelled.labels},
                                       problem_.summing(classes.structure, classes.statistics));
    drop_empty_classes(labelled);
    problem_.rescore(labelled);
    return labelled;
  }

  // Moves rows and merges classes until neither gains.
  bool descend(Classification& classification) {
    while (classification.classes() < problem_.least_classes || may_go_on()) {
      if (!classification.structure.moves_single_rows()) {
        Classification moved = label(classification);
        if (!shorter(moved, classification)) return true;
        classification = std::move(moved);
        continue;
      }
      if (sweep(classification) || merge_greedily(problem_, classification, classification.structure.roles)) continue;
      const auto classes = static_cast<double>(classification.classes());
      if (meter_.work() + classes * classes * problem_.work.tables(0) / 8 > 2 * work_) return false;
      if (!merge_best_pair(problem_, classification)) return true;
    }
    return false;
  }

 private:
  double tolerance() const { return 0.05 + 2e-6 * problem_.background->total.mass(0); }

  bool may_go_on() { return !agree_to_stop(*outer_, rows_->processes()) && meter_.work() < work_; }

  Expectation expect(const ClassTables& tables, const Summing& summing, ExpectRequest request) {
    request.reach = tuning::kFinishingReach;
    Expectation step = rows_->expect(tables, summing, request);
    meter_.add_work(
        problem_.work.expect(rows_->rows(), tables.classes) +
        problem_.work.doubt(rows_->rows(), tables.classes, step.entropy / (step.statistics.total_mass() + 1)));
    return step;
  }

  // Marks the smallest classes, while together they hold no more than this share of the rows.
  static std::vector<uint8_t> small_classes(const Statistics& classes, double share) {
    std::vector<uint8_t> small(classes.classes());
    double room = share * classes.total_mass();
    const std::vector<Label> order = classes.by_mass();
    for (size_t i = order.size(); i-- > 0 && (room -= classes.mass(order[i])) >= 0;) small[order[i]] = 1;
    return small;
  }

  bool sweep(Classification& classification) {
    constexpr size_t kBatch = 1 << 16;
    const ClassTables tables = tables_with_new_class(problem_, classification);
    meter_.add_work(problem_.work.score(rows_->rows(), tables.classes));
    std::vector<RowMove> moves = rows_->propose(tables, classification.labels, kScoreSlack);
    for (RowMove& move : moves) move.to = move.to == classification.classes() ? kNewClass : move.to;
    bool moved = false;
    for (size_t start = 0; start < moves.size(); start += kBatch) {
      const std::span<const RowMove> batch = std::span(moves).subspan(start, std::min(kBatch, moves.size() - start));
      std::vector<uint64_t> numbers;
      for (const RowMove& move : batch) numbers.push_back(move.row);
      std::vector<uint32_t> places(batch.size());
      std::iota(places.begin(), places.end(), 0);
      const std::vector<RowMove> made =
          make_gaining_moves(problem_, classification, rows_->gather(numbers).blocks()[0], places, batch);
      rows_->apply(made, classification.labels);
      moved = moved || !made.empty();
    }
    drop_empty_classes(classification);
    const Roles before = classification.structure.roles;
    problem_.rescore(classification);
    return moved || classification.structure.roles != before;
  }

  Meter* outer_;
  Meter meter_;
  Problem problem_;
  const Shards* rows_;
  double work_;
};

// The labels of a sample of all rows, for this process's rows.
std::vector<Label> own_labels(const Shards& rows, const Sample& sample, std::span<const Label> labels) {
  std::vector<Label> own(rows.local().rows());
  for (size_t row = 0; row < own.size(); ++row) {
    const uint32_t place = sample.places()[rows.first_row() + row];
    if (place != Sample::kLeftOut) own[row] = labels[place];
  }
  return own;
}

// Rows of weight 0 take no part in the search, and go to their best class.
void label_weightless_rows(const Table& table, Classification& classification, const Workers& workers) {
  if (!table.weighted()) return;
  std::vector<Label> best(table.rows());
  best_classes(table, classification.structure.tables(classification.statistics, Estimate::kPredictive), best, workers);
  for (size_t block = 0; block < table.blocks().size(); ++block) {
    for (size_t row = 0, at = table.first_row(block); row < table.blocks()[block].rows(); ++row, ++at) {
      if (table.blocks()[block].weight(row) == 0) classification.labels[at] = best[at];
    }
  }
}

}  // namespace

Finished finish_start(const Problem& whole, const Shards& rows, Classification start, double work) {
  Finisher finisher(whole, rows, work);
  Finished finished{std::move(start)};
  Classification& result = finished.classification;
  finished.converged = whole.fractions() ? finisher.refine(result) : finisher.descend(result);
  if (!whole.fractions()) label_weightless_rows(rows.local(), result, rows.workers());
  return finished;
}

Finished finish(const Problem& whole, const Shards& rows, const Sample& sample, Classification best, double work,
                Random random) {
  Finisher finisher(whole, rows, work);
  const bool all_rows = sample.places().size() == rows.rows();
  const double sample_share = static_cast<double>(sample.places().size()) / static_cast<double>(rows.rows());
  Finished finished;
  Classification& result = finished.classification;
  if (rows.schema().sparse() != nullptr && whole.fractions()) {
    // Most rows have an item that their class has not seen, so EM starts from whole classes.
    result = all_rows ? std::move(best) : finisher.label(best);
    if (!all_rows) finisher.refine(result);
    return finished;
  }
  result = all_rows ? std::move(best) : finisher.seed_from_misfits(best, random);
  if (whole.fractions()) {
    finished.converged = all_rows || finisher.refine_after_sample(result, sample_share);
    if (finisher.pool_classes(result) || finisher.dissolve_tiny_classes(result)) finisher.refine(result);
    return finished;
  }
  if (all_rows) {
    result.labels = own_labels(rows, sample, result.labels);
    result.statistics = rows.count(result.labels, result.classes(), whole.summing(result.structure, result.statistics));
    whole.rescore(result);
  } else {
    result = finisher.label(result);
  }
  finished.converged = finisher.descend(result);
  label_weightless_rows(rows.local(), result, rows.workers());
  return finished;
}

}  // namespace sortal
