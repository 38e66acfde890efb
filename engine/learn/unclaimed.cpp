#include "engine/learn/unclaimed.h"

#include <algorithm>
#include <cmath>

namespace sortal {

// A label often covers several found classes, so lacking a label is not enough to be new. The odds weigh two stories:
// the class is one more part of a known class, and its rows were labelled as often as the others'; or it is new, and
// its few labelled rows are strays.
std::vector<Label> unclaimed_classes(const ClassOverlap& labelled, std::span<const double> unlabelled) {
  constexpr double kStrayRate = 0.02;     // Against the rate at which rows of known classes are labelled.
  constexpr double kClaimingShare = 0.1;  // A class with this much of one label's rows belongs to a known class.
  std::vector<uint8_t> claimed(unlabelled.size());
  for (const auto& [found, label, mass] : labelled.pairs) {
    if (mass >= kClaimingShare * labelled.second_mass[label]) claimed[found] = 1;
  }
  double with_label = 0;
  double without = 0;
  double parts = 0;
  for (size_t k = 0; k < unlabelled.size(); ++k) {
    if (labelled.first_mass[k] == 0) continue;
    with_label += labelled.first_mass[k];
    without += unlabelled[k];
    parts += 1;
  }
  const double rate = with_label / (with_label + without + 1);
  const auto labels = static_cast<double>(labelled.second_mass.size());
  const double prior_log_odds = std::log((labels + 0.5) / (std::max(parts - labels, 0.0) + 0.5));

  std::vector<Label> unclaimed;
  for (size_t k = 0; k < unlabelled.size(); ++k) {
    const double log_odds = prior_log_odds + labelled.first_mass[k] * std::log(kStrayRate) +
                            unlabelled[k] * std::log((1 - kStrayRate * rate) / (1 - rate));
    if (claimed[k] == 0 && unlabelled[k] > labelled.first_mass[k] && log_odds > 0) unclaimed.push_back(k);
  }
  return unclaimed;
}

}  // namespace sortal
