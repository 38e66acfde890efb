#include "engine/batch/team.h"

#include <algorithm>

#include "engine/table/agreement.h"
#include "search/state_bytes.h"

namespace sortal {
namespace {

// Every member takes the state of the one with the shortest message, with the restarts of all and the work of the one
// that did most.
void share_best_state(Collective& team, SearchState& state, size_t known_restarts) {
  std::vector<double> restarts = state.population.restarts;
  const std::vector<double> fresh =
      team.concatenate(std::vector(restarts.begin() + static_cast<ptrdiff_t>(known_restarts), restarts.end()));
  restarts.resize(known_restarts);
  restarts.insert(restarts.end(), fresh.begin(), fresh.end());

  const std::vector<double> work = gather_values(team, state.position.work);
  const std::vector<double> nats = gather_values(team, state.population.best.nats);
  const bool wins = std::min_element(nats.begin(), nats.end()) - nats.begin() == team.rank();
  state = state_from_bytes(first_text(team, wins ? state_to_bytes(state) : ""),
                           state.population.best.structure.shared_schema());
  state.population.restarts = std::move(restarts);
  state.position.work = *std::max_element(work.begin(), work.end());
}

}  // namespace

void join_team(SearchHooks& hooks, Collective& team) {
  if (team.size() == 1) return;
  hooks.team = &team;
  hooks.share_best = [&team](SearchState& state, size_t known) { share_best_state(team, state, known); };
}

}  // namespace sortal
