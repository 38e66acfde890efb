#include "search/moves/row_moves.h"

#include <algorithm>
#include <cmath>

#include "kernels/row_mover.h"

namespace sortal {

namespace {

// What Sizes::log_gammas gains when a class of this mass takes a row.
double size_gain(double mass, double weight) {
  return weight == 1 ? std::log(mass + 0.5) : size_nats(mass + weight) - size_nats(mass);
}

// Exact row moves on statistics, in which an empty class does not count as a class.
class Mover {
 public:
  Mover(const Problem& problem, Classification& classification)
      : problem_(&problem),
        statistics_(&classification.statistics),
        row_(classification.structure, problem.background->rounding) {
    for (size_t k = 0; k < statistics_->classes(); ++k) {
      mass_ += statistics_->mass(k);
      occupied_ += statistics_->mass(k) > 0 ? 1 : 0;
    }
  }

  void hold(const Block& block, size_t row, Label own) {
    row_.hold(block, row);
    own_ = own;
  }

  // The message length with the row in class k, up to a constant.
  double nats_with(Label k) {
    const double weight = row_.weight();
    const double others = statistics_->mass(k) - (k == own_ ? weight : 0);
    double nats = row_.nats_in(statistics_->of(k), k == own_) - size_gain(others, weight);
    if (others > 0) return nats;
    const size_t without = occupied_ - (statistics_->mass(own_) > weight ? 0 : 1);
    return without == 0
               ? nats
               : nats + problem_->class_count_nats(without + 1, mass_) - problem_->class_count_nats(without, mass_);
  }

  void move_to(Label k) {
    if (statistics_->mass(k) == 0) ++occupied_;
    row_.add_to(statistics_->of(own_), -1);
    row_.add_to(statistics_->of(k), 1);
    if (statistics_->mass(own_) == 0) --occupied_;
  }

  // An empty class, at or past `from`.
  Label empty_class(size_t from) {
    while (from < statistics_->classes() && statistics_->mass(from) > 0) ++from;
    if (from == statistics_->classes()) statistics_->append(std::vector<double>(statistics_->slots()));
    return from;
  }

