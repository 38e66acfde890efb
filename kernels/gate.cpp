#include "kernels/gate.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/special_functions.h"

namespace sortal {
namespace {

class DirichletGate final : public Gate {
 public:
  double nats(const Sizes& sizes, Objective objective) const override {
    const double orderings = objective == Objective::kPartition ? log_gamma(sizes.classes + 1) : 0;
    return std::log(sizes.classes) + log_gamma(sizes.mass + sizes.classes / 2) - log_gamma(sizes.classes / 2) -
           sizes.log_gammas - orderings;
  }

  void compile(const Statistics& classes, ClassTables& tables) const override {
    const Estimate estimate = tables.scoring.estimate;
    const double prior = estimate == Estimate::kLikelihood ? kTrace : 0.5;
    const double total = classes.total_mass() + prior * static_cast<double>(classes.classes());
    for (size_t k = 0; k < classes.classes(); ++k) {
      const double count = classes.mass(k) + prior;
      tables.base[k] = static_cast<float>(estimate == Estimate::kVariational ? digamma(count) - digamma(total)
                                                                             : std::log(count / total));
      if (estimate == Estimate::kLeaveOneOut)
        tables.own_base[k] = static_cast<float>(std::log(std::max(count - 1, prior) / count));
    }
  }
};

}  // namespace

double size_nats(double mass) {
  constexpr double kLogGammaHalf = 0.57236494292470008707;
  return log_gamma(mass + 0.5) - kLogGammaHalf;
}

std::shared_ptr<const Gate> dirichlet_gate() {
  static const auto gate = std::make_shared<const DirichletGate>();
  return gate;
}

}  // namespace sortal
