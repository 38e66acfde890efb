#include "engine/fit/estimate.h"

#include "engine/model/model.h"
#include "search/em.h"
#include "search/finish.h"

namespace sortal {
namespace {

void number_by_mass(SearchResult& found) {
  const std::vector<Label> order = found.statistics.by_mass();
  const std::vector<Label> part_places = places_in(order);
  for (Label& label : found.labels) label = part_places[label];
  if (!found.class_of.empty()) {
    const std::vector<Label> class_of = found.class_of;
    const std::vector<Label> class_places = places_in(group_statistics(found.statistics, class_of).by_mass());
    for (size_t part = 0; part < order.size(); ++part) found.class_of[part] = class_places[class_of[order[part]]];
  }
  found.reorder_levels(order);
  found.statistics = found.statistics.select(order);
}

}  // namespace

Classification estimate_parts(const Shards& rows, const Structure& structure, const Statistics& parts, Message message,
                              Meter& meter, int further_steps) {
  const bool mixture = message.objective == Objective::kMixture;
  std::vector<Label> labels(mixture ? 0 : rows.local().rows());
  // Between passes every process must do the same, so a stop is heeded only where all can agree on it.
  Meter agreed;
  Problem free(rows.local(), rows.background(), structure.for_rows(rows), message, agreed);
  free.workers = rows.workers();
  free.lasting_classes = parts.classes();
  if (!mixture) free.estimate = Estimate::kPredictive;
  free.e_pass = [&](const ClassTables& tables, const Summing& summing) {
    if (agree_to_stop(meter, rows.processes())) agreed.stop(meter.stop_reason());
    return mixture ? rows.expect(tables, summing)
                   : Expectation{rows.label(tables, {.labels = labels}, summing), 0, 0, {}};
  };
  const Problem problem = free.with_roles(structure.roles);
  Classification found = em_step(problem, structure.tables(parts, Estimate::kPredictive), problem.structure, parts);
  run_em(problem, found,
         {.tolerance = 0.05 + 1e-6 * rows.background().total.mass(0),
          .most_steps = further_steps,
          .to_fixed_point = true});
  found.labels = std::move(labels);
  return found;
}

SearchResult estimate_result(const Shards& rows, SearchResult found, Message message, const SearchHooks& hooks,
                             double time_limit, int further_steps) {
  Meter meter(time_limit, hooks.stop_requested);
  if (found.stop == StopReason::kInterrupted) meter.stop(found.stop);
  Classification parts = estimate_parts(rows, found.structure, found.statistics, message, meter, further_steps);
  if (meter.stop_reason() != StopReason::kConverged) found.stop = meter.stop_reason();
  found.length = message_length(rows.background(), parts.structure, parts.statistics, message, parts.entropy).length;
  found.structure = std::move(parts.structure);
  found.statistics = std::move(parts.statistics);
  found.labels = std::move(parts.labels);
  number_by_mass(found);
  return found;
}

}  // namespace sortal
