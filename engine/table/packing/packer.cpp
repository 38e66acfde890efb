#include "engine/table/packing/packer.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "engine/table/columns/number_summary.h"
#include "engine/table/packing/recode.h"
#include "engine/table/staging/memory_pages.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/base/parallel.h"

namespace sortal {

Packer::Packer(const Staging& staging, std::vector<PackedColumn> columns)
    : staging_(&staging), columns_(std::move(columns)), entry_codes_(columns_.size() * staging.workers()) {}

void Packer::learn_entries(int threads) {
  parallel_for(columns_.size(), threads, [&](size_t number, int /*worker*/) {
    const PackedColumn& column = columns_[number];
    if (column.values == nullptr || !column.source) return;
    for (int worker = 0; worker < staging_->workers(); ++worker) {
      const Dictionary* dictionary = staging_->dictionary(worker, *column.source);
      EntryCodes& known = entry_codes_[number * staging_->workers() + worker];
      for (size_t entry = known.codes.size(); dictionary != nullptr && entry < dictionary->size(); ++entry) {
        const Cell cell = dictionary->cell(entry);
        known.codes.push_back(column.values->code_of(dictionary->text(entry), cell));
        known.has_unknown |= known.codes.back() == column.values->unknown_code() && cell.kind != CellKind::kMissing;
      }
    }
  });
}

Block Packer::pack(const Piece& piece, ColumnUse use, const Schema& schema, Workspace& workspace) const {
  Block block(schema, piece.rows);
  fetch_pages(block.bytes());
  for (size_t number = 0; number < columns_.size(); ++number) {
    const PackedColumn& column = columns_[number];
    if (column.info->use != use) continue;
    if (column.values != nullptr) {
      set_codes(piece, number, block, workspace);
    } else {
      block.set_numbers(column.info->number, numbers(piece, column, workspace));
    }
  }
  block.set_weights(piece.weights);
  return block;
}

std::vector<std::vector<uint16_t>> Packer::labels(const Piece& piece, Workspace& workspace) const {
  std::vector<std::vector<uint16_t>> labels;
  for (size_t number = 0; number < columns_.size(); ++number) {
    const ColumnInfo& info = *columns_[number].info;
    if (info.use != ColumnUse::kLabel) continue;
    labels.resize(std::max(labels.size(), info.number + 1));
    labels[info.number] = wide_codes(piece, number, workspace);
  }
  return labels;
}

void Packer::set_codes(const Piece& piece, size_t number, Block& block, Workspace& workspace) const {
  const PackedColumn& column = columns_[number];
  const EntryCodes& known = entry_codes(piece, number);
  if (column.source && piece.form(*column.source) == Form::kNarrow && column.values->unknown_code() <= UINT8_MAX &&
      !known.has_unknown) {
    workspace.narrow.resize(piece.rows);
    recode(piece.cells<uint8_t>(*column.source), known.codes, workspace.narrow.data());
    block.set_codes(column.info->number, workspace.narrow);
  } else {
    block.set_codes(column.info->number, wide_codes(piece, number, workspace));
  }
}

const std::vector<uint16_t>& Packer::wide_codes(const Piece& piece, size_t number, Workspace& workspace) const {
  const PackedColumn& column = columns_[number];
  const ValueIndex& values = *column.values;
  std::vector<uint16_t>& codes = workspace.wide;
  codes.assign(piece.rows, values.unknown_code());
  if (!column.source) return codes;
  const size_t source = *column.source;
  if (piece.is_coded(source)) {
    const EntryCodes& known = entry_codes(piece, number);
    piece.with_entries(source, [&](auto entries) {
      std::transform(entries.begin(), entries.end(), codes.begin(), [&](size_t entry) { return known.codes[entry]; });
    });
    if (!known.has_unknown) return codes;
  } else if (piece.form(source) == Form::kNumbers) {
    std::unordered_map<uint64_t, uint16_t> met;
    for (size_t row = 0; row < piece.rows; ++row) {
      const auto [place, added] = met.try_emplace(std::bit_cast<uint64_t>(piece.cells<double>(source)[row]));
      if (added) place->second = values.code_of(staging_->text(piece, source, row), staging_->cell(piece, source, row));
      codes[row] = place->second;
    }
  } else {
    for (size_t row = 0; row < piece.rows; ++row) {
      codes[row] = values.code_of(piece.text(source)[row], staging_->cell(piece, source, row));
    }
  }
  for (size_t row = 0; row < piece.rows; ++row) {
    if (codes[row] != values.unknown_code() || !piece.counts(row)) continue;
    if (staging_->cell(piece, source, row).kind != CellKind::kMissing) workspace.unseen.push_back({number, row});
  }
  return codes;
}

std::span<const double> Packer::numbers(const Piece& piece, const PackedColumn& column, Workspace& workspace) const {
  if (!column.source) {
    workspace.numbers.assign(piece.rows, tagged_nan(0));
    return workspace.numbers;
  }
  const size_t source = *column.source;
  const std::span<const double> numbers = staging_->numbers(piece, source, workspace.numbers);
  const size_t listed = staging_->lexicon().missing_texts().size();
  const auto is_mark = [&](double number) { return is_missing(number) && tag_of(number) >= listed; };
  if (staging_->lexicon(source).missing_texts().size() > listed && summarise_numbers(numbers).tagged &&
      std::any_of(numbers.begin(), numbers.end(), is_mark)) {
    workspace.with_marks.insert(source);
  }
  const bool may_have_words = piece.is_coded(source)
                                  ? staging_->dictionary(piece, source).entries_of(CellKind::kWord) > 0
                                  : piece.form(source) == Form::kText;
  for (size_t row = 0; may_have_words && row < piece.rows; ++row) {
    if (!is_word(numbers[row]) || !piece.counts(row)) continue;
    throw InputError(fmt::format(
        "{}: {} in column {} is not a number, as the model needs. Correct it, or give it to {} if it means missing",
        piece.lines.name_row(row), shown(staging_->text(piece, source, row)), shown(column.info->name),
        spelled("missing")));
  }
  return numbers;
}

}  // namespace sortal
