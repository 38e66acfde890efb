#include "engine/table/batch_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <unordered_set>

#include "engine/table/cells/missing_marks.h"
#include "engine/table/columns/cell_readings.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/columns/table_checks.h"
#include "engine/table/columns/table_notes.h"
#include "engine/table/columns/totals_row.h"
#include "engine/table/packing/packer.h"
#include "engine/table/sparse/dense_counts.h"
#include "engine/table/sparse/wide_source.h"
#include "engine/table/staging/row_source.h"
#include "engine/table/staging/staging.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/base/parallel.h"

namespace sortal {

struct BatchReader::Model {
  std::vector<ColumnInfo> columns;
  std::shared_ptr<const Schema> schema;
  std::shared_ptr<const Schema> described;
  std::vector<std::optional<ValueIndex>> values;
  std::map<size_t, ValueIndex> values_in_lists;
  bool only_covariates = false;

  // Null unless the column is numeric.
  const NumericRange* range_of(const ColumnInfo& column) const {
    if (column.type == ColumnType::kCategorical) return nullptr;
    const auto& scale = (column.use == ColumnUse::kShapes ? schema : described)->columns()[column.number].scale;
    return scale ? &scale->range : nullptr;
  }

  bool reads(const ColumnInfo& column) const {
    return column.use == ColumnUse::kShapes || column.use == ColumnUse::kLabel ||
           (column.use == ColumnUse::kDescribed && !described->columns().empty() &&
            (column.covariate || !only_covariates));
  }
};

namespace {

// Workers wait for each other after this many pieces each.
constexpr size_t kPiecesInRound = 6;

// A model numbers columns that have no names from 1, and pandas writes them to a file with numbers from 0.
std::vector<std::string> in_numbering_of(const std::vector<ColumnInfo>& model, std::vector<std::string> names) {
  if (std::find(names.begin(), names.end(), "0") == names.end()) return names;
  std::map<std::string, std::string> from_1;
  for (const ColumnInfo& column : model) {
    if (column.use == ColumnUse::kWeights || column.use == ColumnUse::kLabel || !column.list.empty()) continue;
    if (column.name != std::to_string(from_1.size() + 1)) return names;
    from_1.emplace(std::to_string(from_1.size()), column.name);
  }
  if (std::find(names.begin(), names.end(), std::to_string(from_1.size())) != names.end()) return names;
  for (std::string& name : names) {
    if (const auto found = from_1.find(name); found != from_1.end()) name = found->second;
  }
  return names;
}

// How the input's columns meet the model's.
struct ColumnMatch {
  ColumnMatch(const BatchReader::Model& model, RowSource& input, const ReadOptions& options, bool keep_cells)
      : intakes(input.names().size(), keep_cells ? Intake::kText : Intake::kSkip),
        readings(intakes.size()),
        known(intakes.size()) {
    const std::vector<std::string>& names = input.names();
    const std::vector<std::string> model_names = in_numbering_of(model.columns, names);
    const ColumnFinder finder(model_names);
    header.names = names;
    for (size_t column = 0; column < model.columns.size(); ++column) {
      const ColumnInfo& info = model.columns[column];
      if (info.use == ColumnUse::kId) id = finder.find_name(info.name);
      if (const auto source = info.type == ColumnType::kText ? finder.find_name(info.name) : std::nullopt) {
        readings[*source] = cell_reading_of(info, options.missing == kDefaultMissing);  // It may list choices.
      }
      if (!model.reads(info)) continue;
      const std::optional<ValueIndex>& own_values = model.values[column];
      const ValueIndex* values = own_values ? &*own_values : nullptr;
      std::optional<size_t> source = finder.find_name(info.name);
      if (source) {
        known[*source] = &info;
        input.expect(*source, info.values);
        readings[*source] = cell_reading_of(info, options.missing == kDefaultMissing);
      } else if (!info.list.empty() && values != nullptr) {
        source = finder.find_name(info.list);
        values = &model.values_in_lists.at(column);
      }
      packed.push_back({&info, values, source});
      if (source) intakes[*source] = values != nullptr ? Intake::kNames : keep_cells ? Intake::kText : Intake::kNumbers;
      if (!source && info.use == ColumnUse::kShapes) header.absent.push_back(info.name);
    }
    if (!header.absent.empty() && header.absent.size() == model.schema->columns().size()) {
      throw InputError(fmt::format("the table has none of the model's columns ({}). Its columns are {}",
                                   shown_list(header.absent), shown_list(names)));
    }
    for (const PackedColumn& column : packed) {
      if (!column.source && column.info->covariate) header.absent.push_back(column.info->name);
    }
    if (const ColumnInfo* matrix = find_matrix_column(model.columns); matrix != nullptr && !input.wide().input)
      match_counts(*matrix, names);
    if (const std::vector<Declared> kinds = input.declared(); std::ranges::count(kinds, Declared::kId) > 0)
      id = std::ranges::find(kinds, Declared::kId) - kinds.begin();
    if (!options.id.empty()) id = ColumnFinder(names).find_one(options.id, "id");
    if (!options.weights.empty()) weights = ColumnFinder(names).find_one(options.weights, "weights");
    if (weights) input.expect(*weights, {});
    if (weights && intakes[*weights] == Intake::kSkip) intakes[*weights] = Intake::kNumbers;
    if (id && intakes[*id] != Intake::kNames) intakes[*id] = Intake::kText;
    if (id) header.id = names[*id];
    // A row of totals has its label there.
    if (input.has_header_line() && intakes[0] == Intake::kSkip) intakes[0] = Intake::kText;
  }

