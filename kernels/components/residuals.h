// What is left of the numeric columns once each row's class is known, on a bounded number of rows. Families judge from
// it whether a richer component is worth a trial.
#pragma once

#include "kernels/families.h"

namespace sortal {

class Residuals {
 public:
  // Of the numeric columns that are mostly numbers, and that no joint component has unless a Gaussian may replace it.
  explicit Residuals(const Evidence& evidence);

  // These give real features, one for a column: its values or, if they are clearly more normal, its logarithms.
  std::vector<uint32_t> heavy_tailed() const;
  // None, or at least two. A column is left out if being normal would cost it more than its correlations promise.
  std::vector<uint32_t> correlated() const;

 private:
  struct Candidate {
    uint32_t feature = 0;
    double handicap = 0;  // What the normal or log-normal code costs more than the column's best.
  };

  // [row][candidate], in whole panels: each cell less the mean of its group, over the deviation. A missing one is 0.
  std::vector<double> standardised(const Statistics& groups, bool one_group, double limit) const;
  void add_evidence(bool one_group, std::vector<double>& nats) const;

  const Evidence& evidence_;
  std::vector<Candidate> candidates_;
  std::vector<uint32_t> rows_;  // By class.
  std::vector<Label> labels_;
};

}  // namespace sortal
