#include "engine/table/dataset.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>
#include <optional>
#include <unordered_set>

#include "engine/table/agreement.h"
#include "engine/table/columns/cell_readings.h"
#include "engine/table/columns/choice_lists.h"
#include "engine/table/columns/column_profile.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/columns/column_sample.h"
#include "engine/table/columns/column_typing.h"
#include "engine/table/columns/levels.h"
#include "engine/table/columns/matrices.h"
#include "engine/table/columns/ranks.h"
#include "engine/table/columns/recodings.h"
#include "engine/table/columns/table_checks.h"
#include "engine/table/columns/table_notes.h"
#include "engine/table/columns/ticks.h"
#include "engine/table/columns/total_columns.h"
#include "engine/table/columns/weights.h"
#include "engine/table/limits.h"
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
namespace {

// Starting threads costs more than this many cells do.
constexpr size_t kCellsForThreads = 50'000;

std::vector<Intake> intakes_of(const std::vector<ColumnRequest>& requests) {
  std::vector<Intake> intakes(requests.size());
  std::transform(requests.begin(), requests.end(), intakes.begin(), [](auto& request) { return request.intake(); });
  return intakes;
}

class DatasetBuilder {
 public:
  DatasetBuilder(RowSource& source, const ReadOptions& options, Collective& collective)
      : source_(source),
        options_(options),
        collective_(collective),
        requests_(requests_of(source.names(), source.declared(), options)),
        staging_(source, intakes_of(requests_), options) {
    for (size_t column = 0; column < requests_.size(); ++column) {
      requests_[column].is_unnamed = options.format.header != false && source.written_names()[column].empty();
      requests_[column].likely_missing = source.likely_missing(column);
      if (requests_[column].wants_numbers()) source.expect(column, {});
    }
  }

  Dataset build() {
    pieces_ = staging_.read(SIZE_MAX, collective_);
    count_rows();
    const double mean_weight = take_weights();
    plan_columns(mean_weight);
    settle_recodings(staging_, pieces_, dataset_.first_row, dataset_.total_rows, requests_, plans_, collective_);
    settle_total_columns(staging_, pieces_, dataset_.first_row, dataset_.total_rows, requests_, only_numbers_, plans_,
                         collective_);
    encode_sparse_column();
    choose_id();
    make_schemas();
    if (options_.needs_columns) refuse_if_nothing_shapes();
    together(collective_, [&] { pack(); });
    if (!sparse_) return std::move(dataset_);
    std::erase_if(dataset_.columns, [&](const ColumnInfo& column) {
      return std::ranges::binary_search(counts_, static_cast<size_t>(&column - dataset_.columns.data()));
    });
    dataset_.columns.push_back(std::move(sparse_->info));
    return std::move(dataset_);
  }

 private:
  void count_rows() {
    uint64_t rows = 0;
    for (const Piece& piece : pieces_) rows += piece.rows;
    threads_ = rows * requests_.size() < kCellsForThreads ? 1 : std::max(options_.threads, 1);
    const std::vector<uint64_t> shares = gather_values(collective_, rows);
    for (int rank = 0; rank < collective_.size(); ++rank) {
      if (rank == collective_.rank()) dataset_.first_row = dataset_.total_rows;
      dataset_.total_rows += shares[rank];
    }
    if (dataset_.total_rows == 0) throw InputError("the table has a header and no rows. It needs at least one");
    for (const std::vector<std::string>& notes : gather_values(collective_, source_.notes())) {
      for (const std::string& note : notes) {
        if (std::count(dataset_.notes.begin(), dataset_.notes.end(), note) == 0) dataset_.notes.push_back(note);
      }
    }
  }

  // Returns the mean of the weights above 0.
  double take_weights() {
    const auto request =
        std::find_if(requests_.begin(), requests_.end(), [](auto& one) { return one.use == ColumnUse::kWeights; });
    if (request == requests_.end()) return 1;
    if (request->declared == Declared::kWeights) {
      dataset_.notes.push_back(
          fmt::format("The rows are weighted by {}, as the file says. To fit without weights, give that column to {}.",
                      shown(request->name), spelled("ignore")));
    }
    together(collective_, [&] {
      parallel_for(pieces_.size(), threads_, [&](size_t piece, int /*worker*/) {
        staging_.take_weights(pieces_[piece], request - requests_.begin(), request->name);
      });
    });
    const SettledWeights settled = settle_weights(pieces_, request->name, options_.weight_kind, collective_);
    dataset_.weight_kind = settled.kind;
    return settled.mean;
  }