  void match_counts(const ColumnInfo& matrix, const std::vector<std::string>& names) {
    if (matrix.sites) throw InputError("the model is of an alignment, so give the new rows as FASTA, VCF or BCF");
    const std::unordered_set<std::string_view> items(matrix.values.begin(), matrix.values.end());
    for (size_t column = 0; column < names.size(); ++column) {
      if (!items.contains(names[column])) continue;
      counts.push_back(column);
      if (intakes[column] == Intake::kSkip) intakes[column] = Intake::kNumbers;
    }
    if (!counts.empty()) return;
    throw InputError(fmt::format(
        "the table has none of the model's columns ({}). Its columns are {}. If it is a long table, give {}",
        shown_list(matrix.values), shown_list(names), spelled("long")));
  }

  InputHeader header;
  std::vector<size_t> counts;  // The columns of the input that are items of the model's sparse column.
  std::vector<Intake> intakes;
  std::vector<CellReading> readings;
  std::vector<const ColumnInfo*> known;  // For each column of the input, the one that the model reads from it.
  std::vector<PackedColumn> packed;
  std::optional<size_t> id;
  std::optional<size_t> weights;
};

// The first few unseen values of each column, in the order of their rows.
class UnseenTally {
 public:
  void add(size_t column, std::string value) {
    Column& tally = columns_[column];
    ++tally.cells;
    auto listed = std::find_if(tally.values.begin(), tally.values.end(), [&](auto& one) { return one.first == value; });
    if (listed != tally.values.end()) {
      ++listed->second;
    } else if (tally.values.size() < kUnseenValuesListed) {
      tally.values.emplace_back(std::move(value), 1);
    }
  }

  void report(const std::vector<PackedColumn>& packed, BatchSummary& summary) const {
    for (const auto& [column, tally] : columns_) {
      const std::string& name = packed[column].info->name;
      std::vector<std::string> values;
      uint64_t listed_cells = 0;
      for (const auto& [value, cells] : tally.values) {
        summary.unseen.push_back({name, value, cells});
        values.push_back(value);
        listed_cells += cells;
      }
      summary.notes.push_back(fmt::format("The column {} has values not seen in training, read as missing in {}: {}{}.",
                                          shown(name), so_many_cells(tally.cells), shown_list(values),
                                          listed_cells < tally.cells ? " and others" : ""));
    }
  }

 private:
  struct Column {
    uint64_t cells = 0;
    std::vector<std::pair<std::string, uint64_t>> values;
  };
  std::map<size_t, Column> columns_;
};

class BatchRun {
 public:
  BatchRun(const BatchReader::Model& model, RowSource& source, const ReadOptions& options, const BatchHandler& handler)
      : model_(model),
        source_(source),
        handler_(handler),
        match_(model, source, options, handler.keep_cells),
        staging_(source, match_.intakes, options, match_.readings),
        totals_(staging_, source.names(), match_.known),
        mark_is_given_(options.format.decimal_mark.has_value()),
        packer_(staging_, match_.packed),
        workspaces_(staging_.workers()) {}

