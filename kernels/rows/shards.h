// The whole table, of which this process may hold only a run of rows. Every result is the same on all processes,
// and all must make the same calls. Labels stay with the process that holds their rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/background/background.h"
#include "kernels/simd/passes.h"

namespace sortal {

class Shards {
 public:
  // Settles the background. The table and the processes must outlive this object.
  Shards(const Table& local, Collective& processes, const Workers& workers);
  Shards(const Table& local, Collective& processes, int threads) : Shards(local, processes, Workers{threads}) {}

  Shards with_workers(const Workers& workers) const;

  const Table& local() const { return *local_; }
  Collective& processes() const { return *processes_; }
  const Workers& workers() const { return workers_; }
  const Schema& schema() const { return local_->schema(); }
  const Background& background() const { return background_; }
  uint64_t rows() const { return rows_; }
  uint64_t first_row() const { return first_row_; }

  // The rows with these global numbers, which must rise, as a table of one block.
  Table gather(std::span<const uint64_t> rows) const;
  // The labels of such rows.
  std::vector<Label> gather_labels(std::span<const Label> labels, std::span<const uint64_t> rows) const;

  Statistics count(std::span<const Label> labels, size_t classes, const Summing& summing) const;
  Statistics count(std::span<const Label> labels, size_t classes) const {
    return count(labels, classes, background_.rounding);
  }
  // Fills `results` for this process's rows, and returns the statistics of all labels.
  Statistics label(const ClassTables& tables, const RowResults& results, const Summing& summing) const;
  // Rows are numbered globally in the results of these two.
  Expectation expect(const ClassTables& tables, const Summing& summing, const ExpectRequest& request = {}) const;
  std::vector<RowMove> propose(const ClassTables& tables, std::span<const Label> labels, float slack) const;
  void apply(std::span<const RowMove> moves, std::span<Label> labels) const;

 private:
  std::vector<uint32_t> own_rows(std::span<const uint64_t> rows) const;

  const Table* local_;
  Collective* processes_;
  Workers workers_;
  Background background_;
  uint64_t rows_ = 0;
  uint64_t first_row_ = 0;
};

}  // namespace sortal
