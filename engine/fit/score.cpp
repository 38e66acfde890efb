#include "engine/fit/score.h"

#include <limits>

namespace sortal {

PartitionScore score_partition(const Background& background, const Statistics& statistics, bool all_columns) {
  const std::vector<Label> filled = statistics.heavier_than(std::numeric_limits<double>::min());
  const Costs costs(*background.schema, statistics.select(filled));
  const Costs one_class(*background.schema, background.total);
  const Length paper = message_length(background, costs, {Objective::kPartition, true}).length;
  return {.classes = filled.size(),
          .length = message_length(background, costs, {Objective::kPartition, all_columns}).length,
          .mixture_nats = message_length(background, costs, {Objective::kMixture, all_columns}).length.total(),
          .one_class_nats = message_length(background, one_class, {Objective::kPartition, all_columns}).length.total(),
          .paper_nats = paper.classes + paper.data};
}

PartitionScore score_labels(const Shards& rows, std::span<const Label> labels, size_t classes, bool all_columns) {
  return score_partition(rows.background(), rows.count(labels, classes), all_columns);
}

}  // namespace sortal
