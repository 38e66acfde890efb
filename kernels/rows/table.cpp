#include "kernels/rows/table.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>

#include "kernels/rows/kept_lookups.h"
#include "kernels/rows/numeric_cells.h"

namespace sortal {

namespace {

constexpr size_t kGatheredAtOnce = 4 * kTileRows;

template <class Cell>
void gather_cells(const Block& from, uint32_t offset, std::span<const uint32_t> rows, size_t first_row,
                  bool consecutive, Cell* to) {
  const Cell* cells = from.cells<Cell>(offset);
  if (consecutive) return static_cast<void>(std::copy_n(cells + (rows[0] - first_row), rows.size(), to));
  for (size_t i = 0; i < rows.size(); ++i) to[i] = cells[rows[i] - first_row];
}

// One row from each cache line of one-byte cells that these rows touch.
std::span<const uint32_t> lines_to_fetch(std::span<const uint32_t> rows, size_t first_row, std::span<uint32_t> room) {
  size_t lines = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    room[lines] = rows[i] - first_row;
    lines += lines == 0 || room[lines] / kTileRows != room[lines - 1] / kTileRows ? 1 : 0;
  }
  return room.first(lines);
}

void gather_from(const Block& from, std::span<const uint32_t> rows, size_t first_row, bool uncached, Block& to,
                 size_t at) {
  constexpr size_t kLinesOnTheWay = 48;
  const bool consecutive =
      std::adjacent_find(rows.begin(), rows.end(), [](uint32_t a, uint32_t b) { return b != a + 1; }) == rows.end();
  uint32_t room[kGatheredAtOnce];
  const std::span<const uint32_t> lines = lines_to_fetch(uncached ? rows : rows.first(0), first_row, room);
  const std::vector<CategoricalFeature>& features = from.schema().categorical();
  const size_t lead = kLinesOnTheWay / (lines.size() + 1) + 1;
  size_t fetched = lines.empty() ? features.size() : 0;
  for (size_t number = 0; number < features.size(); ++number) {
    for (; fetched < std::min(number + lead + 1, features.size()); ++fetched) {
      const std::byte* cells = from.cells<std::byte>(features[fetched].offset);
      for (const size_t row : lines) __builtin_prefetch(cells + (features[fetched].wide() ? 2 * row : row));
    }
    const CategoricalFeature& feature = features[number];
    if (feature.wide()) {
      gather_cells(from, feature.offset, rows, first_row, consecutive, to.cells<uint16_t>(feature.offset) + at);
    } else {
      gather_cells(from, feature.offset, rows, first_row, consecutive, to.cells<uint8_t>(feature.offset) + at);
    }
  }
  for (const RealFeature& feature : from.schema().real()) {
    gather_cells(from, feature.offset, rows, first_row, consecutive, to.cells<float>(feature.offset) + at);
  }
}

}  // namespace

Block::Block(const Schema& schema, size_t rows)
    : schema_(&schema),
      rows_(rows),
      // An odd number of tiles keeps the features of a row out of each other's cache sets.
      stride_(((rows + kTileRows - 1) / kTileRows | 1) * kTileRows),
      bytes_(std::make_unique_for_overwrite<std::byte[]>(stride_ * schema.row_bytes())),
      has_missing_(schema.categorical().size()) {
  const auto clear_padding = [&](uint32_t offset, size_t size) {
    std::memset(cells<std::byte>(offset) + rows * size, 0, (stride_ - rows) * size);
  };
  for (const CategoricalFeature& feature : schema.categorical()) clear_padding(feature.offset, feature.wide() ? 2 : 1);
  for (const RealFeature& feature : schema.real()) clear_padding(feature.offset, sizeof(float));
}

template <class Code>
void Block::copy_codes(size_t column, std::span<const Code> codes) {
  assert(codes.size() == rows_);
  const uint32_t number = schema_->columns()[column].categories;
  const CategoricalFeature& feature = schema_->categorical()[number];
  if (feature.wide()) {
    std::copy(codes.begin(), codes.end(), cells<uint16_t>(feature.offset));
  } else {
    std::copy(codes.begin(), codes.end(), cells<uint8_t>(feature.offset));
  }
  Code highest = 0;
  for (const Code code : codes) highest = std::max(highest, code);
  set_has_missing(number, highest == feature.values);
}