  BatchSummary run() {
    std::vector<std::string> sparse_notes;
    if (const WideShare wide = source_.wide(); wide.input) sparse_ = sparse_rows_of(*wide.input, sparse_notes);
    if (handler_.header) handler_.header(match_.header);
    if (handler_.rows_are_cases && !match_.weights) source_.keep_last_blank_rows();
    Collective alone;
    while (!staging_.ended()) run_round(staging_.read(kPiecesInRound * staging_.workers(), alone));
    summary_.notes = source_.notes();
    summary_.notes.insert(summary_.notes.end(), sparse_notes.begin(), sparse_notes.end());
    if (!match_.header.absent.empty()) {
      summary_.notes.push_back(
          fmt::format("Absent from the table, and so missing in every row: {}.", shown_list(match_.header.absent, 40)));
    }
    note_marks();
    unseen_.report(match_.packed, summary_);
    return std::move(summary_);
  }

 private:
  struct Work {
    Batch batch;
    std::string processed;
    std::vector<UnseenCell> unseen;
  };

  // New rows may have a code for missing that the training rows happened to lack. As in a fit, the column must have no
  // other negatives, of which the first piece is the judge.
  void find_new_codes(std::vector<Piece>& pieces) {
    std::vector<double> scratch;
    for (size_t column = 0; column < match_.known.size(); ++column) {
      const NumericRange* range = range_read_from(column);
      CellReading& reading = match_.readings[column];
      if (range == nullptr || range->low < 0 || !reading.marks_are_missing) continue;
      const std::span<const double> numbers = staging_.numbers(pieces.front(), column, scratch);
      if (std::any_of(numbers.begin(), numbers.end(), [](double x) { return x < 0 && !is_missing_code(x); })) continue;
      reading.missing.insert(reading.missing.end(), {"-99", "-999", "-9999"});
      staging_.reread(pieces, column, reading);
    }
  }

  const NumericRange* range_read_from(size_t column) const {
    return match_.known[column] == nullptr ? nullptr : model_.range_of(*match_.known[column]);
  }

  void note_marks() {
    std::set<size_t> columns;
    for (Packer::Workspace& workspace : workspaces_) columns.merge(workspace.with_marks);
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const size_t column : columns) names.push_back(match_.header.names[column]);
    if (names.empty()) return;
    summary_.notes.push_back(
        fmt::format("Marks or codes such as '.' and -999 were read as missing in {}. {} changes the list.",
                    shown_list(names), spelled("missing")));
  }

  // A number like 3,016 where the training rows had numbers like 3.141.
  void refuse_mixed_marks(const std::vector<Piece>& pieces) const {
    for (size_t column = 0; column < match_.known.size(); ++column) {
      const double least = staging_.least_grouped(column);
      const NumericRange* range = range_read_from(column);
      if (std::isinf(least) || range == nullptr || range->precision >= 1 ||
          least <= 10 * std::max(range->high, -range->low)) {
        continue;
      }
      const Refusal refusal = refusal_of_grouped(least, source_.style());
      const std::string cell = name_first_cell(staging_, pieces, column, match_.header.names[column], refusal);
      if (!cell.empty()) throw InputError(fmt::format("{} {}", cell, refusal.complaint));
    }
  }

  void run_round(std::vector<Piece> pieces) {
    if (summary_.rows == 0 && !pieces.empty()) find_new_codes(pieces);
    if (handler_.rows_are_cases) totals_.add(pieces);
    if (!mark_is_given_) refuse_mixed_marks(pieces);
    packer_.learn_entries(1);
    std::vector<Work> round;
    round.reserve(pieces.size());
    for (const Piece& piece : pieces) {
      round.push_back({{Table(model_.schema), Table(model_.described), {}, {}, {}, summary_.rows}, {}, {}});
      summary_.rows += piece.rows;
    }
    parallel_for(pieces.size(), staging_.workers(), [&](size_t number, int worker) {
      Work& work = round[number];
      fill(work.batch, pieces[number], workspaces_[worker]);
      work.unseen = std::exchange(workspaces_[worker].unseen, {});
      for (const UnseenCell& cell : work.unseen) {
        work.batch.unseen.emplace_back(match_.packed[cell.column].info - model_.columns.data(), cell.row);
      }
      if (handler_.process) work.processed = handler_.process(work.batch, worker);
    });
    for (size_t number = 0; number < pieces.size(); ++number) {
      for (const UnseenCell& cell : round[number].unseen) {
        unseen_.add(cell.column,
                    staging_.text(pieces[number], match_.packed[cell.column].source.value_or(0), cell.row));
      }
      if (handler_.finish) handler_.finish(round[number].batch, round[number].processed);
    }
  }