  void plan_columns(double mean_weight) {
    const size_t columns = requests_.size();
    std::vector<bool> wanted(columns);
    for (size_t column = 0; column < columns; ++column) wanted[column] = requests_[column].use != ColumnUse::kSetAside;
    std::vector<ColumnProfile> profiles = profile_columns(staging_, pieces_, wanted, threads_, collective_);
    for (size_t column = 0; column < columns; ++column) {
      ColumnRequest& request = requests_[column];
      if (request.declared == Declared::kCategories && !can_be_categories(profiles[column])) request.type.reset();
    }
    const TableChecks checks{staging_, pieces_, requests_, profiles, collective_};
    if (!options_.format.header && source_.has_header_line()) checks.refuse_header_in_data();
    reread_columns(profiles);
    checks.refuse_totals_row();
    if (!options_.format.decimal_mark) checks.refuse_mixed_marks();

    if (!source_.wide().input) {
      counts_ = sparse_columns(staging_, pieces_, dataset_.total_rows, requests_, profiles, options_.matrix.store,
                               collective_);
    }
    for (const size_t column : counts_) requests_[column].use = ColumnUse::kSetAside;
    plans_.resize(columns);
    const std::vector<ColumnSample> samples = type_columns(std::vector(columns, true), checks, mean_weight);
    for (const MatrixType& matrix : type_matrices(requests_, profiles, plans_, samples)) {
      std::vector<bool> changed(columns);
      for (const size_t column : matrix.changed) {
        changed[column] = requests_[column].in_matrix = true;
        requests_[column].type = matrix.type;
        if (matrix.type == ColumnType::kCategorical) staging_.take_as_names(column);
      }
      profile_again(changed, profiles);
      type_columns(changed, checks, mean_weight);
      dataset_.notes.push_back(matrix.note);
    }
    settle_ticks(requests_, profiles, plans_);
    if (std::string note = checks.note_on_high_codes(); !note.empty()) dataset_.notes.push_back(std::move(note));
    for (const ColumnProfile& profile : profiles) {
      only_numbers_.push_back(profile.cells_of(CellKind::kNumber) == profile.filled());
    }
  }

  // Some cells mean another thing than they seemed to, now that their columns are known.
  void reread_columns(std::vector<ColumnProfile>& profiles) {
    const std::vector<CellReading> readings = find_cell_readings(
        staging_, pieces_, requests_, profiles, options_.missing == kDefaultMissing, threads_, collective_);
    std::vector<bool> changed(readings.size());
    for (size_t column = 0; column < readings.size(); ++column) changed[column] = readings[column] != CellReading();
    if (std::find(changed.begin(), changed.end(), true) == changed.end()) return;
    parallel_for(readings.size(), threads_, [&](size_t column, int /*worker*/) {
      if (changed[column]) staging_.reread(pieces_, column, readings[column]);
    });
    profile_again(changed, profiles);
  }

  void profile_again(const std::vector<bool>& wanted, std::vector<ColumnProfile>& profiles) {
    std::vector<ColumnProfile> fresh = profile_columns(staging_, pieces_, wanted, threads_, collective_);
    for (size_t column = 0; column < wanted.size(); ++column) {
      if (wanted[column]) profiles[column] = std::move(fresh[column]);
    }
  }

  // Makes the plans of these columns, and returns the samples that they took.
  std::vector<ColumnSample> type_columns(const std::vector<bool>& wanted, const TableChecks& checks,
                                         double mean_weight) {
    const std::vector<ColumnProfile>& profiles = checks.profiles;
    std::vector<SampleKind> needs(wanted.size());
    parallel_for(wanted.size(), threads_, [&](size_t column, int /*worker*/) {
      if (!wanted[column]) return;
      const TypingOptions typing{options_.missing_as_value, mean_weight, &staging_.lexicon(column)};
      plans_[column] = start_plan(requests_[column], profiles[column], typing);
      if (!plans_[column].refusal) needs[column] = plans_[column].needs;
    });
    std::vector<ColumnSample> samples = sample_columns(staging_, pieces_, profiles, needs, threads_, collective_);
    parallel_for(wanted.size(), threads_, [&](size_t column, int /*worker*/) {
      if (!wanted[column]) return;
      settle_list(plans_[column], requests_[column], profiles[column], samples[column], staging_.lexicon(column),
                  options_.format.decimal_mark.has_value());
      if (!plans_[column].refusal) finish_plan(plans_[column], requests_[column], profiles[column], samples[column]);
    });
    for (size_t column = 0; column < wanted.size(); ++column) {
      if (const auto& refusal = plans_[column].refusal) checks.refuse(column, *refusal);
    }
    return samples;
  }

  void encode_sparse_column() {
    WideShare wide = source_.wide();
    if (!counts_.empty()) {
      DenseCounts counts(counts_, source_.names());
      together(collective_, [&] {
        for (const Piece& piece : pieces_) counts.add(staging_, piece);
      });
      wide.input = counts.finish();
    }
    if (!wide.input) return;
    RowRange own{wide.first_row, 0};
    for (const Piece& piece : pieces_) own.count += piece.rows;
    sparse_ = wide.input->encode(own, dataset_.first_row, collective_, dataset_.notes);
    if (options_.matrix.store == Store::kSparse) dataset_.wide = wide.input;
  }

