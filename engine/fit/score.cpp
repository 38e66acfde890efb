#include "engine/fit/score.h"
#include "kernels/base/special_functions.h"
#include "search/revision.h"

#include <algorithm>
#include <limits>

namespace sortal {

PartitionScore score_labels(const Shards& rows, std::span<const Label> labels, const Statistics& counted,
                            const SearchOptions& options) {
  const Background& background = rows.background();
  const Message message{Objective::kPartition, options.message.all_columns};
  const Classification found = fit_labels(rows, labels, counted, choices_of(options), message);
  const Length length = message_length(background, found.structure, found.statistics, message).length;
  const size_t classes = counted.occupied().size();
  const Structure paper = paper_structure(background.schema);
  const Length by_paper = message_length(background, paper, counted, {Objective::kPartition, true}).length;
  // One class is given covariances, links or heavy tails only if these classes need some.
  const bool is_plain = !found.structure.has_joint() && !found.structure.has_own_sums();
  const double one_class =
      classes == 1 ? length.total()
      : is_plain
          ? message_length(background, paper, background.total, message).length.total()
          : fit_labels(rows, std::vector<Label>(labels.size()), background.total, choices_of(options), message).nats;
  return {.classes = classes,
          .length = length,
          .mixture_nats = length.total() + log_gamma(static_cast<double>(classes) + 1),
          .one_class_nats = one_class,
          .paper_nats = by_paper.classes + by_paper.data};
}

}  // namespace sortal
