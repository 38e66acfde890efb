#include "engine/inference/sums_of_products.h"

#include <algorithm>

namespace sortal {

std::vector<double> sum_in_order(size_t rows, size_t sums, const Workers& workers,
                                 const std::function<void(size_t first, size_t end, double* sums)>& add) {
  constexpr size_t kRunRows = 4096;
  constexpr size_t kMostSumsHeld = size_t{1} << 26;
  const size_t runs = (rows + kRunRows - 1) / kRunRows;
  const size_t at_once = std::max<size_t>(std::min({runs, size_t{8} * workers.count, kMostSumsHeld / (sums + 1)}), 1);
  std::vector<double> total(sums);
  std::vector<std::vector<double>> parts(at_once);
  for (size_t done = 0; done < runs; done += at_once) {
    const size_t count = std::min(at_once, runs - done);
    workers.for_runs(count, 1, [&](size_t i, size_t /*end*/) {
      parts[i].assign(sums, 0);
      add((done + i) * kRunRows, std::min((done + i + 1) * kRunRows, rows), parts[i].data());
    });
    for (size_t i = 0; i < count; ++i) std::ranges::transform(total, parts[i], total.begin(), std::plus());
  }
  return total;
}

std::vector<double> Products::matrix(const double* sums, size_t size) {
  std::vector<double> symmetric(size * size);
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) symmetric[i * size + j] = symmetric[j * size + i] = sums[product_place(i, j)];
  }
  return symmetric;
}

void Products::flush() {
  std::array<const double*, kTileRows> vectors{};
  for (size_t i = 0; i < held_; ++i) vectors[i] = room_.data() + i * whole_panels(size_);
  if (size_ > 0 && held_ > 0) add_products({vectors.data(), held_}, weights_.data(), size_, 0, sums_);
  held_ = 0;
}

}  // namespace sortal
