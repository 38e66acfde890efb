#include "engine/fit/class_sample.h"

#include <algorithm>
#include <cmath>

#include "engine/model/cell_number.h"
#include "kernels/rows/sample.h"

namespace sortal {
namespace {

constexpr size_t kMostSampledRows = 2000;
constexpr size_t kFewestSampledRows = 500;
constexpr size_t kSampledCells = 100000;
constexpr size_t kCandidateRows = 32768;  // Only their labels are read.

// Half of the rows are shared out equally among the classes, and the rest by size.
std::vector<size_t> class_quotas(std::span<const size_t> sizes, size_t candidates, size_t wanted) {
  std::vector<size_t> quotas(sizes.begin(), sizes.end());
  if (candidates <= wanted) return quotas;
  size_t given = 0;
  for (size_t& quota : quotas) given += quota = std::min(quota, wanted / 2 / sizes.size());
  // Each class passes its remainder to the next, or very many small classes would get nothing.
  size_t remainder = 0;
  for (size_t k = 0; k < sizes.size(); ++k) {
    remainder += (sizes[k] - quotas[k]) * (wanted - given);
    quotas[k] += remainder / (candidates - given);
    remainder %= candidates - given;
  }
  return quotas;
}

}  // namespace

ClassSample sample_classes(const Dataset& data, const Shards& rows, std::span<const Label> labels,
                           std::span<const float> probability) {
  const size_t wanted =
      std::clamp(kSampledCells / (rows.schema().columns().size() + 1), kFewestSampledRows, kMostSampledRows);
  const std::vector<uint64_t> candidates = draw_rows(rows.rows(), kCandidateRows, Random(0));
  const std::vector<Label> classes = rows.gather_labels(labels, candidates);
  std::vector<size_t> unseen(size_t{1} + *std::max_element(classes.begin(), classes.end()));
  for (const Label k : classes) ++unseen[k];
  std::vector<size_t> quotas = class_quotas(unseen, candidates.size(), wanted);

  ClassSample sample;
  std::vector<uint64_t> numbers;
  Random random(1);
  for (size_t i = 0; i < candidates.size(); ++i) {
    // Selection sampling (Knuth's algorithm S), within each class.
    if (random.below(unseen[classes[i]]--) >= quotas[classes[i]]) continue;
    --quotas[classes[i]];
    numbers.push_back(candidates[i]);
    sample.labels.push_back(classes[i]);
    const uint64_t own = candidates[i] - rows.first_row();
    if (candidates[i] >= rows.first_row() && own < probability.size()) sample.probability.push_back(probability[own]);
  }
  sample.probability = rows.processes().concatenate(std::move(sample.probability));
  sample.cells = std::make_shared<Table>(rows.gather(numbers));
  if (!data.described.schema().columns().empty()) {
    sample.described =
        std::make_shared<Table>(Shards(data.described, rows.processes(), rows.workers()).gather(numbers));
  }
  return sample;
}

double number_in_cell(const Block& block, size_t column, size_t row) {
  const NumericRange& range = block.schema().columns()[column].scale.value().range;
  return std::clamp(cell_number(block, column, row), range.low, range.high);
}

}  // namespace sortal