  // The one that the user gave, or else the first that is named like one, or else the first.
  void choose_id() {
    int best = 0;
    for (size_t column = 0; column < plans_.size(); ++column) {
      if (plans_[column].info.type != ColumnType::kId) continue;
      const int merit = requests_[column].use == ColumnUse::kId ? 3 : requests_[column].named_like_id ? 2 : 1;
      if (merit > best) id_column_ = column;
      best = std::max(best, merit);
    }
    if (id_column_) plans_[*id_column_].info.use = ColumnUse::kId;
  }

  // The choices of lists follow the columns of the input.
  void plan_choices() {
    sources_.resize(requests_.size());
    std::iota(sources_.begin(), sources_.end(), 0);
    std::unordered_set<std::string> names;
    for (size_t column = 0; column < requests_.size(); ++column) {
      for (ColumnInfo& choice : std::exchange(plans_[column].choices, {})) {
        if (names.empty()) names.insert(source_.names().begin(), source_.names().end());
        while (!names.insert(choice.name).second) choice.name += '_';
        plans_.emplace_back().info = std::move(choice);
        sources_.push_back(column);
      }
    }
  }

  // Rows that are all alike are one class.
  void refuse_if_nothing_shapes() const {
    if (!dataset_.table.schema().columns().empty()) return;
    std::map<std::string, std::vector<std::string>> unused;
    bool has_constant = false;
    bool rows_differ = false;
    for (const ColumnInfo& column : dataset_.columns) {
      if (column.use == ColumnUse::kWeights || column.use == ColumnUse::kLabel) continue;
      has_constant |= column.type == ColumnType::kConstant;
      rows_differ |= column.type != ColumnType::kConstant && column.type != ColumnType::kEmpty;
      const bool described = column.use == ColumnUse::kDescribed;
      unused[described               ? "it is only described"
             : column.reason.empty() ? "it is the ID"
                                     : column.reason]
          .push_back(column.name);
    }
    if (has_constant && !rows_differ) return;
    std::string reasons;
    for (const auto& [reason, names] : unused) reasons += fmt::format(" {}: {}.", shown_list(names, 5), reason);
    throw InputError(
        fmt::format("there is nothing to model: no column can shape the classes.{} Check {}, or give columns "
                    "to {} or {}",
                    reasons, spelled("separator"), spelled("categorical"), spelled("real")));
  }

  void make_schemas() {
    const auto shaping = std::make_shared<Schema>();
    const auto described = std::make_shared<Schema>();
    std::vector<std::string> notes;
    plan_choices();
    for (ColumnPlan& plan : plans_) {
      ColumnInfo& info = dataset_.columns.emplace_back(std::move(plan.info));
      const size_t column = dataset_.columns.size() - 1;
      const bool ranked =
          column < requests_.size() && follow_levels(info, source_.levels(column), requests_[column], collective_);
      notes.insert(notes.end(), plan.notes.begin(), plan.notes.end());
      if (info.use != ColumnUse::kShapes && info.use != ColumnUse::kDescribed) continue;
      Schema& schema = info.use == ColumnUse::kShapes ? *shaping : *described;
      info.number = plan.scale ? schema.add_numeric(std::move(*plan.scale))
                               : schema.add_categorical(info.values.size(), ranks_of(info, ranked));
    }
    if (sparse_) shaping->add_sparse(sparse_->layout);
    dataset_.table = Table(shaping);
    dataset_.described = Table(described);

    constexpr size_t kMostColumnNotes = 20;
    if (const size_t all = notes.size(); all > kMostColumnNotes + 1) {
      notes.resize(kMostColumnNotes);
      notes.push_back(fmt::format("There are {} more such notes on columns.", all - kMostColumnNotes));
    }
    for (std::string& note : notes_on_columns(dataset_.columns)) dataset_.notes.push_back(std::move(note));
    dataset_.notes.insert(dataset_.notes.end(), notes.begin(), notes.end());
  }

  // Numbers that were held as doubles have lost their spelling, so all of their column are written in the same way.
  TextRun id_texts(const Piece& piece, size_t column) const {
    if (staging_.intake(column) != Intake::kAny || !only_numbers_[column]) return staging_.texts(piece, column);
    TextRun run;
    run.ends.reserve(piece.rows);
    for (size_t row = 0; row < piece.rows; ++row) {
      const Cell cell = staging_.cell(piece, column, row);
      run.push_back(cell.kind == CellKind::kNumber ? number_name(cell.number) : staging_.text(piece, column, row));
    }
    run.bytes.shrink_to_fit();
    return run;
  }

