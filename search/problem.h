// Rows to classify, and a classification of them. Every move works on these two.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "kernels/length.h"
#include "kernels/rows/members.h"
#include "kernels/simd/passes.h"
#include "search/meter.h"

namespace sortal {

struct Classification {
  size_t classes() const { return statistics.classes(); }
  bool whole() const { return !labels.empty(); }

  Statistics statistics;
  std::vector<Label> labels;  // Empty when memberships are fractions, which only their statistics record.
  double entropy = 0;
  double fit = 0;  // From the last E step.
  Roles roles;
  // The message length, plus a large penalty for each class too many or too few.
  double nats = std::numeric_limits<double>::infinity();
};

// Either a whole sample, or the rows of a few of its classes. In both cases lengths are those of the whole sample.
struct Problem {
  Problem(const Table& rows, const Background& settled, Message form, Meter& search_meter)
      : table(&rows),
        background(&settled),
        message(form),
        meter(&search_meter),
        work(rows.schema()),
        outside(rows.schema()) {}

  const Schema& schema() const { return table->schema(); }
  const Block& block() const { return table->blocks()[0]; }
  size_t rows() const { return table->rows(); }
  bool fractions() const { return message.objective == Objective::kMixture; }

  ClassTables tables(const Statistics& classes, const Roles& roles, Estimate estimate) const {
    return {schema(), classes, roles, estimate, workers};
  }
  Costs costs(const Statistics& classes) const { return {schema(), classes, workers}; }

  // Sets the roles and the length from the statistics and the entropy.
  void rescore(Classification& classification) const;
  // The same, from the classes' costs.
  double nats(const Costs& costs, double entropy, Roles* roles = nullptr) const;
  // The best roles for these classes.
  Roles roles_for(const Statistics& classes) const;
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
  // This problem on the calling thread alone.
  Problem serial() const;

  const Table* table;  // One block.
  const Background* background;
  Message message;
  Meter* meter;
  WorkModel work;
  Workers workers;
  size_t least_classes = 1;  // Both count the outside classes too.
  size_t most_classes = kMaxClasses;
  // Only a problem that has the meter to itself may have a limit, or the result would depend on the threads.
  double most_work = std::numeric_limits<double>::infinity();
  Costs outside;  // Of the sample's other classes.
  std::optional<Roles> fixed_roles;
};

// A gain below this is rounding noise.
inline double noise_nats(double nats) { return 1e-9 + 1e-12 * std::abs(nats); }
inline bool shorter(const Classification& a, const Classification& b) { return a.nats + noise_nats(a.nats) < b.nats; }

// Drops the classes that are not listed, and renumbers the labels. Rows of dropped classes go to class 0.
void keep_classes(Classification& classification, std::span<const Label> kept);

}  // namespace sortal
