// Plain enumeration of partitions, as the truth for the search's tests.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "search/search.h"
#include "tests/support/random_tables.h"

namespace sortal::testing {

// A table with all that a search needs.
struct Searchable {
  explicit Searchable(const PlainTable& plain, int threads = 1, const std::vector<size_t>& blocks = {})
      : table(plain.pack(blocks)), rows(table, alone, threads) {}

  Table table;
  Collective alone;
  Shards rows;
};

// Renumbers the classes in the order of their first rows.
inline std::vector<Label> in_first_order(std::vector<Label> labels) {
  std::vector<Label> seen;
  for (Label& label : labels) {
    if (std::find(seen.begin(), seen.end(), label) == seen.end()) seen.push_back(label);
    label = std::find(seen.begin(), seen.end(), label) - seen.begin();
  }
  return labels;
}

inline Statistics statistics_of(const Shards& rows, const std::vector<Label>& any_labels) {
  const std::vector<Label> labels = in_first_order(any_labels);
  return rows.count(labels, 1 + *std::max_element(labels.begin(), labels.end()));
}

// Under the paper's prior.
inline double nats_of(const Shards& rows, const std::vector<Label>& labels, bool all_columns = false) {
  return message_length(rows.background(), paper_structure(rows.background().schema), statistics_of(rows, labels),
                        {Objective::kPartition, all_columns})
      .length.total();
}

inline void for_each_partition(size_t rows, const std::function<void(const std::vector<Label>&)>& visit,
                               std::vector<Label> labels = {0}) {
  if (labels.size() == rows) return visit(labels);
  const size_t classes = 1 + *std::max_element(labels.begin(), labels.end());
  labels.push_back(0);
  for (; labels.back() <= classes; ++labels.back()) for_each_partition(rows, visit, labels);
}

inline SearchOptions partition_options(Effort effort = Effort::kNormal) {
  SearchOptions options;
  options.message.objective = Objective::kPartition;
  options.effort = effort;
  options.paper_prior = true;
  options.join = false;
  return options;
}

}  // namespace sortal::testing
