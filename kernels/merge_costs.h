// What merging two classes does to the length of the columns coded by class. It needs only their statistics.
#pragma once

#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/base/statistics.h"
#include "kernels/terms_in_use.h"

namespace sortal {

class MergeCosts {
 public:
  // `statistics` must outlive this object.
  MergeCosts(const Schema& schema, const Roles& roles, const Statistics& statistics, const Workers& workers = {});

  // How much longer the data get if a and b become one class.
  double extra_nats(size_t a, size_t b) const;
  // A quick measure of how unlike class k each of `among` is, to find the pairs that are worth extra_nats().
  // It is quickest if they rise.
  std::vector<float> distances(size_t k, std::span<const Label> among) const;
  // To be called when the statistics of a class have changed.
  void refresh(size_t k);

  // The numbers that extra_nats() reads.
  size_t size() const { return slots_.size() + 16 * terms_.real.size(); }

 private:
  double real_nats(size_t a, const double* other) const;

  const Schema* schema_;
  const Statistics* statistics_;
  TermsInUse terms_;
  std::vector<uint32_t> slots_;  // Of the categorical features in use.
  std::vector<double> prior_;
  std::vector<double> signs_;
  std::vector<double> counts_;      // [class][slot in use]
  std::vector<double> with_prior_;  // The same, plus the prior.
  std::vector<double> nats_;
  double empty_nats_ = 0;
  size_t dimensions_ = 0;
  std::vector<float> points_;  // [run of classes][dimension][class in the run]
};

}  // namespace sortal
