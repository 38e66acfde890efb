// The message length of a partition, whoever made it.
#pragma once

#include <span>

#include "kernels/length.h"
#include "kernels/rows/shards.h"
#include "search/options.h"

namespace sortal {

struct PartitionScore {
  size_t classes = 0;       // Those that are not empty.
  Length length;            // Under the partition objective.
  double mixture_nats = 0;  // Under the mixture objective, with whole memberships.
  double one_class_nats = 0;
  double paper_nats = 0;  // Classes plus data, with every column by class.
};

// The statistics are of whole memberships. Empty classes are passed over.
PartitionScore score_partition(const Background& background, const Statistics& statistics, bool all_columns);

// One label for each of this process's rows. Every process must pass the same `classes`.
PartitionScore score_labels(const Shards& rows, std::span<const Label> labels, size_t classes, bool all_columns);

// Shortens the score of these labels by the dependencies that the options allow, where stating them pays.
void use_dependencies(PartitionScore& score, const Shards& rows, std::span<const Label> labels, size_t classes,
                      const SearchOptions& options);

}  // namespace sortal
