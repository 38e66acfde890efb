// The cases of a table are its rows as evidence. A row that was copied, or that has a sampling weight, is still one
// case. The structure is chosen on the cases, and then estimated on the rows with their weights.
#pragma once

#include <optional>

#include "engine/fit/distinct_rows.h"
#include "engine/table/dataset.h"
#include "search/options.h"

namespace sortal {

inline Counting counting_of(const Dataset& data) {
  return data.weight_kind == WeightKind::kSampling ? Counting::kOnceEach : Counting::kByWeight;
}

// The rows with a weight above 0.
RowTally each_row_once(const Table& table);

struct Copies {
  uint64_t distinct_rows = 0;
  double cases = 0;
  double rows = 0;  // With frequencies, their sum.
};

// Every process makes the same calls.
class Cases {
 public:
  // The rows must outlive this object.
  Cases(const Shards& rows, Counting counting, const SearchOptions& options);
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  bool are_the_rows() const { return !shards_; }
  // Its weights are numbers of cases.
  const Shards& shards() const { return shards_ ? *shards_ : *rows_; }
  // Unless the cases are the rows: what each row of shards() stands for.
  const RowTally& tally() const { return tally_; }
  const std::optional<Copies>& copies() const { return copies_; }
  // From the labels of this process's rows, or from none.
  std::vector<Label> labels_of(std::span<const Label> labels) const;

  // As search() on the rows would give it. Start labels are those of the rows.
  SearchResult search(const SearchOptions& options, const SearchHooks& hooks = {}) const;

 private:
  const Shards* rows_;
  RowTally tally_;
  Table table_;
  std::optional<Shards> shards_;
  std::optional<Copies> copies_;
};

}  // namespace sortal
