// What merging two classes does to the length of the columns coded by class. It needs only their statistics.
#pragma once

#include <span>
#include <vector>

#include "kernels/mixture.h"

namespace sortal {

class MergeCosts {
 public:
  // `statistics` must outlive this object.
  MergeCosts(Structure structure, const Statistics& statistics, const Workers& workers = {});

  // How much longer the data get if a and b become one class.
  double extra_nats(size_t a, size_t b) const;
  // A quick measure of how unlike class k each of `among` is, to find the pairs that are worth extra_nats().
  // It is quickest if they rise.
  std::vector<float> distances(size_t k, std::span<const Label> among) const;
  // To be called when the statistics of a class have changed.
  void refresh(size_t k);

  // About the nanoseconds of one distance, and of one call of extra_nats().
  double distance_work() const { return 5 + 0.1 * static_cast<double>(dimensions_); }
  double cost_work() const { return cost_work_; }

 private:
  double nats(OneClass sums) const;
  std::vector<float> point_of(size_t k) const;

  Structure structure_;
  const Statistics* statistics_;
  CodesInUse used_;
  std::vector<double> nats_;
  size_t dimensions_ = 0;
  double cost_work_ = 0;
  std::vector<float> points_;  // [run of classes][dimension][class in the run]
};

}  // namespace sortal
