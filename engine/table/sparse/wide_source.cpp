#include "engine/table/sparse/wide_source.h"

#include <fmt/core.h>

#include "engine/table/agreement.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/limits.h"
#include "engine/table/sparse/long_table.h"
#include "engine/table/sparse/row_table.h"
#include "engine/table/sparse/wide_files.h"
#include "engine/table/text/file_layout.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

// An option for one of its columns needs that to be a column.
bool is_kept_sparse(const WideInput& input, const RowTable& beside, const ReadOptions& options,
                    const std::vector<ColumnInfo>* model) {
  if (model != nullptr) return find_matrix_column(*model) != nullptr;
  if (options.matrix.store != Store::kChosen) return options.matrix.store == Store::kSparse;
  const ColumnFinder finder(beside.names());
  return !options.all_categorical && std::ranges::all_of(named_columns(options), [&](const std::string& name) {
    return finder.find_name(name).has_value();
  }) && input.suits_sparse_store();
}

class WideSource final : public RowSource {
 public:
  WideSource(std::shared_ptr<const WideInput> input, RowTable beside, const ReadOptions& options,
             const Collective& collective, const std::vector<ColumnInfo>* model)
      : input_(std::move(input)),
        beside_(std::move(beside)),
        sparse_(is_kept_sparse(*input_, beside_, options, model)) {
    own_.first = next_ = input_->rows() * collective.rank() / collective.size();
    own_.count = input_->rows() * (collective.rank() + 1) / collective.size() - own_.first;
    notes_ = input_->notes;
    if (!sparse_) columns_ = input_->plain_columns(model);
    if (columns_.size() > kMaxColumns || columns_.size() * own_.count > kMaxExpandedCells) {
      throw InputError(fmt::format(
          "as plain columns the table would have {} rows and {} columns, and the limits are {} columns and {} cells. "
          "Give {}, and no option that needs plain columns",
          own_.count, columns_.size(), kMaxColumns, kMaxExpandedCells, spelled("store", "sparse")));
    }
    // The matrix comes first, so that its columns keep their positions.
    for (const uint32_t column : columns_) names_.push_back(input_->column_name(column));
    names_.insert(names_.end(), beside_.names().begin(), beside_.names().end());
    make_names_distinct(names_, notes_);
  }

  std::vector<Declared> declared() const override {
    std::vector<Declared> kinds(columns_.size(), Declared::kNothing);
    kinds.resize(names_.size(), Declared::kDescription);
    if (beside_.has_ids()) kinds[columns_.size()] = Declared::kId;
    return kinds;
  }
  WideShare wide() const override { return {sparse_ ? input_ : nullptr, own_.first}; }

  int prepare(int /*threads*/) override { return 1; }
  bool next(std::span<ColumnStager> stagers, Piece& piece) override {
    const RowRange range{next_, std::min(rows_in_piece(names_.size() + 1), own_.first + own_.count - next_)};
    if (range.count == 0) return false;
    piece.sequence = next_;
    piece.rows = piece.lines.count = range.count;
    next_ += range.count;
    if (!columns_.empty()) input_->stage(range, columns_, stagers);
    beside_.stage(range, stagers.subspan(columns_.size()));
    return true;
  }

 private:
  std::shared_ptr<const WideInput> input_;
  RowTable beside_;
  bool sparse_;
  RowRange own_;
  size_t next_ = 0;
  std::vector<uint32_t> columns_;
};

std::unique_ptr<RowSource> open_wide(std::shared_ptr<const WideInput> input, RowSource* beside,
                                     const ReadOptions& options, const Collective& collective,
                                     const std::vector<ColumnInfo>* model) {
  Collective alone;
  const std::string& path = options.matrix.row_table;
  if (beside != nullptr && !path.empty())
    throw UsageError(fmt::format("with {}, weights and labels must be columns of that table", spelled("row-table")));
  RowTable table = !path.empty()       ? RowTable(*input, *open_files({path}, options.format, alone), true, options)
                   : beside != nullptr ? RowTable(*input, *beside, false, options)
                                       : RowTable(*input);
  return std::make_unique<WideSource>(std::move(input), std::move(table), options, collective, model);
}

void refuse_options_of_matrices(const MatrixOptions& given, bool takes_row_table) {
  const char* option = !given.row_names.empty()                       ? "row-names"
                       : !given.column_names.empty()                  ? "column-names"
                       : given.transpose                              ? "transpose"
                       : !takes_row_table && !given.row_table.empty() ? "row-table"
                                                                      : nullptr;
  if (option != nullptr)
    throw UsageError(
        fmt::format("{} is for a file of a sparse matrix, which this is not; leave it out", spelled(option)));
}

}  // namespace

std::unique_ptr<RowSource> open_table(const std::vector<std::string>& paths, const ReadOptions& options,
                                      Collective& collective, const std::vector<ColumnInfo>* model) {
  std::unique_ptr<RowSource> source;
  WideFiles files;
  together(collective, [&] {
    files = read_if_wide(paths, options, collective.size() == 1);
    if (!files.is_matrix) refuse_options_of_matrices(options.matrix, true);
    if (files.input) source = open_wide(files.input, nullptr, options, collective, model);
  });
  if (source) return source;
  source = open_files(paths, options.format, collective, 0, std::move(files.first));
  if (!is_long_table(*source, options)) {
    refuse_options_of_matrices(options.matrix, false);
    return source;
  }
  together(collective, [&] {
    if (Collective alone; collective.size() > 1) source = open_files(paths, options.format, alone);
    source = open_wide(read_long_table(*source, options), nullptr, options, collective, model);
  });
  return source;
}

std::unique_ptr<RowSource> open_table(std::shared_ptr<const WideInput> input, RowSource* beside,
                                      const ReadOptions& options, const std::vector<ColumnInfo>* model) {
  refuse_options_of_matrices(options.matrix, true);
  return open_wide(std::move(input), beside, options, Collective(), model);
}

std::unique_ptr<RowSource> open_table(std::unique_ptr<RowSource> source, const ReadOptions& options,
                                      const std::vector<ColumnInfo>* model) {
  if (is_long_table(*source, options)) return open_table(read_long_table(*source, options), nullptr, options, model);
  refuse_options_of_matrices(options.matrix, false);
  return source;
}

}  // namespace sortal