  SparseRows sparse_rows_of(const WideInput& input, std::vector<std::string>& notes) const {
    return input.encode_like(*find_matrix_column(model_.columns), *model_.schema->sparse(), notes);
  }

  void fill(Batch& batch, Piece& piece, Packer::Workspace& workspace) const {
    if (match_.weights) staging_.take_weights(piece, *match_.weights, match_.header.names[*match_.weights]);
    Block block = packer_.pack(piece, ColumnUse::kShapes, *model_.schema, workspace);
    if (sparse_) block.set_sparse(sparse_->slice(batch.first_row, piece.rows));
    if (!match_.counts.empty()) {
      DenseCounts counts(match_.counts, match_.header.names);
      counts.add(staging_, piece);
      std::vector<std::string> none;
      block.set_sparse(sparse_rows_of(*counts.finish(), none));
    }
    batch.table.append(std::move(block));
    if (!model_.described->columns().empty()) {
      Block described = packer_.pack(piece, ColumnUse::kDescribed, *model_.described, workspace);
      for (const ColumnInfo& column : model_.columns) {
        if (column.use == ColumnUse::kDescribed && !model_.reads(column)) described.clear(column.number);
      }
      batch.described.append(std::move(described));
    }
    batch.labels = packer_.labels(piece, workspace);
    if (match_.id) batch.ids = staging_.texts(piece, *match_.id);
    for (size_t column = 0; handler_.keep_cells && column < piece.strips.size(); ++column) {
      batch.cells.push_back(staging_.texts(piece, column));
    }
  }

  const BatchReader::Model& model_;
  RowSource& source_;
  const BatchHandler& handler_;
  ColumnMatch match_;
  Staging staging_;
  TotalsWatch totals_;
  bool mark_is_given_;
  Packer packer_;
  std::vector<Packer::Workspace> workspaces_;
  UnseenTally unseen_;
  std::optional<SparseRows> sparse_;  // All the rows of a matrix or an alignment.
  BatchSummary summary_;
};

}  // namespace

BatchReader::BatchReader(std::vector<ColumnInfo> columns, std::shared_ptr<const Schema> schema,
                         std::shared_ptr<const Schema> described, bool only_covariates) {
  const auto model = std::make_shared<Model>();
  model->only_covariates = only_covariates;
  model->columns = std::move(columns);
  model->schema = std::move(schema);
  model->described = described ? std::move(described) : std::make_shared<Schema>();
  for (const ColumnInfo& column : model->columns) {
    std::optional<ValueIndex>& values = model->values.emplace_back();
    if (model->reads(column) && column.type == ColumnType::kCategorical) values.emplace(column);
    if (values && !column.list.empty()) model->values_in_lists.try_emplace(model->values.size() - 1, column, true);
  }
  model_ = model;
}

BatchSummary BatchReader::read(const std::vector<std::string>& paths, const ReadOptions& options,
                               const BatchHandler& handler) const {
  Collective alone;
  return BatchRun(*model_, *open_table(paths, options, alone, &model_->columns), options, handler).run();
}

BatchSummary BatchReader::read(ArrowArrayStream& stream, const ReadOptions& options,
                               const BatchHandler& handler) const {
  return BatchRun(*model_, *open_table(open_arrow(stream), options, &model_->columns), options, handler).run();
}

BatchSummary BatchReader::read(std::shared_ptr<const WideInput> matrix, ArrowArrayStream* beside,
                               const ReadOptions& options, const BatchHandler& handler) const {
  const std::unique_ptr<RowSource> others = beside == nullptr ? nullptr : open_arrow(*beside);
  return BatchRun(*model_, *open_table(std::move(matrix), others.get(), options, &model_->columns), options, handler)
      .run();
}

}  // namespace sortal
