#include "engine/batch/digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "engine/table/agreement.h"
#include "kernels/base/parallel.h"
#include "kernels/base/random.h"

namespace sortal {
namespace {

enum Sequence : uint8_t { kDescription, kStart, kWeights, kFirstFeature };

template <class Cell>
void add_cells(Digest& digest, uint64_t sequence, uint64_t first_row, const Cell* cells, size_t rows) {
  digest.add(sequence, first_row * sizeof(Cell), std::as_bytes(std::span(cells, rows)));
}

void add_block(Digest& digest, const Block& block, uint64_t first_row) {
  const auto add_feature = [&]<class Cell>(uint32_t offset, Cell /*type*/) {
    add_cells(digest, kFirstFeature + offset, first_row, block.cells<Cell>(offset), block.rows());
  };
  for (const CategoricalFeature& feature : block.schema().categorical()) {
    feature.wide() ? add_feature(feature.offset, uint16_t()) : add_feature(feature.offset, uint8_t());
  }
  for (const RealFeature& feature : block.schema().real()) add_feature(feature.offset, float());
  for (size_t row = 0; block.schema().sparse() != nullptr && row < block.rows(); ++row) {
    const uint64_t hash = hash_of(block.sparse()[row]);
    add_cells(digest, kFirstFeature + block.schema().row_bytes(), first_row + row, &hash, 1);
  }
  add_cells(digest, kWeights, first_row, block.weights().data(), block.weights().size());
}

// What the packed cells stand for.
std::string description_of(const Dataset& data) {
  MessageWriter writer;
  writer.put(data.total_rows);
  for (const ColumnInfo& column : data.columns) {
    writer.put(column.name);
    writer.put(column.values);
  }
  for (const Column& column : data.table.schema().columns()) {
    if (column.scale) writer.put(std::pair(column.scale->centre, column.scale->spread));
  }
  return writer.take();
}

}  // namespace

// The sum of each word times a key for its place. It is linear, so the parts of a word may come separately.
void Digest::add(uint64_t sequence, uint64_t offset, std::span<const std::byte> bytes) {
  constexpr size_t kWord = sizeof(uint64_t);
  constexpr uint64_t kStep = 0x9e3779b97f4a7c15;
  uint64_t place = Random(sequence).bits() + offset / kWord * kStep;
  unsigned __int128 sum = 0;
  const auto add_word = [&](size_t skipped, size_t count) {
    uint64_t word = 0;
    std::memcpy(reinterpret_cast<std::byte*>(&word) + skipped, bytes.data(), count);
    sum += static_cast<unsigned __int128>(word) * (place ^ (place >> 29));
    place += kStep;
    bytes = bytes.subspan(count);
  };
  if (!bytes.empty()) add_word(offset % kWord, std::min(kWord - offset % kWord, bytes.size()));
  while (bytes.size() >= kWord) add_word(0, kWord);
  if (!bytes.empty()) add_word(0, bytes.size());
  sum_ += sum;
}

std::string Digest::text() const {
  return fmt::format("{:016x}{:016x}", static_cast<uint64_t>(sum_ >> 64), static_cast<uint64_t>(sum_));
}

std::string digest_of(std::string_view bytes) {
  Digest digest;
  digest.add(kDescription, 0, std::as_bytes(std::span(bytes)));
  return digest.text();
}

std::string digest_of(const Dataset& data, std::span<const Label> start, Collective& processes, int threads) {
  const std::vector<Block>& blocks = data.table.blocks();
  std::vector<Digest> parts(blocks.size());
  parallel_for(blocks.size(), threads, [&](size_t block, int /*worker*/) {
    add_block(parts[block], blocks[block], data.first_row + data.table.first_row(block));
  });
  Digest own;
  for (const Digest& part : parts) own.add(part);
  add_cells(own, kStart, data.first_row, start.data(), start.size());

  Digest whole;
  for (const Digest& share : gather_values(processes, own)) whole.add(share);
  const std::string description = description_of(data);
  whole.add(kDescription, 0, std::as_bytes(std::span(description)));
  return whole.text();
}

}  // namespace sortal
