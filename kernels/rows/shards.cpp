#include "kernels/rows/shards.h"

#include <algorithm>
#include <cstring>

namespace sortal {

namespace {

// The rows of every process's block, one process after another.
Block join_blocks(Block own, Collective& processes) {
  const Schema& schema = own.schema();
  const std::vector<uint64_t> sizes = processes.concatenate<uint64_t>({own.rows()});
  std::vector<double> own_weights(own.rows());
  for (size_t row = 0; row < own.rows(); ++row) own_weights[row] = own.weight(row);
  std::vector<double> weights = processes.concatenate(std::move(own_weights));
  const std::vector<std::string> parts =
      processes.all_gather({reinterpret_cast<const char*>(own.bytes().data()), own.bytes().size()});

  Block joined(schema, weights.size());
  size_t at = 0;
  for (size_t rank = 0; rank < parts.size(); at += sizes[rank++]) {
    const size_t stride = parts[rank].size() / std::max<size_t>(schema.row_bytes(), 1);
    const auto copy = [&](uint32_t offset, size_t cell_bytes) {
      std::memcpy(joined.cells<std::byte>(offset) + at * cell_bytes, parts[rank].data() + offset * stride,
                  sizes[rank] * cell_bytes);
    };
    for (const CategoricalFeature& feature : schema.categorical()) copy(feature.offset, feature.wide() ? 2 : 1);
    for (const RealFeature& feature : schema.real()) copy(feature.offset, sizeof(float));
  }
  std::vector<double> missing(schema.categorical().size());
  for (size_t feature = 0; feature < missing.size(); ++feature) missing[feature] = own.has_missing(feature) ? 1 : 0;
  processes.sum(missing);
  for (size_t feature = 0; feature < missing.size(); ++feature) joined.set_has_missing(feature, missing[feature] > 0);
  if (schema.sparse() != nullptr) joined.set_sparse(own.sparse().joined(processes));
  joined.set_weights(std::move(weights));
  return joined;
}

}  // namespace

Shards::Shards(const Table& local, Collective& processes, const Workers& workers)
    : local_(&local),
      processes_(&processes),
      workers_(workers),
      background_(settle_background(local, processes, workers_)) {
  const std::vector<uint64_t> sizes = processes.concatenate<uint64_t>({local.rows()});
  for (int rank = 0; rank < processes.size(); ++rank) {
    if (rank == processes.rank()) first_row_ = rows_;
    rows_ += sizes[rank];
  }
}

std::vector<uint32_t> Shards::own_rows(std::span<const uint64_t> rows) const {
  std::vector<uint32_t> own;
  for (const uint64_t row : rows) {
    if (row >= first_row_ && row - first_row_ < local_->rows()) own.push_back(row - first_row_);
  }
  return own;
}

Table Shards::gather(std::span<const uint64_t> rows) const {
  Block own = local_->gather(own_rows(rows), workers_);
  Table table(local_->shared_schema());
  table.append(processes_->size() == 1 ? std::move(own) : join_blocks(std::move(own), *processes_));
  return table;
}

Shards Shards::with_workers(const Workers& workers) const {
  Shards shards = *this;
  shards.workers_ = workers;
  return shards;
}

std::vector<Label> Shards::gather_labels(std::span<const Label> labels, std::span<const uint64_t> rows) const {
  std::vector<Label> own;
  for (const uint32_t row : own_rows(rows)) own.push_back(labels[row]);
  return processes_->concatenate(std::move(own));
}

Statistics Shards::count(std::span<const Label> labels, size_t classes, const Summing& summing) const {
  Statistics statistics = count_rows(*local_, labels, classes, summing, workers_);
  statistics.sum_over(*processes_, schema().sparse() != nullptr);
  return statistics;
}

Statistics Shards::label(const ClassTables& tables, const RowResults& results, const Summing& summing) const {
  Statistics statistics = label_rows(*local_, tables, results, &summing, workers_);
  statistics.sum_over(*processes_, schema().sparse() != nullptr);
  return statistics;
}

Expectation Shards::expect(const ClassTables& tables, const Summing& summing, const ExpectRequest& request) const {
  Expectation result = expect_rows(*local_, tables, summing, request, workers_);
  result.statistics.sum_over(*processes_, schema().sparse() != nullptr);
  double totals[] = {result.entropy, result.fit};
  processes_->sum(totals);
  result.entropy = totals[0];
  result.fit = totals[1];
  for (Misfit& misfit : result.misfits) misfit.row += first_row_;
  result.misfits = processes_->concatenate(std::move(result.misfits));
  std::sort(result.misfits.begin(), result.misfits.end());
  result.misfits.resize(std::min(result.misfits.size(), request.misfits));
  return result;
}

std::vector<RowMove> Shards::propose(const ClassTables& tables, std::span<const Label> labels, float slack) const {
  std::vector<RowMove> moves = propose_moves(*local_, tables, labels, {.slack = slack}, workers_);
  for (RowMove& move : moves) move.row += first_row_;
  return processes_->concatenate(std::move(moves));
}

void Shards::apply(std::span<const RowMove> moves, std::span<Label> labels) const {
  for (const RowMove& move : moves) {
    if (move.row >= first_row_ && move.row - first_row_ < labels.size()) labels[move.row - first_row_] = move.to;
  }
}

}  // namespace sortal
