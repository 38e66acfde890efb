#include "engine/table/column_sample.h"

#include <algorithm>

#include "kernels/numeric_scale.h"
#include "kernels/parallel.h"

namespace sortal {
namespace {

// One cell from each of kScaleSampleRows equal stretches, at a place that no period in the data can follow.
std::vector<uint64_t> sampled_cells(uint64_t cells) {
  std::vector<uint64_t> picks(std::min<uint64_t>(cells, kScaleSampleRows));
  for (uint64_t pick = 0; pick < picks.size(); ++pick) {
    const uint64_t begin = pick * cells / picks.size();
    const uint64_t end = (pick + 1) * cells / picks.size();
    uint64_t mixed = (pick + 1) * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9;
    picks[pick] = begin + (mixed >> 24) % (end - begin);
  }
  return picks;
}

ColumnSample sample_column(const Staging& staging, const std::vector<Piece>& pieces, size_t column,
                           const ColumnProfile& profile, SampleKind kind) {
  const std::vector<uint64_t> picks = sampled_cells(profile.filled());
  uint64_t cell = profile.filled_before;
  auto pick = std::lower_bound(picks.begin(), picks.end(), cell);
  ColumnSample sample;
  std::vector<double> scratch;
  std::vector<uint32_t> filled_rows;
  for (const Piece& piece : pieces) {
    const bool all_filled = piece.weights.empty() && profile.cells_of(CellKind::kMissing) == 0;
    size_t filled = piece.rows;
    if (!all_filled) {
      const std::span<const double> numbers = staging.numbers(piece, column, scratch);
      filled_rows.resize(piece.rows);
      filled = 0;
      for (size_t row = 0; row < piece.rows; ++row) {
        filled_rows[filled] = row;
        filled +=
            static_cast<size_t>(piece.counts(row)) & (!std::isnan(numbers[row]) | (tag_of(numbers[row]) == kWordTag));
      }
    }
    for (; pick != picks.end() && *pick < cell + filled; ++pick) {
      const size_t row = all_filled ? *pick - cell : filled_rows[*pick - cell];
      if (kind == SampleKind::kTexts) {
        sample.texts.push_back(staging.text(piece, column, row));
        continue;
      }
      sample.numbers.push_back(staging.cell(piece, column, row).number);
      if (!piece.weights.empty()) sample.weights.push_back(piece.weights[row]);
    }
    cell += filled;
  }
  return sample;
}

template <class Item>
void append_from(MessageReader& reader, std::vector<Item>& items) {
  for (Item& item : reader.get<std::vector<Item>>()) items.push_back(std::move(item));
}

}  // namespace

std::vector<ColumnSample> sample_columns(const Staging& staging, const std::vector<Piece>& pieces,
                                         const std::vector<ColumnProfile>& profiles,
                                         const std::vector<SampleKind>& kinds, int threads, Collective& collective) {
  std::vector<ColumnSample> samples(kinds.size());
  together(collective, [&] {
    parallel_for(kinds.size(), threads, [&](size_t column, int /*worker*/) {
      if (kinds[column] == SampleKind::kNone) return;
      samples[column] = sample_column(staging, pieces, column, profiles[column], kinds[column]);
    });
  });
  if (collective.size() == 1) return samples;

  MessageWriter writer;
  for (ColumnSample& sample : samples) {
    writer.put(sample.numbers);
    writer.put(sample.weights);
    writer.put(sample.texts);
    sample = {};
  }
  for (const std::string& message : collective.all_gather(writer.take())) {
    MessageReader reader(message);
    for (ColumnSample& sample : samples) {
      append_from(reader, sample.numbers);
      append_from(reader, sample.weights);
      append_from(reader, sample.texts);
    }
  }
  return samples;
}

}  // namespace sortal
