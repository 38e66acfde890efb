#include "engine/table/labelled/labelled_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "engine/table/arrow/batch_feed.h"
#include "engine/table/columns/number_summary.h"
#include "engine/table/columns/table_notes.h"
#include "engine/table/labelled/labelled_formats.h"
#include "engine/table/labelled/value_labels.h"
#include "engine/table/text/file_layout.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

// One variable of one file.
struct LabelledPart {
  const LabelledColumn* column;
  std::map<double, std::string> labels;
};

// A code that the user calls missing is so under any label.
std::string labelled_text(const LabelledPart& part, double cell, const Lexicon& lexicon) {
  if (std::isnan(cell)) return {};
  std::string code = code_text(*part.column, cell);
  const auto label = part.labels.find(cell);
  return label == part.labels.end() || lexicon.read(code).kind == CellKind::kMissing ? code : label->second;
}

void stage_as_texts(const LabelledPart& part, std::span<const double> cells, ColumnStager& stager) {
  const auto text_of = [&](double cell) { return labelled_text(part, cell, stager.lexicon()); };
  const NumberSummary summary = summarise_numbers(cells);
  const double span = std::max(summary.high - summary.low, 0.0);
  if (!summary.whole || !(span < std::min<double>(16.0 * cells.size(), INT16_MAX))) {
    for (const double cell : cells) stager.add_field(text_of(cell), false);
    return;
  }
  std::vector<uint16_t> indices(cells.size());
  for (size_t row = 0; row < cells.size(); ++row) {
    indices[row] = std::isnan(cells[row]) ? 0 : static_cast<uint16_t>(cells[row] - summary.low + 1);
  }
  stager.add_indexed(indices, static_cast<size_t>(span) + 2,
                     [&](size_t index) { return text_of(index == 0 ? NAN : summary.low + (index - 1)); });
}

// A label that the user calls missing makes its code so.
void stage_as_numbers(const LabelledPart& part, std::span<double> cells, ColumnStager& stager) {
  for (const auto& [code, label] : part.labels) {
    if (stager.lexicon().read(label).kind == CellKind::kMissing) std::ranges::replace(cells, code, double{NAN});
  }
  if (part.column->kind == LabelledColumn::Kind::kFloat) {
    for (double& cell : cells) cell = std::isnan(cell) ? cell : widen_as_written(static_cast<float>(cell));
  }
  stager.add_numbers(cells);
}

class LabelledSource final : public RowSource {
 public:
  LabelledSource(std::vector<LabelledFile> files, int rank, int ranks) : files_(std::move(files)) {
    for (const LabelledFile& file : files_) add_parts(file);
    std::vector<std::string> coded;
    uint64_t coded_cells = 0;
    for (size_t column = 0; column < names_.size(); ++column) {
      std::vector<const LabelledColumn*> parts;
      const uint64_t before = coded_cells;
      for (const std::vector<LabelledPart>& file : parts_) {
        coded_cells += parts.emplace_back(file[column].column)->coded_missing;
      }
      if (coded_cells > before) coded.push_back(names_[column]);
      as_names_.push_back(meanings_.emplace_back(meaning_of(parts)).declared == Declared::kLevels);
    }
    if (!coded.empty()) {
      notes_.push_back(fmt::format("Read as missing, as the file declares their codes: {} in {}.",
                                   so_many_cells(coded_cells), shown_list(coded)));
    }
    cut_share(rank, ranks);
  }

  std::vector<Declared> declared() const override {
    std::vector<Declared> declared(meanings_.size());
    std::ranges::transform(meanings_, declared.begin(), &VariableMeaning::declared);
    return declared;
  }
  Levels levels(size_t column) const override { return meanings_[column].levels; }
  std::vector<std::string> likely_missing(size_t column) const override { return meanings_[column].likely_missing; }

  void expect(size_t column, const std::vector<std::string>& values) override {
    as_names_[column] = !values.empty();
    if (values.empty()) return;
    std::unordered_set<std::string> known;
    for (const std::string& value : values) known.insert(folded(value));
    for (std::vector<LabelledPart>& file : parts_) {
      std::erase_if(file[column].labels, [&](const auto& label) {
        return !known.contains(folded(label.second)) &&
               known.contains(folded(code_text(*file[column].column, label.first)));
      });
    }
  }

  int prepare(int threads) override { return static_cast<int>(std::clamp<size_t>(runs_.size(), 1, threads)); }

  bool next(std::span<ColumnStager> stagers, Piece& piece) override {
    piece.sequence = taken_++;
    if (piece.sequence >= runs_.size()) return false;
    const Run& run = runs_[piece.sequence];
    piece.lines.count = piece.rows = run.rows;
    std::vector<double> cells(run.rows);
    for (size_t column = 0; column < stagers.size(); ++column) {
      if (stagers[column].is_skipped()) continue;
      const LabelledPart& part = parts_[run.file][column];
      for (size_t row = 0; row < run.rows; ++row) cells[row] = part.column->cells[run.first + row];
      try {
        const bool is_text = as_names_[column] || part.column->kind >= LabelledColumn::Kind::kText;
        is_text ? stage_as_texts(part, cells, stagers[column]) : stage_as_numbers(part, cells, stagers[column]);
      } catch (const CellFault& fault) {
        throw LineFault{fault.row, fmt::format("in column {}, {}", shown(names_[column]), fault.message)};
      }
    }
    return true;
  }

 private:
  struct Run {
    size_t file;
    size_t first;
    size_t rows;
  };

  void add_parts(const LabelledFile& file) {
    std::vector<std::string> names(file.columns.size());
    std::ranges::transform(file.columns, names.begin(), &LabelledColumn::name);
    clean_column_names(names, notes_);
    if (parts_.empty()) names_ = names;
    std::vector<LabelledPart>& parts = parts_.emplace_back();
    for (const uint32_t position : match_columns(names_, files_[0].path, names, file.path)) {
      parts.push_back({&file.columns[position], distinct_labels(file.columns[position])});
    }
  }

  void cut_share(size_t rank, size_t ranks) {
    const size_t most = rows_in_piece(names_.size());
    size_t total = 0;
    for (const LabelledFile& file : files_) total += file.columns[0].cells.size();
    for (size_t file = 0, start = 0; file < files_.size(); start += files_[file++].columns[0].cells.size()) {
      const size_t end = std::min(total * (rank + 1) / ranks, start + files_[file].columns[0].cells.size());
      for (size_t row = std::max(total * rank / ranks, start); row < end; row += runs_.back().rows) {
        runs_.push_back({file, row - start, (end - row) / ((end - row + most - 1) / most)});
      }
    }
  }

  std::vector<LabelledFile> files_;
  std::vector<std::vector<LabelledPart>> parts_;  // [file][column of the table]
  std::vector<VariableMeaning> meanings_;
  std::vector<bool> as_names_;
  std::vector<Run> runs_;
  std::atomic<size_t> taken_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_if_labelled(const std::vector<std::string>& paths, const TextFormat& format, int rank,
                                            int ranks) {
  std::vector<LabelledFile> files = read_if_labelled(paths, format);
  return files.empty() ? nullptr : std::make_unique<LabelledSource>(std::move(files), rank, ranks);
}

}  // namespace sortal