void Block::set_codes(size_t column, std::span<const uint8_t> codes) { copy_codes(column, codes); }

void Block::set_codes(size_t column, std::span<const uint16_t> codes) { copy_codes(column, codes); }

void Block::set_numbers(size_t column, std::span<const double> numbers) {
  assert(numbers.size() == rows_);
  const Column& layout = schema_->columns()[column];
  const auto real_cells = [&](uint32_t feature) {
    return feature == Column::kNone ? nullptr : cells<float>(schema_->real()[feature].offset);
  };
  const auto code_cells = [&](uint32_t feature) {
    return feature == Column::kNone ? nullptr : cells<uint8_t>(schema_->categorical()[feature].offset);
  };
  const bool missing = encode_numbers(*layout.scale, numbers,
                                      {real_cells(layout.linear), real_cells(layout.logarithm),
                                       code_cells(layout.categories), code_cells(layout.flag)});
  set_has_missing(layout.categories, missing);
  if (layout.flag != Column::kNone) set_has_missing(layout.flag, missing);
}

void Block::set_sparse(SparseRows rows) {
  assert(rows.size() == rows_);
  set_codes(schema_->sparse_column(), std::vector<uint8_t>(rows_));
  sparse_ = std::make_shared<const SparseRows>(std::move(rows));
}

void Block::clear(size_t column) {
  const Column& layout = schema_->columns()[column];
  if (layout.scale) return set_numbers(column, std::vector<double>(rows_, NAN));
  set_codes(column, std::vector<uint16_t>(rows_, schema_->categorical()[layout.categories].values));
}

void Table::append(Block block) {
  weighted_ = weighted_ || !block.weights().empty();
  for (size_t feature = 0; feature < has_missing_.size(); ++feature) {
    if (block.has_missing(feature)) has_missing_[feature] = 1;
  }
  const bool keep = blocks_.empty() && has_missing_.size() >= KeptLookups::kLeastFeatures;
  kept_lookups_ = keep ? std::make_shared<KeptLookups>((block.rows() + kTileRows - 1) / kTileRows) : nullptr;
  starts_.push_back(starts_.back() + block.rows());
  blocks_.push_back(std::move(block));
}

Block Table::gather(std::span<const uint32_t> rows, const Workers& workers) const {
  constexpr size_t kCachedBytes = 1 << 20;
  const bool uncached = this->rows() * schema_->row_bytes() > kCachedBytes;
  Block gathered(*schema_, rows.size());
  std::vector<double> weights(weighted_ ? rows.size() : 0);
  const Workers crew = workers.for_items(rows.size() * schema_->row_bytes() * (uncached ? 4 : 1));
  crew.for_runs(rows.size(), kGatheredAtOnce, [&](size_t at, size_t piece_end) {
    while (at < piece_end) {
      const size_t block = std::upper_bound(starts_.begin(), starts_.end(), rows[at]) - starts_.begin() - 1;
      const size_t end =
          std::lower_bound(rows.begin() + at, rows.begin() + piece_end, starts_[block + 1]) - rows.begin();
      gather_from(blocks_[block], rows.subspan(at, end - at), starts_[block], uncached, gathered, at);
      for (; weighted_ && at < end; ++at) weights[at] = blocks_[block].weight(rows[at] - starts_[block]);
      at = end;
    }
  });
  gathered.set_weights(std::move(weights));
  if (schema_->sparse() != nullptr) {
    SparseRows sparse;
    for (const uint32_t row : rows) {
      const size_t block = std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
      sparse.append(blocks_[block].sparse(), row - starts_[block]);
    }
    gathered.set_sparse(std::move(sparse));
  }
  for (size_t feature = 0; feature < has_missing_.size(); ++feature) {
    gathered.set_has_missing(feature, has_missing(feature));
  }
  return gathered;
}

}  // namespace sortal
