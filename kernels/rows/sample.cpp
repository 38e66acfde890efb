#include "kernels/rows/sample.h"

#include <algorithm>
#include <numeric>

#include "kernels/rows/equal_rows.h"

namespace sortal {

namespace {

// A table with no more distinct rows than this is put in an order that depends on its cells alone.
constexpr size_t kMostRowsSorted = 4096;

Table collapse(Table table, size_t fewest_rows, const Workers& workers, std::vector<uint32_t>& places) {
  const Block& block = table.blocks()[0];
  std::vector<uint64_t> hashes;
  std::vector<size_t> first;
  const auto rows_that_lead = [&] {
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < first.size(); ++row) {
      if (first[row] == row) rows.push_back(row);
    }
    return rows;
  };
  // In a wide table, a part of the columns usually tells all the rows apart.
  std::vector<uint32_t> kept;
  const size_t features = table.schema().categorical().size();
  for (const size_t hashed : {std::min<size_t>(features, 400), features}) {
    hashes = hash_rows(table, workers, hashed);
    first = first_equal(hashes, block.weights());
    kept = rows_that_lead();
    if (hashed == features || kept.size() == first.size()) break;
  }
  if (kept.size() < fewest_rows) {
    for (uint32_t row = 0; row < first.size(); ++row) first[row] = first[row] == kNoEqual ? first[row] : row;
    kept = rows_that_lead();
  }
  places.assign(first.size(), Sample::kLeftOut);
  if (kept.size() <= kMostRowsSorted) {
    std::stable_sort(kept.begin(), kept.end(), [&](uint32_t a, uint32_t b) { return hashes[a] < hashes[b]; });
  } else if (kept.size() == first.size()) {
    std::iota(places.begin(), places.end(), 0);
    return table;
  }

  for (uint32_t place = 0; place < kept.size(); ++place) places[kept[place]] = place;
  std::vector<double> weights(kept.size());
  for (size_t row = 0; row < first.size(); ++row) {
    if (first[row] == kNoEqual) continue;
    places[row] = places[first[row]];
    weights[places[row]] += block.weight(row);
  }
  if (std::all_of(weights.begin(), weights.end(), [](double weight) { return weight == 1; })) weights.clear();
  Block distinct = table.gather(kept, workers);
  distinct.set_weights(std::move(weights));
  Table collapsed(table.shared_schema());
  collapsed.append(std::move(distinct));
  return collapsed;
}

}  // namespace

std::vector<uint64_t> draw_rows(uint64_t rows, uint64_t count, Random random) {
  // Neighbouring rows share cache lines, so a large sample is drawn in short runs.
  const uint64_t run = count >= 8192 ? 8 : 1;
  std::vector<uint64_t> drawn(std::min(rows, count));
  for (uint64_t i = 0; i < drawn.size(); i += run) {
    const uint64_t end = std::min<uint64_t>(i + run, drawn.size());
    const uint64_t start = i * rows / drawn.size();
    const uint64_t room = end * rows / drawn.size() - start - (end - i);
    std::iota(drawn.begin() + i, drawn.begin() + end, start + random.below(room + 1));
  }
  return drawn;
}

Sample::Sample(const Shards& whole, std::span<const uint64_t> rows, size_t fewest_rows)
    : table_(collapse(whole.gather(rows), fewest_rows, whole.workers(), places_)),
      shards_(table_, alone_, whole.workers()) {}

}  // namespace sortal
