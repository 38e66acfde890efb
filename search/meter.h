// Counts the work and the moves of one search, and tells it when to stop. Any thread may call it.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "kernels/base/collective.h"
#include "kernels/mixture.h"
#include "search/options.h"

namespace sortal {

class Meter {
 public:
  Meter() = default;
  Meter(double time_limit, std::function<bool()> stop_requested)
      : time_limit_(time_limit), stop_requested_(std::move(stop_requested)) {}
  // For one of several attempts. It counts from 0, and stops when the whole search does.
  Meter(Meter& whole, bool by_agreement) : whole_(whole.whole_), by_agreement_(by_agreement) {}

  // What it has counted and seen, for add_reading() of another meter or process.
  std::string reading() const;
  void add_reading(std::string_view reading);

  // A unit of work is about a nanosecond of one core. The total is the same on every run, between rounds.
  void add_work(double work) { work_ += static_cast<uint64_t>(work); }
  double work() const { return static_cast<double>(work_); }
  double seconds() const;

  void tally(std::string_view move, uint64_t tries, uint64_t wins);
  const std::vector<MoveTally>& moves() const { return moves_; }

  // Whether time is up or a stop was requested. Long loops ask, and leave their state whole.
  bool stopped() { return (by_agreement_ ? whole_->reason_.load() : wish()) != StopReason::kConverged; }
  StopReason stop_reason() const { return reason_; }
  void stop(StopReason reason) { whole_->wish_ = whole_->reason_ = reason; }
  // Processes that share every pass must stop at the same one. After this call, only stop() stops the search.
  void stop_by_agreement() { by_agreement_ = true; }
  // Why this process would stop now, or kConverged.
  StopReason wish();

  // What probes saw, since the last call of forget_probes(), in classes that no split could mend on this sample:
  // whether the columns of any depend on each other, and the mass of those that look like many small classes.
  void note_impure_class(double crowded_mass) {
    impure_ = true;
    crowded_mass_ += static_cast<uint64_t>(crowded_mass);
  }
  bool saw_impure_class() const { return impure_; }
  double crowded_mass() const { return static_cast<double>(crowded_mass_); }
  void forget_probes() {
    impure_ = false;
    crowded_mass_ = 0;
  }

 private:
  Meter* whole_ = this;
  bool by_agreement_ = false;
  std::atomic<StopReason> wish_ = StopReason::kConverged;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::thread::id owner_ = std::this_thread::get_id();
  double time_limit_ = std::numeric_limits<double>::infinity();
  std::function<bool()> stop_requested_;
  std::atomic<uint64_t> work_ = 0;
  std::atomic<StopReason> reason_ = StopReason::kConverged;
  std::atomic<bool> impure_ = false;
  std::atomic<uint64_t> crowded_mass_ = 0;
  std::mutex mutex_;
  std::vector<MoveTally> moves_;
};

// Whether any process has been told to stop. Afterwards all have.
bool agree_to_stop(Meter& meter, Collective& processes);

// The work of the kernels on a table under this structure.
class WorkModel {
 public:
  explicit WorkModel(const Structure& structure);

  double tables(size_t classes) const {
    return 2000 + 2.5 * slots_ * static_cast<double>(classes + 2) + fit_ * static_cast<double>(classes);
  }
  double count(size_t rows, size_t classes) const {
    return tables(classes) / 2 + static_cast<double>(rows) * (row_ + sums_);
  }
  double score(size_t rows, size_t classes) const;
  double expect(size_t rows, size_t classes) const;
  // What an E step costs beyond that, if the rows' memberships have this mean entropy and so touch several classes.
  double doubt(size_t rows, size_t classes, double entropy) const;
  double contrast(size_t rows) const {
    return tables(6) + static_cast<double>(rows) * (3 + row_ + 0.3 * groups_ + sums_ + reals_);
  }
  // The probabilities, means and variances that describe one class.
  double parameters() const { return parameters_; }
  double row_move() const { return 30 + 4 * features_ + 100 * reals_; }
  double gather(size_t rows) const { return static_cast<double>(rows) * (2 + 0.3 * features_); }

 private:
  double slots_;
  double features_;
  double reals_;
  double fit_ = 0;
  double row_ = 0;      // To find a row's entries and cells.
  double scoring_ = 0;  // For each row and class.
  double groups_ = 0;
  double sums_ = 0;  // For each row and each class that has a share of it.
  double parameters_ = 1;
};

}  // namespace sortal
