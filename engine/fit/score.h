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

// One label for each of this process's rows, and their sums of the table's features. Empty classes are passed over.
// The length is under the components that suit these labels, of those that the options allow.
PartitionScore score_labels(const Shards& rows, std::span<const Label> labels, const Statistics& counted,
                            const SearchOptions& options);

}  // namespace sortal