 private:
  const Problem* problem_;
  Statistics* statistics_;
  RowMover row_;
  Label own_ = 0;
  double mass_ = 0;
  size_t occupied_ = 0;
};

std::vector<RowMove> propose(const Problem& problem, const Classification& classification, const ClassTables& tables,
                             const ProposeRequest& request) {
  const size_t rows = problem.rows();
  const double drawing =
      request.temperature > 0 ? static_cast<double>(rows) * (10 + 0.25 * static_cast<double>(tables.lanes)) : 0;
  problem.meter->add_work(problem.work.score(rows, tables.classes) + problem.work.tables(tables.classes) + drawing);
  return propose_moves(*problem.table, tables, classification.labels, request, problem.workers);
}

// Moves every row that asks to.
void make_all_moves(const Problem& problem, Classification& classification, std::span<const RowMove> moves) {
  for (const RowMove& move : moves) classification.labels[move.row] = move.to;
  const double one_by_one = static_cast<double>(moves.size()) * problem.work.row_move() / 2;
  if (!classification.structure.moves_single_rows() ||
      one_by_one > problem.work.count(problem.rows(), classification.classes())) {
    recount(problem, classification);
  } else {
    problem.meter->add_work(one_by_one);
    Mover mover(problem, classification);
    for (const RowMove& move : moves) {
      mover.hold(problem.block(), move.row, move.from);
      mover.move_to(move.to);
    }
  }
  drop_empty_classes(classification);
  problem.rescore(classification);
}

}  // namespace

void drop_empty_classes(Classification& classification) {
  keep_classes(classification, classification.statistics.occupied());
}

void recount(const Problem& problem, Classification& classification) {
  problem.meter->add_work(problem.work.count(problem.rows(), classification.classes()));
  classification.statistics =
      count_rows(*problem.table, classification.labels, classification.classes(),
                 problem.summing(classification.structure, classification.statistics), problem.workers);
}

Classification from_labels(const Problem& problem, std::vector<Label> labels, const Statistics& guess) {
  Classification classification{problem.structure, guess, std::move(labels)};
  recount(problem, classification);
  if (problem.structure.needs_guess(*problem.background)) recount(problem, classification);
  drop_empty_classes(classification);
  problem.rescore(classification);
  return classification;
}

Classification from_labels(const Problem& problem, std::vector<Label> labels, size_t classes) {
  const Statistics guess = problem.structure.needs_guess(*problem.background)
                               ? problem.structure.widen(count_rows(*problem.table, labels, classes,
                                                                    problem.background->rounding, problem.workers))
                               : Statistics(classes, problem.structure.slots());
  return from_labels(problem, std::move(labels), guess);
}

Classification assign_rows(const Problem& problem, const ClassTables& tables, const Structure& structure,
                           const Statistics& guess) {
  Classification classification{structure, {}, std::vector<Label>(problem.rows())};
  problem.meter->add_work(problem.work.score(problem.rows(), tables.classes) +
                          problem.work.count(problem.rows(), tables.classes));
  const Summing summing = problem.summing(structure, guess);
  classification.statistics =
      label_rows(*problem.table, tables, {.labels = classification.labels}, &summing, problem.workers);
  drop_empty_classes(classification);
  problem.rescore(classification);
  return classification;
}

Classification assign_rows(const Problem& problem, const Structure& structure, const Statistics& classes) {
  return assign_rows(problem, problem.tables(structure, classes, Estimate::kPredictive), structure, classes);
}

std::vector<Label> best_labels(const Problem& problem, const Classification& classification) {
  if (classification.whole()) return classification.labels;
  std::vector<Label> labels(problem.rows());
  problem.meter->add_work(problem.work.score(problem.rows(), classification.classes()));
  best_classes(*problem.table, problem.tables(classification, Estimate::kPredictive), labels, problem.workers);
  return labels;
}

size_t sweep_at_once(const Problem& problem, Classification& classification, double temperature, Random random) {
  if (classification.classes() == 1) return 0;
  const ClassTables tables = problem.tables(classification, Estimate::kLeaveOneOut);
  const std::vector<RowMove> moves =
      propose(problem, classification, tables, {.temperature = static_cast<float>(temperature), .seed = random.bits()});
  if (!moves.empty()) make_all_moves(problem, classification, moves);
  return moves.size();
}

void anneal(const Problem& problem, Classification& classification, double hottest, int sweeps, Random random) {
  for (int sweep = 0; sweep < sweeps && !problem.meter->stopped(); ++sweep) {
    if (sweep_at_once(problem, classification, hottest * (sweeps - sweep) / sweeps, random.branch(sweep)) == 0) return;
  }
}

std::vector<RowMove> make_gaining_moves(const Problem& problem, Classification& classification, const Block& block,
                                        std::span<const uint32_t> rows, std::span<const RowMove> moves) {
  constexpr double kLeastGain = 1e-9;
  problem.meter->add_work(static_cast<double>(moves.size()) * problem.work.row_move());
  const size_t classes = classification.classes();
  Mover mover(problem, classification);
  std::vector<RowMove> made;
  for (size_t i = 0; i < moves.size(); ++i) {
    RowMove move = moves[i];
    if (block.weight(rows[i]) == 0) continue;
    if (move.to == kNewClass) {
      if (classification.classes() > kMaxClasses) continue;
      move.to = mover.empty_class(std::max(classes, classification.classes() - 1));
    }
    mover.hold(block, rows[i], move.from);
    if (mover.nats_with(move.to) + kLeastGain >= mover.nats_with(move.from)) continue;
    mover.move_to(move.to);
    made.push_back(move);
  }
  return made;
}

ClassTables tables_with_new_class(const Problem& problem, const Classification& classification) {
  const size_t classes = classification.classes();
  Statistics statistics = classification.statistics;
  statistics.append(std::vector<double>(statistics.slots()));
  ClassTables tables = problem.tables(classification.structure, statistics, Estimate::kLeaveOneOut);
  const double mass = statistics.total_mass();
  const auto step = [&](size_t to) {
    return static_cast<float>(
        std::clamp(problem.class_count_nats(to, mass) - problem.class_count_nats(to - 1, mass), -1e9, 1e9));
  };
  tables.base[classes] -= step(classes + 1);
  for (size_t k = 0; k < classes && classes > 1; ++k) {
    if (statistics.mass(k) <= 1) tables.own_base[k] -= step(classes);
  }
  return tables;
}

void descend(const Problem& problem, Classification& classification, double tolerance, int most_sweeps) {
  // While many rows move, moving them all at once gains about as much as checking each, in far less time.
  bool at_once = true;
  const bool only_at_once = !classification.structure.moves_single_rows();
  for (int sweep = 0; sweep < most_sweeps && classification.classes() > 1 && !problem.meter->stopped(); ++sweep) {
    const ClassTables tables = problem.tables(classification, Estimate::kLeaveOneOut);
    const std::vector<RowMove> moves = propose(problem, classification, tables, {});
    if (moves.empty()) return;
    const double before = classification.nats;
    at_once = only_at_once || (at_once && static_cast<double>(moves.size()) * problem.work.row_move() >
                                              problem.work.score(problem.rows(), tables.classes));
    if (at_once) {
      Classification moved = classification;
      make_all_moves(problem, moved, moves);
      at_once = moved.nats < before - tolerance;
      if (at_once) {
        classification = std::move(moved);
        continue;
      }
    }
    if (only_at_once) return;
    std::vector<uint32_t> rows(moves.size());
    std::transform(moves.begin(), moves.end(), rows.begin(), [](const RowMove& move) { return move.row; });
    for (const RowMove& move : make_gaining_moves(problem, classification, problem.block(), rows, moves)) {
      classification.labels[move.row] = move.to;
    }
    drop_empty_classes(classification);
    problem.rescore(classification);
    if (before - classification.nats <= tolerance + noise_nats(before)) return;
  }
}

void gibbs_sweep(const Problem& problem, Classification& classification, double temperature, Random random) {
  if (!classification.structure.moves_single_rows())
    return static_cast<void>(sweep_at_once(problem, classification, temperature, random));
  problem.meter->add_work(static_cast<double>(problem.rows() * (classification.classes() + 3)) *
                          problem.work.row_move() / 3);
  const Statistics& statistics = classification.statistics;
  Mover mover(problem, classification);
  std::vector<double> odds;
  for (size_t row = 0; row < problem.rows() && (row % 256 != 0 || !problem.meter->stopped()); ++row) {
    const Label own = classification.labels[row];
    // A row that is alone already has the new class.
    const bool alone =
        statistics.mass(own) <= Rounding::to_grid(problem.block().weight(row), problem.background->rounding.counts);
    const Label fresh = alone ? own : mover.empty_class(0);
    mover.hold(problem.block(), row, own);
    odds.assign(statistics.classes(), -std::numeric_limits<double>::infinity());
    for (size_t k = 0; k < odds.size(); ++k) {
      if (statistics.mass(k) > 0 || k == fresh) odds[k] = -mover.nats_with(k) / temperature;
    }
    const double top = *std::max_element(odds.begin(), odds.end());
    double sum = 0;
    for (double& value : odds) value = sum += std::exp(value - top);
    const auto drawn =
        static_cast<Label>(std::upper_bound(odds.begin(), odds.end() - 1, random.uniform() * sum) - odds.begin());
    if (drawn == own) continue;
    mover.move_to(drawn);
    classification.labels[row] = drawn;
  }
  drop_empty_classes(classification);
  problem.rescore(classification);
}

}  // namespace sortal
