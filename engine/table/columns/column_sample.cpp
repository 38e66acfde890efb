#include "engine/table/columns/column_sample.h"

#include <algorithm>

#include "kernels/base/parallel.h"
#include "kernels/rows/numeric_scale.h"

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

void find_filled_rows(std::span<const double> numbers, const Piece& piece, std::vector<uint32_t>& rows) {
  rows.clear();
  for (size_t row = 0; row < piece.rows; ++row) {
    if (piece.counts(row) && !is_missing(numbers[row])) rows.push_back(row);
  }
}

ColumnSample sample_column(const Staging& staging, const std::vector<Piece>& pieces, size_t column,
                           const ColumnProfile& profile, SampleKind kind) {
  const uint64_t missing = profile.cells_of(CellKind::kMissing);
  const bool by_row = missing <= profile.filled() / 3;
  const std::vector<uint64_t> picks = sampled_cells(profile.filled() + (by_row ? missing : 0));
  uint64_t first = profile.filled_before + (by_row ? profile.missing_before : 0);
  auto pick = std::lower_bound(picks.begin(), picks.end(), first);
  ColumnSample sample;
  std::vector<double> scratch;
  std::vector<uint32_t> rows;  // Those of a piece that can be picked, unless all can.
  for (const Piece& piece : pieces) {
    const bool all_rows = by_row && piece.weights.empty();
    if (!all_rows) find_filled_rows(by_row ? piece.weights : staging.numbers(piece, column, scratch), piece, rows);
    const size_t count = all_rows ? piece.rows : rows.size();
    for (; pick != picks.end() && *pick < first + count; ++pick) {
      const size_t row = all_rows ? *pick - first : rows[*pick - first];
      const Cell cell = staging.cell(piece, column, row);
      if (cell.kind == CellKind::kMissing) continue;
      if (kind == SampleKind::kTexts) {
        sample.texts.push_back(staging.text(piece, column, row));
        continue;
      }
      sample.numbers.push_back(cell.number);
      if (!piece.weights.empty()) sample.weights.push_back(piece.weights[row]);
    }
    first += count;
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
