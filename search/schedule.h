// How the effort is spent: which samples to search, and for how long. It goes by work, never by the clock.
#pragma once

#include <optional>

#include "search/state.h"

namespace sortal {

// The work that an effort allows, where normal effort is 1.
double intensity_of(Effort effort);

class Schedule {
 public:
  Schedule(const Shards& rows, const Structure& first, const SearchOptions& options, bool exact);

  uint64_t first_sample_rows() const { return first_rows_; }

  uint64_t grown(uint64_t rows) const;
  bool is_last(uint64_t sample_rows) const { return sample_rows >= largest_rows_; }

  // Whether a round that gained this much, on a sample of this mass, counts as progress.
  bool is_progress(const SearchState::Position& at, double gain, const Classification& best) const;

  enum class Verdict { kGoOn, kSearched, kOutOfWork };
  // `final_sample` says that no larger one is to follow.
  Verdict judge(const SearchState::Position& at, size_t patience, bool final_sample) const;

  // The size of the next sample, if there should be one. `distinct_rows` is this sample's.
  std::optional<uint64_t> next_sample_rows(const SearchState::Position& at, size_t distinct_rows,
                                           const Classification& best) const;

  // The work at which even a round that is under way must end.
  double most_work(const SearchState::Position& at) const;
  // Adds to the budget as a round's gain deserves. Returns whether the round counts as progress.
  struct Round {
    double work;
    double gain;  // In nats.
    size_t classes_before;
  };
  bool close_round(SearchState::Position& at, Round round, const Background& sample, const Classification& best) const;
  void allow_rounds_after_late_gain(SearchState::Position& at, double work_done) const;

  // For the passes over all rows at the end.
  double finishing_work() const;

 private:
  double rounds_earned(const SearchState::Position& at, Round round, const Background& sample,
                       const Classification& best) const;

  WorkModel model_;
  uint64_t rows_;
  bool weighted_;
  bool sparse_;
  bool exact_;
  bool work_is_limited_;
  bool partition_;
  bool use_whole_budget_;
  bool sites_;        // The sparse column is an alignment.
  double intensity_;  // 1 at normal effort.
  double budget_;
  double most_credit_;
  double first_sample_work_;  // The first classes of a wide table may cost more than all its budget.
  uint64_t largest_rows_;
  uint64_t first_rows_;
};

}  // namespace sortal
