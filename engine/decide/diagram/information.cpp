#include "engine/decide/diagram/information.h"

#include <utility>

#include "engine/decide/diagram/solver.h"

namespace sortal::decide {
namespace {

double optimum_if_seen(Diagram diagram, int node, int position) {
  diagram.nodes[node].known_from = position;
  return solve(diagram).expected_utility;
}

// Information cannot hurt, so a difference below the tie is rounding.
double gain(double informed, double uninformed) { return informed - uninformed > kTie ? informed - uninformed : 0; }

}  // namespace

std::vector<Worth> values_of_information(const Diagram& diagram, double optimum) {
  const std::vector<int> last = diagram.last_decisions();
  std::vector<Worth> worths;
  for (int index = 0; index < diagram.size(); ++index) {
    const Node& node = diagram.nodes[index];
    const int earliest = last[index] + 1;
    if (!node.is_chance() || node.values.size() < 2) continue;
    if (earliest >= node.known_from || earliest == diagram.decision_count()) continue;
    const double informed = optimum_if_seen(diagram, index, earliest);
    worths.push_back({index, earliest, informed, gain(informed, optimum)});
  }
  return worths;
}

std::vector<Worth> values_of_instruments(const Diagram& diagram, double optimum) {
  std::vector<Worth> worths;
  for (const int node : diagram.known_before(diagram.decision_count() - 1)) {
    if (!diagram.nodes[node].is_chance()) continue;
    const double blind = optimum_if_seen(diagram, node, kNeverSeen);
    worths.push_back({node, diagram.nodes[node].known_from, blind, gain(optimum, blind)});
  }
  return worths;
}

}  // namespace sortal::decide
