#include "engine/fit/cases.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/fit/copies.h"
#include "engine/fit/estimate.h"
#include "engine/system/stopwatch.h"
#include "search/search.h"

namespace sortal {

RowTally each_row_once(const Table& table) {
  RowTally tally;
  for (size_t number = 0; number < table.blocks().size(); ++number) {
    const Block& block = table.blocks()[number];
    for (size_t row = 0; row < block.rows(); ++row) {
      if (block.weight(row) == 0) continue;
      tally.rows.push_back(table.first_row(number) + row);
      tally.weights.push_back(block.weight(row));
    }
  }
  tally.counts.assign(tally.rows.size(), 1);
  return tally;
}

Cases::Cases(const Shards& rows, Counting counting, const SearchOptions& options)
    : rows_(&rows), table_(rows.local().shared_schema()) {
  if (std::optional<RowTally> originals = find_originals(rows, counting, options)) {
    tally_ = std::move(*originals);
    std::array sums{static_cast<double>(tally_.rows.size()),
                    std::accumulate(tally_.counts.begin(), tally_.counts.end(), 0.0)};
    rows.processes().sum(sums);
    copies_ = {static_cast<uint64_t>(sums[0]), sums[1], rows.background().total.mass(0)};
  } else if (counting == Counting::kOnceEach) {
    tally_ = each_row_once(rows.local());
  } else {
    return;
  }
  table_ = with_weights(rows.local(), tally_.rows, tally_.counts, rows.workers());
  shards_.emplace(table_, rows.processes(), rows.workers());
}

std::vector<Label> Cases::labels_of(std::span<const Label> labels) const {
  if (are_the_rows() || labels.size() != rows_->local().rows()) return {labels.begin(), labels.end()};
  std::vector<Label> own(tally_.rows.size());
  std::transform(tally_.rows.begin(), tally_.rows.end(), own.begin(), [&](uint32_t row) { return labels[row]; });
  return own;
}

SearchResult Cases::search(const SearchOptions& options, const SearchHooks& hooks) const {
  if (are_the_rows()) return sortal::search(*rows_, options, hooks);
  const Stopwatch watch;
  SearchOptions own = options;
  own.start_labels = labels_of(options.start_labels);
  SearchResult found = sortal::search(shards(), own, hooks);
  const auto time_left = [&] { return options.time_limit - watch.seconds(); };
  if (!copies_) return estimate_result(*rows_, std::move(found), options.message, hooks, time_left());

  // Against all the copies the priors would count for nothing, so EM runs with the mass of the cases. One last step
  // gives the sums of the rows themselves.
  std::vector<double> weights = tally_.weights;
  for (double& weight : weights) weight *= copies_->cases / copies_->rows;
  const Table scaled = with_weights(rows_->local(), tally_.rows, weights, rows_->workers());
  found = estimate_result({scaled, rows_->processes(), rows_->workers()}, std::move(found), options.message, hooks,
                          time_left());
  return estimate_result(*rows_, std::move(found), options.message, hooks, time_left(), 0);
}

}  // namespace sortal
