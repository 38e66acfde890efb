#include "kernels/components/network/maximum_entropy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sortal {

namespace {

// The joint table of each family. A walk round the tree carries each change to the next table that needs it.
class JunctionTree {
 public:
  JunctionTree(const std::vector<NodeCells>& cells, const std::vector<std::vector<double>>& shares,
               const Network& network)
      : cells_(cells), shares_(shares), guests_(cells.size()), constraints_(cells.size()) {
    for (size_t node = 0; node < cells.size(); ++node) {
      const NodeCells& own = cells[node];
      if (own.members.size() > 1) guests_[own.host].push_back(node);
      for (size_t cell = 0; cell < own.size; ++cell) {
        joints_.push_back(1);
        for (size_t m = 0; m < own.members.size(); ++m)
          joints_.back() *= shares[own.members[m]][own.digits[cell * own.members.size() + m]];
      }
    }
    for (const Network::Constraint& constraint : network.constraints)
      constraints_[constraint.node].push_back(&constraint);
  }

  // Visits the node and all below it. Returns the largest error met.
  double sweep(size_t node) {
    double error = 0;
    for (const Network::Constraint* constraint : constraints_[node])
      error = std::max(error, impose(cells_[node], *constraint, joint(node)));
    error = std::max(error, impose_shares(shares_[node], joint(node)));
    for (const size_t guest : guests_[node]) {
      impose_parent_shares(host_shares(guest), joint(guest));
      error = std::max(error, sweep(guest));
      pass_to_host(guest);
    }
    return error;
  }

  std::vector<double> conditional(size_t node) {
    std::vector<double> table(joint(node).begin(), joint(node).end());
    impose_parent_shares(std::vector<double>(table.size() / cells_[node].values(), 1), table);
    return table;
  }

 private:
  std::span<double> joint(size_t node) { return std::span(joints_).subspan(cells_[node].first, cells_[node].size); }

  // The distribution of the node's parents, as its host has it.
  std::span<double> host_shares(size_t node) {
    const NodeCells& own = cells_[node];
    scratch_.assign(own.size / own.values(), 0);
    for (size_t cell = 0; cell < own.from_host.size(); ++cell) scratch_[own.from_host[cell]] += joint(own.host)[cell];
    return scratch_;
  }

  void pass_to_host(size_t node) {
    const NodeCells& own = cells_[node];
    const std::span<double> ratios = host_shares(node);
    for (size_t i = 0; i < ratios.size(); ++i) {
      const std::span<double> part = joint(node).subspan(i * own.values(), own.values());
      ratios[i] = std::accumulate(part.begin(), part.end(), 0.0) / ratios[i];
    }
    for (size_t cell = 0; cell < own.from_host.size(); ++cell) joint(own.host)[cell] *= ratios[own.from_host[cell]];
  }

  const std::vector<NodeCells>& cells_;
  const std::vector<std::vector<double>>& shares_;
  std::vector<std::vector<size_t>> guests_;
  std::vector<std::vector<const Network::Constraint*>> constraints_;
  std::vector<double> joints_;
  std::vector<double> scratch_;
};

double relative_error(double found, double wanted) {
  return std::abs(found - wanted) / std::sqrt(wanted * (1 - wanted));
}

}  // namespace

bool matches(const NodeCells& cells, size_t cell, const Network::Constraint& constraint) {
  const uint8_t* digits = &cells.digits[cell * cells.members.size()];
  for (size_t m = 0; m < constraint.values.size(); ++m) {
    if (constraint.values[m] != Network::Constraint::kAny && constraint.values[m] != digits[m]) return false;
  }
  return true;
}

double impose(const NodeCells& cells, const Network::Constraint& constraint, std::span<double> joint) {
  // Only the matching cells are listed, by giving each free member each of its values in turn.
  uint16_t matching[kMostFamilyCells];
  matching[0] = 0;
  size_t count = 1;
  for (size_t m = 0, place = 1; m < cells.radices.size(); place *= cells.radices[m++]) {
    const bool free = constraint.values[m] == Network::Constraint::kAny;
    for (size_t i = count; free && i < count * cells.radices[m]; ++i) matching[i] = matching[i - count] + place;
    for (size_t i = 0; !free && i < count; ++i) matching[i] += place * constraint.values[m];
    count *= free ? cells.radices[m] : 1;
  }
  double inside = 0;
  for (const size_t cell : std::span(matching, count)) inside += joint[cell];
  const double outside = (1 - constraint.share) / (1 - inside);
  for (double& cell : joint) cell *= outside;
  const double factor = constraint.share / inside / outside;
  for (const size_t cell : std::span(matching, count)) joint[cell] *= factor;
  return relative_error(inside, constraint.share);
}

double impose_shares(std::span<const double> shares, std::span<double> joint) {
  double error = 0;
  for (size_t value = 0; value < shares.size(); ++value) {
    double sum = 0;
    for (size_t cell = value; cell < joint.size(); cell += shares.size()) sum += joint[cell];
    const double factor = shares[value] / sum;
    for (size_t cell = value; cell < joint.size(); cell += shares.size()) joint[cell] *= factor;
    error = std::max(error, relative_error(sum, shares[value]));
  }
  return error;
}

void impose_parent_shares(std::span<const double> shares, std::span<double> joint) {
  const size_t values = joint.size() / shares.size();
  for (size_t i = 0; i < shares.size(); ++i) {
    const std::span<double> part = joint.subspan(i * values, values);
    const double factor = shares[i] / std::accumulate(part.begin(), part.end(), 0.0);
    for (double& cell : part) cell *= factor;
  }
}

void fit_maximum_entropy(const std::vector<NodeCells>& cells, const std::vector<std::vector<double>>& shares,
                         double tolerance, int most_sweeps, Network& network) {
  JunctionTree tree(cells, shares, network);
  for (size_t node = 0; node < cells.size(); ++node) {
    for (int sweeps = 0; cells[node].members.size() == 1 && sweeps < most_sweeps && tree.sweep(node) > tolerance;)
      ++sweeps;
  }
  for (size_t node = 0; node < cells.size(); ++node) network.nodes[node].probabilities = tree.conditional(node);
}

}  // namespace sortal
