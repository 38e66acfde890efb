#include "engine/fit/score.h"

#include <algorithm>
#include <limits>

#include "search/dependencies/given_labels.h"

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

void use_dependencies(PartitionScore& score, const Shards& rows, std::span<const Label> labels, size_t classes,
                      const SearchOptions& options) {
  const std::optional<Length> length = length_with_dependencies(rows, labels, classes, options);
  if (!length || length->total() >= score.length.total()) return;
  score.mixture_nats += length->total() - score.length.total();
  score.length = *length;
  const std::optional<Length> one_class = length_with_dependencies(rows, std::vector<Label>(labels.size()), 1, options);
  if (one_class) score.one_class_nats = std::min(score.one_class_nats, one_class->total());
}

}  // namespace sortal
