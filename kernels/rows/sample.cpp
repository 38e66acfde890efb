#include "kernels/rows/sample.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace sortal {

namespace {

// A table with no more distinct rows than this is put in an order that depends on its cells alone.
constexpr size_t kMostRowsSorted = 4096;

template <class Cell>
void add_to_hashes(const Cell* cells, uint64_t factor, std::span<uint64_t> hashes) {
  for (size_t row = 0; row < hashes.size(); ++row) hashes[row] += cells[row] * factor;
}

// Of the first so many categorical features, and the real ones. Two different rows get one hash with a chance near
// 2^-64.
std::vector<uint64_t> hash_rows(const Block& block, size_t features, const Workers& workers) {
  constexpr size_t kPieceRows = 1024;
  std::vector<uint64_t> hashes(block.rows());
  workers.for_runs(hashes.size(), kPieceRows, [&](size_t start, size_t end) {
    const std::span<uint64_t> part = std::span(hashes).subspan(start, end - start);
    Random factors(0);
    for (const CategoricalFeature& feature : std::span(block.schema().categorical()).first(features)) {
      if (feature.wide()) {
        add_to_hashes(block.cells<uint16_t>(feature.offset) + start, factors.bits(), part);
      } else {
        add_to_hashes(block.cells<uint8_t>(feature.offset) + start, factors.bits(), part);
      }
    }
    for (const RealFeature& feature : block.schema().real()) {
      for (size_t row = 0; row < part.size(); ++row) {
        part[row] = Random::scramble(part[row] + std::bit_cast<uint32_t>(block.number(feature, start + row)));
      }
    }
    for (uint64_t& hash : part) hash = Random::scramble(hash);
  });
  return hashes;
}

// For each row: the first row that equals it.
std::vector<uint32_t> first_equal_rows(const Block& block, std::span<const uint64_t> hashes) {
  std::vector<uint32_t> slots(std::bit_ceil(2 * hashes.size()), Sample::kLeftOut);
  std::vector<uint32_t> first(hashes.size(), Sample::kLeftOut);
  for (uint32_t row = 0; row < hashes.size(); ++row) {
    if (block.weight(row) == 0) continue;
    size_t slot = hashes[row] & (slots.size() - 1);
    while (slots[slot] != Sample::kLeftOut && hashes[slots[slot]] != hashes[row])
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == Sample::kLeftOut) slots[slot] = row;
    first[row] = slots[slot];
  }
  return first;
}

Table collapse(Table table, size_t fewest_rows, const Workers& workers, std::vector<uint32_t>& places) {
  const Block& block = table.blocks()[0];
  std::vector<uint64_t> hashes;
  std::vector<uint32_t> first;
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
    hashes = hash_rows(block, hashed, workers);
    first = first_equal_rows(block, hashes);
    kept = rows_that_lead();
    if (hashed == features || kept.size() == first.size()) break;
  }
  if (kept.size() < fewest_rows) {
    for (uint32_t row = 0; row < first.size(); ++row) first[row] = first[row] == Sample::kLeftOut ? first[row] : row;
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
    if (first[row] == Sample::kLeftOut) continue;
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
