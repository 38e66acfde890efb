#include "engine/table/batch_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "engine/table/columns/column_request.h"
#include "engine/table/columns/table_notes.h"
#include "engine/table/packing/packer.h"
#include "engine/table/staging/row_source.h"
#include "engine/table/staging/staging.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/parallel.h"

namespace sortal {

struct BatchReader::Model {
  std::vector<ColumnInfo> columns;
  std::shared_ptr<const Schema> schema;
  std::shared_ptr<const Schema> described;
  std::vector<std::optional<ValueIndex>> values;

  bool reads(const ColumnInfo& column) const {
    return column.use == ColumnUse::kShapes || column.use == ColumnUse::kLabel ||
           (column.use == ColumnUse::kDescribed && !described->columns().empty());
  }
};

namespace {

// Workers wait for each other after this many pieces each.
constexpr size_t kPiecesInRound = 6;

// How the input's columns meet the model's.
struct ColumnMatch {
  ColumnMatch(const BatchReader::Model& model, const std::vector<std::string>& names, const ReadOptions& options,
              bool keep_cells)
      : intakes(names.size(), keep_cells ? Intake::kText : Intake::kSkip) {
    const ColumnFinder finder(names);
    header.names = names;
    for (size_t column = 0; column < model.columns.size(); ++column) {
      const ColumnInfo& info = model.columns[column];
      if (info.use == ColumnUse::kId) id = finder.find_name(info.name);
      if (!model.reads(info)) continue;
      const std::optional<ValueIndex>& values = model.values[column];
      const std::optional<size_t> source = finder.find_name(info.name);
      packed.push_back({&info, values ? &*values : nullptr, source});
      if (source) intakes[*source] = values ? Intake::kNames : keep_cells ? Intake::kText : Intake::kNumbers;
      if (!source && info.use == ColumnUse::kShapes) header.absent.push_back(info.name);
    }
    if (!header.absent.empty() && header.absent.size() == model.schema->columns().size()) {
      throw InputError(fmt::format("the table has none of the model's columns ({}). Its columns are {}",
                                   shown_list(header.absent), shown_list(names)));
    }
    if (!options.id.empty()) id = finder.find_one(options.id, "id");
    if (!options.weights.empty()) weights = finder.find_one(options.weights, "weights");
    if (weights && intakes[*weights] == Intake::kSkip) intakes[*weights] = Intake::kNumbers;
    if (id && intakes[*id] != Intake::kNames) intakes[*id] = Intake::kText;
    if (id) header.id = names[*id];
  }

  InputHeader header;
  std::vector<Intake> intakes;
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
        match_(model, source.names(), options, handler.keep_cells),
        staging_(source, match_.intakes, options),
        packer_(staging_, match_.packed),
        workspaces_(staging_.workers()) {}

  BatchSummary run() {
    if (handler_.header) handler_.header(match_.header);
    Collective alone;
    while (!staging_.ended()) run_round(staging_.read(kPiecesInRound * staging_.workers(), alone));
    summary_.notes = source_.notes();
    if (!match_.header.absent.empty()) {
      summary_.notes.push_back(
          fmt::format("Absent from the table, and so missing in every row: {}.", shown_list(match_.header.absent, 40)));
    }
    unseen_.report(match_.packed, summary_);
    return std::move(summary_);
  }

 private:
  struct Work {
    Batch batch;
    std::string processed;
    std::vector<UnseenCell> unseen;
  };

  void run_round(std::vector<Piece> pieces) {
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

  void fill(Batch& batch, Piece& piece, Packer::Workspace& workspace) const {
    if (match_.weights) staging_.take_weights(piece, *match_.weights, match_.header.names[*match_.weights]);
    batch.table.append(packer_.pack(piece, ColumnUse::kShapes, *model_.schema, workspace));
    if (!model_.described->columns().empty()) {
      batch.described.append(packer_.pack(piece, ColumnUse::kDescribed, *model_.described, workspace));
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
  Packer packer_;
  std::vector<Packer::Workspace> workspaces_;
  UnseenTally unseen_;
  BatchSummary summary_;
};

}  // namespace

BatchReader::BatchReader(std::vector<ColumnInfo> columns, std::shared_ptr<const Schema> schema,
                         std::shared_ptr<const Schema> described) {
  const auto model = std::make_shared<Model>();
  model->columns = std::move(columns);
  model->schema = std::move(schema);
  model->described = described ? std::move(described) : std::make_shared<Schema>();
  for (const ColumnInfo& column : model->columns) {
    std::optional<ValueIndex>& values = model->values.emplace_back();
    if (model->reads(column) && column.type == ColumnType::kCategorical) values.emplace(column);
  }
  model_ = model;
}

BatchSummary BatchReader::read(const std::vector<std::string>& paths, const ReadOptions& options,
                               const BatchHandler& handler) const {
  Collective alone;
  return BatchRun(*model_, *open_files(paths, options.format, alone), options, handler).run();
}

BatchSummary BatchReader::read(ArrowArrayStream& stream, const ReadOptions& options,
                               const BatchHandler& handler) const {
  return BatchRun(*model_, *open_arrow(stream), options, handler).run();
}

}  // namespace sortal