  void pack() {
    std::vector<std::optional<ValueIndex>> indexes(sources_.size());
    parallel_for(sources_.size(), threads_, [&](size_t column, int /*worker*/) {
      const ColumnInfo& info = dataset_.columns[column];
      if (info.type == ColumnType::kCategorical) indexes[column].emplace(info, !info.list.empty());
    });
    std::vector<PackedColumn> columns;
    for (size_t column = 0; column < sources_.size(); ++column) {
      const std::optional<ValueIndex>& index = indexes[column];
      columns.push_back({&dataset_.columns[column], index ? &*index : nullptr, sources_[column]});
    }
    Packer packer(staging_, std::move(columns));
    packer.learn_entries(threads_);

    std::vector<PackedPiece> packed(pieces_.size());
    std::vector<Packer::Workspace> workspaces(threads_);
    for_each_piece_at_home([&](size_t number, int worker) {
      if (worker == 0 && options_.stop && options_.stop()) throw ReadStopped();
      packed[number] = pack_piece(packer, std::exchange(pieces_[number], {}), workspaces[worker]);
    });
    dataset_.labels.resize(columns_used_as(dataset_.columns, ColumnUse::kLabel).size());
    for (PackedPiece& piece : packed) append(std::move(piece));
  }

  // A thread takes the pieces that it read before any others, because it can reuse only the memory that it allocated.
  void for_each_piece_at_home(const std::function<void(size_t piece, int worker)>& body) const {
    std::vector<std::vector<size_t>> homes(threads_);
    for (size_t number = 0; number < pieces_.size(); ++number)
      homes[pieces_[number].worker % threads_].push_back(number);
    std::vector<std::atomic<size_t>> taken(threads_);
    parallel_for(pieces_.size(), threads_, [&](size_t /*task*/, int worker) {
      for (int home = worker;; home = (home + 1) % threads_) {
        if (const size_t next = taken[home]++; next < homes[home].size()) return body(homes[home][next], worker);
      }
    });
  }

  struct PackedPiece {
    std::optional<Block> block;
    std::optional<Block> described;
    TextRun ids;
    std::vector<std::vector<uint16_t>> labels;
  };

  PackedPiece pack_piece(const Packer& packer, const Piece& piece, Packer::Workspace& workspace) const {
    PackedPiece packed;
    packed.block = packer.pack(piece, ColumnUse::kShapes, dataset_.table.schema(), workspace);
    if (!dataset_.described.schema().columns().empty()) {
      packed.described = packer.pack(piece, ColumnUse::kDescribed, dataset_.described.schema(), workspace);
    }
    if (id_column_) packed.ids = id_texts(piece, *id_column_);
    packed.labels = packer.labels(piece, workspace);
    return packed;
  }

  void append(PackedPiece piece) {
    if (piece.block && sparse_)
      piece.block->set_sparse(sparse_->rows.slice(dataset_.table.rows(), piece.block->rows()));
    if (piece.block) dataset_.table.append(std::move(*piece.block));
    if (piece.described) dataset_.described.append(std::move(*piece.described));
    if (id_column_) dataset_.ids.append(std::move(piece.ids));
    for (size_t label = 0; label < dataset_.labels.size(); ++label) {
      dataset_.labels[label].insert(dataset_.labels[label].end(), piece.labels[label].begin(),
                                    piece.labels[label].end());
    }
  }

  RowSource& source_;
  const ReadOptions& options_;
  Collective& collective_;
  std::vector<ColumnRequest> requests_;
  Staging staging_;
  std::vector<Piece> pieces_;
  int threads_ = 1;
  std::vector<ColumnPlan> plans_;
  std::vector<size_t> sources_;  // For each column of the dataset, the column of the input that it is read from.
  std::vector<bool> only_numbers_;
  std::optional<size_t> id_column_;
  std::vector<size_t> counts_;  // The columns of the input that make a sparse one.
  std::optional<SparseColumn> sparse_;
  Dataset dataset_;
};

}  // namespace

Dataset read_dataset(RowSource& source, const ReadOptions& options, Collective& collective) {
  return DatasetBuilder(source, options, collective).build();
}

Dataset read_own_share(RowSource& source, const ReadOptions& options, Collective& collective) {
  const auto names = gather_values(collective, source.names());
  for (size_t rank = 1; rank < names.size(); ++rank) {
    if (names[rank] == names[0]) continue;
    throw InputError(fmt::format("process {} has the columns {}, and process 0 has {}. All need the same, in one order",
                                 rank, shown_list(names[rank]), shown_list(names[0])));
  }
  return read_dataset(source, options, collective);
}

Dataset read_dataset(const std::vector<std::string>& paths, const ReadOptions& options, Collective& collective) {
  return read_dataset(*open_table(paths, options, collective), options, collective);
}

}  // namespace sortal
