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
  // Classes of equal size, to within half a row, are listed by their numbers.
  const Statistics& sizes = model.shaping.statistics;
  for (auto first = main.begin(); first != main.end();) {
    const double least = sizes.mass(*first) - std::min(0.5, sizes.mass(*first) / 4);
    const auto end = std::find_if(first + 1, main.end(), [&](Label k) { return sizes.mass(k) <= least; });
    std::sort(first, end);
    first = end;
  }
  constexpr double kMostOddShare = 0.1;
  const auto first_odd = std::find_if(main.begin(), main.end(), [&](Label k) { return is_handful(model, k); });
  double mass = 0;
  for (auto k = first_odd; k != main.end(); ++k) mass += model.shaping.statistics.mass(*k);
  if (model.tutored() || mass > kMostOddShare * model.mass()) return;
  odd.assign(first_odd, main.end());
  main.erase(first_odd, main.end());
}

}  // namespace sortal
