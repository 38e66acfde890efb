#include "kernels/rows/equal_rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/base/random.h"

namespace sortal {
namespace {

// `key` gives what is hashed of a categorical cell.
template <class Key>
std::vector<uint64_t> hash_features(const Table& table, const Workers& workers, size_t features,
                                    std::span<const RealFeature> reals, Key key) {
  constexpr size_t kPieceRows = 1024;
  std::vector<uint64_t> hashes(table.rows());
  const auto hash_piece = [&](const Block& block, size_t start, std::span<uint64_t> own) {
    Random factors(0);
    for (const CategoricalFeature& feature : std::span(table.schema().categorical()).first(features)) {
      const auto add = [own, key, values = feature.values, factor = factors.bits()](const auto* cells) {
        for (size_t row = 0; row < own.size(); ++row) own[row] += key(cells[row], values) * factor;
      };
      feature.wide() ? add(block.cells<uint16_t>(feature.offset) + start)
                     : add(block.cells<uint8_t>(feature.offset) + start);
    }
    for (const RealFeature& feature : reals) {
      const float* cells = block.cells<float>(feature.offset) + start;
      for (size_t row = 0; row < own.size(); ++row)
        own[row] = Random::scramble(own[row] + std::bit_cast<uint32_t>(std::isnan(cells[row]) ? NAN : cells[row]));
    }
    for (uint64_t& hash : own) hash = Random::scramble(hash);
  };
  workers.for_runs(table.blocks().size(), 1, [&](size_t number, size_t /*end*/) {
    const Block& block = table.blocks()[number];
    workers.for_runs(block.rows(), kPieceRows, [&](size_t start, size_t end) {
      hash_piece(block, start, std::span(hashes).subspan(table.first_row(number) + start, end - start));
    });
  });
  return hashes;
}

}  // namespace

std::vector<uint64_t> hash_rows(const Table& table, const Workers& workers, size_t features) {
  std::vector<uint64_t> hashes =
      hash_features(table, workers, std::min(features, table.schema().categorical().size()), table.schema().real(),
                    [](uint32_t code, uint32_t /*values*/) { return code; });
  for (size_t number = 0; table.schema().sparse() != nullptr && number < table.blocks().size(); ++number) {
    const SparseRows& rows = table.blocks()[number].sparse();
    for (size_t row = 0; row < rows.size(); ++row) hashes[table.first_row(number) + row] += hash_of(rows[row]);
  }
  return hashes;
}

std::vector<uint64_t> hash_missing_cells(const Table& table, const Workers& workers) {
  return hash_features(table, workers, table.schema().categorical().size(), {},
                       [](uint32_t code, uint32_t values) { return code == values ? 1U : 0U; });
}

std::vector<size_t> first_equal(std::span<const uint64_t> hashes, std::span<const double> weights) {
  std::vector<size_t> slots(std::bit_ceil(2 * hashes.size()), kNoEqual);
  std::vector<size_t> first(hashes.size(), kNoEqual);
  for (size_t at = 0; at < hashes.size(); ++at) {
    if (!weights.empty() && weights[at] == 0) continue;
    size_t slot = hashes[at] & (slots.size() - 1);
    while (slots[slot] != kNoEqual && hashes[slots[slot]] != hashes[at]) slot = (slot + 1) & (slots.size() - 1);
    first[at] = slots[slot] = std::min(slots[slot], at);
  }
  return first;
}

}  // namespace sortal
