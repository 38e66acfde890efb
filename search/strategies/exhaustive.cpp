#include "search/moves.h"
#include "search/moves/row_moves.h"
#include "search/strategies/built_in.h"

namespace sortal {

namespace {

// The paper's brute force. Twelve rows have 4,213,597 partitions, but only 4,095 possible classes.
class Enumeration {
 public:
  explicit Enumeration(const Problem& problem) : problem_(&problem), sums_(problem.rows() + 1) {
    const Summing summing = problem.summing(problem.structure, shared_out(one_class(problem).statistics.of(0), 2));
    std::vector<Label> labels(problem.rows());
    for (uint32_t members = 0; members < (1U << problem.rows()); ++members) {
      for (size_t i = 0; i < labels.size(); ++i) labels[i] = members >> i & 1;
      costs_.emplace_back(problem.structure, count_rows(*problem.table, labels, 2, summing).of(1));
    }
    extend((1U << problem.rows()) - 1);
  }

  std::vector<Label> best_labels() const {
    std::vector<Label> labels(problem_->rows());
    for (size_t k = 0; k < best_.size(); ++k) {
      for (size_t i = 0; i < labels.size(); ++i) labels[i] = (best_[k] >> i & 1) != 0 ? k : labels[i];
    }
    return labels;
  }

 private:
  // The lowest of the remaining rows forms the next class, with each subset of the others.
  void extend(uint32_t remaining) {
    const size_t depth = classes_.size();
    if (remaining == 0) {
      problem_->meter->add_work(200 + 10 * static_cast<double>(problem_->structure.codes()));
      const double nats = problem_->nats(problem_->structure, sums_[depth], 0);
      if (nats < shortest_) best_ = classes_;
      shortest_ = std::min(shortest_, nats);
      return;
    }
    const uint32_t others = remaining & (remaining - 1);
    for (uint32_t subset = others;; subset = (subset - 1) & others) {
      classes_.push_back(subset | (remaining ^ others));
      sums_[depth + 1] = sums_[depth];
      sums_[depth + 1].add(costs_[classes_.back()]);
      extend(others ^ subset);
      classes_.pop_back();
      if (subset == 0 || (depth < 2 && problem_->meter->stopped())) return;
    }
  }

  const Problem* problem_;
  std::vector<Costs> costs_;  // For each set of rows.
  std::vector<Costs> sums_;   // Of the first so many classes.
  std::vector<uint32_t> classes_;
  std::vector<uint32_t> best_;
  double shortest_ = std::numeric_limits<double>::infinity();
};

class Exhaustive : public Strategy {
 public:
  void run(const Round& round, Population& population) const override {
    Classification found = from_labels(round.problem, Enumeration(round.problem).best_labels(), round.problem.rows());
    if (round.problem.fractions()) settle(round.problem, found);
    population.offer_restart(std::move(found));
  }

  std::optional<size_t> exact_up_to() const override { return 12; }
};

}  // namespace

std::unique_ptr<Strategy> exhaustive_strategy() { return std::make_unique<Exhaustive>(); }

}  // namespace sortal
