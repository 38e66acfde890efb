#include "engine/model/odd_classes.h"

#include <algorithm>

namespace sortal {

bool is_handful(const Model& model, size_t k) {
  constexpr double kHandfulRows = 19.5;  // Mass counts shared rows in part.
  constexpr double kHandfulShare = 0.005;
  const double mass = model.shaping.statistics.mass(k);
  return mass < kHandfulRows && mass < kHandfulShare * model.mass();
}

ClassesBySize::ClassesBySize(const Model& model) : main(model.shaping.statistics.by_mass()) {
  constexpr double kMostOddShare = 0.1;
  const auto first_odd = std::find_if(main.begin(), main.end(), [&](Label k) { return is_handful(model, k); });
  double mass = 0;
  for (auto k = first_odd; k != main.end(); ++k) mass += model.shaping.statistics.mass(*k);
  if (model.tutored() || mass > kMostOddShare * model.mass()) return;
  odd.assign(first_odd, main.end());
  main.erase(first_odd, main.end());
}

}  // namespace sortal
