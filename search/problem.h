// Rows to classify, and a classification of them. Every move works on these two.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "kernels/length.h"
#include "kernels/simd/passes.h"
#include "search/meter.h"

namespace sortal {

// The one state of a search, on a sample, in a trial or on all rows.
struct Classification {
  size_t classes() const { return statistics.classes(); }
  bool whole() const { return !labels.empty(); }

  Structure structure;
  Statistics statistics;
  std::vector<Label> labels = {};  // Empty when memberships are fractions, which only their statistics record.
  double entropy = 0;
  double fit = 0;  // From the last E step.
  // The message length, plus a large penalty for each class too many or too few.
  double nats = std::numeric_limits<double>::infinity();
};

// A sample that several processes hold. Each takes a run of its rows in an E step, and some of a round's trials.
struct SharedSample {
  const Table* whole;
  Table own_rows;
  Collective* processes;
};

SharedSample share_sample(const Table& whole, Collective& processes);

// Either a whole sample, or the rows of a few of its classes. In both cases lengths are those of the whole sample.
struct Problem {
  Problem(const Table& rows, const Background& settled, Structure components, Message form, Meter& search_meter)
      : table(&rows),
        background(&settled),
        structure(std::move(components)),
        message(form),
        meter(&search_meter),
        work(structure) {}

  const Schema& schema() const { return table->schema(); }
  const Block& block() const { return table->blocks()[0]; }
  size_t rows() const { return table->rows(); }
  bool fractions() const { return message.objective == Objective::kMixture; }
  // Only then may the parameters that classes share be refitted.
  bool has_all_classes() const { return outside.sizes.classes < 0.5; }

  // For comparing classes within a row.
  ClassTables tables(const Structure& under, const Statistics& classes, Estimate kind) const {
    return under.tables(classes, {kind, false}, workers);
  }
  ClassTables tables(const Classification& classes, Estimate kind) const {
    return tables(classes.structure, classes.statistics, kind);
  }
  Costs costs(const Structure& under, const Statistics& classes) const { return {under, classes, workers}; }
  Costs costs(const Classification& classes) const { return costs(classes.structure, classes.statistics); }
  Summing summing(const Structure& under, const Statistics& guess) const {
    return under.summing(guess, background->rounding);
  }

  // Sets the shared parameters, the roles and the length from the statistics and the entropy.
  void rescore(Classification& classification, Refit depth = Refit::kStep) const;
  // The length from the classes' costs, with the parameters as they are.
  double nats(const Structure& under, const Costs& costs, double entropy, Roles* roles = nullptr) const;
  // The structure that suits these classes best.
  Structure structure_for(const Structure& under, const Statistics& classes) const;
  // The parts of the length that depend on the number of this problem's classes alone, with the penalty.
  double class_count_nats(size_t classes, double mass) const;
  // For too many or too few classes in the whole sample: more than any class can be worth.
  double penalty(double classes) const;
  // The fewest classes that these rows may have.
  size_t fewest() const;
  // Whether long loops should end: the search was told to stop, or the round has run far past its work.
  bool must_end() const { return meter->stopped() || meter->work() > most_work; }

  // This problem with roles that no move changes.
  Problem with_roles(Roles roles) const;
  // This problem under other components. The outside classes then count by their sizes alone.
  Problem with_structure(Structure other) const;
  bool is_shared() const { return shared != nullptr && shared->whole == table; }

  const Table* table;  // One block, unless `e_pass` is set.
  const Background* background;
  Structure structure;  // What new classifications start from. All of this problem's have its layout.
  bool fixed_roles = false;
  Message message;
  Meter* meter;
  WorkModel work;
  Workers workers;
  size_t least_classes = 1;  // Both count the outside classes too.
  size_t most_classes = kMaxClasses;
  // A problem that has either of these two may be used by one thread at a time. side_by_side() makes others.
  const SharedSample* shared = nullptr;
  double most_work = std::numeric_limits<double>::infinity();
  Costs outside;  // Of the sample's other classes.

  // ---- For EM

  // In place of a pass over the table: for rows that several processes share, or of which some have labels.
  std::function<Expectation(const ClassTables&, const Summing&)> e_pass = {};
  // So many classes, from the first, keep their places however few rows they hold.
  size_t lasting_classes = 0;
  // Under kLikelihood, the length is minus the fit of the last E step, with no prior.
  Estimate estimate = Estimate::kVariational;
};

// A gain below this is rounding noise.
inline double noise_nats(double nats) { return 1e-9 + 1e-12 * std::abs(nats); }

inline bool shorter(const Classification& a, const Classification& b) { return a.nats + noise_nats(a.nats) < b.nats; }

// Drops the classes that are not listed, and renumbers the labels. Rows of dropped classes go to class 0.
void keep_classes(Classification& classification, std::span<const Label> kept);

// So many classes that are all like this one, and together have its mass.
Statistics shared_out(OneClass parent, size_t ways);

}  // namespace sortal
