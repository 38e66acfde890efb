#include "kernels/components/network/constraints.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/components/network/forest.h"
#include "kernels/components/network/hidden_triples.h"
#include "kernels/components/network/maximum_entropy.h"
#include "kernels/components/network/network_fit.h"
#include "kernels/components/network/pair_counts.h"

namespace sortal {

namespace {

using Constraint = Network::Constraint;

constexpr size_t kHostsTried = 3;
constexpr int kLocalSweeps = 8;

// Naming a constraint, once its family is known: which parents it has, their values, and that there is one more.
// Among two values either will do, since each column's own frequencies are matched anyway.
double naming_nats(std::span<const uint32_t> radices, const Constraint& constraint) {
  double nats = static_cast<double>(radices.size()) * std::log(2.0);
  for (size_t m = 0; m < radices.size(); ++m)
    nats += constraint.values[m] == Constraint::kAny || radices[m] == 2 ? 0 : std::log(radices[m]);
  return nats;
}

// One column given some parents, with the constraints that pay.
class LocalModel {
 public:
  LocalModel(const Block& block, const std::vector<uint32_t>& features, double grid) {
    // A network in which each member depends on all before it has the wanted table at its last node.
    Network chain;
    for (size_t i = features.size(); i-- > 0;) {
      chain.nodes.push_back({features[i], {}});
      for (size_t parent = chain.nodes.size() - 1; parent-- > 0;) chain.nodes.back().parents.push_back(parent);
    }
    cells_ = lay_out(block.schema(), chain).back();
    counts_.resize(cells_.size);
    count_jointly(block, features, grid, counts_);
    mass_ = std::accumulate(counts_.begin(), counts_.end(), 0.0);
    seen_ = smoothed_shares(counts_);
    own_.resize(cells_.values());
    parents_.resize(cells_.size / cells_.values());
    for (size_t cell = 0; cell < cells_.size; ++cell) {
      own_[cell % own_.size()] += seen_[cell];
      parents_[cell / own_.size()] += seen_[cell];
    }
    for (size_t cell = 0; cell < cells_.size; ++cell)
      joint_.push_back(own_[cell % own_.size()] * parents_[cell / own_.size()]);
    for (size_t order = 1; order < features.size(); ++order) {
      while (add_constraint(order)) {
      }
    }
  }

  double gain() const { return gain_; }
  double work() const { return work_; }
  const std::vector<Constraint>& constraints() const { return constraints_; }

 private:
  // The combination with up to `order` parents whose frequency is furthest from the model's, in standard errors.
  Constraint most_surprising(size_t order) {
    const size_t members = cells_.members.size();
    Constraint best;
    double best_score = 0;
    for (uint32_t parents = 2; parents < 1U << members; parents += 2) {
      if (static_cast<size_t>(std::popcount(parents)) > order) continue;
      // A combination's sums are kept at its first cell.
      std::vector<double> seen(cells_.size);
      std::vector<double> expected(cells_.size);
      for (size_t cell = 0; cell < cells_.size; ++cell) {
        size_t first = 0;
        for (size_t m = members; m-- > 0;)
          first = first * cells_.radices[m] + (((parents | 1) >> m & 1) != 0 ? cells_.digits[cell * members + m] : 0);
        seen[first] += seen_[cell];
        expected[first] += joint_[cell];
      }
      work_ += 100 + 4 * static_cast<double>(cells_.size * members);
      for (size_t cell = 0; cell < cells_.size; ++cell) {
        if (seen[cell] == 0) continue;
        const double score = std::abs(std::sqrt(seen[cell]) - std::sqrt(expected[cell]));
        if (score <= best_score) continue;
        best_score = score;
        best = {0, std::vector<int16_t>(members, Constraint::kAny), seen[cell]};
        for (size_t m = 0; m < members; ++m)
          best.values[m] = ((parents | 1) >> m & 1) != 0 ? cells_.digits[cell * members + m] : Constraint::kAny;
      }
    }
    return best;
  }

  bool add_constraint(size_t order) {
    constraints_.push_back(most_surprising(order));
    std::vector<double> joint = joint_;
    double gain = -1;
    if (!constraints_.back().values.empty()) {
      for (int sweep = 0; sweep < kLocalSweeps; ++sweep) {
        for (const Constraint& constraint : constraints_) impose(cells_, constraint, joint);
        impose_shares(own_, joint);
        impose_parent_shares(parents_, joint);
      }
      work_ += kLocalSweeps * 2 * static_cast<double>(cells_.size * (constraints_.size() + 1));
      gain = -constraint_nats(mass_) - naming_nats(cells_.radices, constraints_.back());
      for (size_t cell = 0; cell < cells_.size; ++cell) gain += counts_[cell] * std::log(joint[cell] / joint_[cell]);
    }
    if (gain <= 0) {
      constraints_.pop_back();
      return false;
    }
    gain_ += gain;
    joint_ = std::move(joint);
    return true;
  }

  NodeCells cells_;
  std::vector<double> counts_, seen_, own_, parents_, joint_;
  std::vector<Constraint> constraints_;
  double mass_ = 0;
  double gain_ = 0;
  double work_ = 0;
};

class ConstraintSearch {
 public:
  ConstraintSearch(const Block& block, std::span<const uint32_t> features, std::span<const float> gains, double grid,
                   std::vector<Triple> triples)
      : block_(block),
        features_(features),
        gains_(gains),
        grid_(grid),
        triples_(std::move(triples)),
        node_of_(features.size(), kUnplaced),
        pull_(features.size()) {
    // Prim's order: next is the column with the strongest pair among those placed.
    while (position_of_.size() < features.size()) {
      uint32_t next = kUnplaced;
      for (uint32_t i = 0; i < features.size(); ++i) {
        if (node_of_[i] == kUnplaced && (next == kUnplaced || pull_[i] > pull_[next])) next = i;
      }
      place(next, best_choice(next));
      while (place_a_triple()) {
      }
    }
  }

  double work() const { return work_; }

  // Without the columns that have no parent and no child.
  Network network() const {
    std::vector<uint8_t> needed(all_.nodes.size());
    for (size_t node = 0; node < needed.size(); ++node) {
      for (const uint32_t parent : all_.nodes[node].parents) needed[node] = needed[parent] = 1;
    }
    std::vector<uint32_t> number(needed.size());
    Network network{{}, all_.constraints};
    for (size_t node = 0; node < needed.size() && !network.constraints.empty(); ++node) {
      if (needed[node] == 0) continue;
      number[node] = network.nodes.size();
      network.nodes.push_back(all_.nodes[node]);
      for (uint32_t& parent : network.nodes.back().parents) parent = number[parent];
    }
    for (Constraint& constraint : network.constraints) constraint.node = number[constraint.node];
    return network;
  }

 private:
  static constexpr uint32_t kUnplaced = UINT32_MAX;

  struct Choice {
    std::vector<uint32_t> parents;  // Nodes.
    std::vector<Constraint> constraints;
    double gain = 0;
  };

  Choice judge(uint32_t position, std::vector<uint32_t> parents) {
    std::vector<uint32_t> members = {features_[position]};
    for (const uint32_t parent : parents) members.push_back(all_.nodes[parent].feature);
    size_t cells = 1;
    for (const uint32_t member : members) cells *= block_.schema().categorical()[member].values;
    if (cells > kMostConstraintCells || parents.size() > kMostParents) return {};
    const LocalModel model(block_, members, grid_);
    work_ += 2000 + model.work() + static_cast<double>(block_.rows());
    const double naming = static_cast<double>(parents.size()) * std::log(static_cast<double>(features_.size()));
    return {std::move(parents), model.constraints(), model.gain() - naming};
  }

  // The placed nodes that could join these parents: those that share a family with all of them.
  std::vector<uint32_t> possible_parents(std::span<const uint32_t> parents) const {
    std::vector<uint32_t> possible;
    for (uint32_t node = 0; node < all_.nodes.size(); ++node) {
      const auto adjacent = [&](uint32_t parent) {
        const std::vector<uint32_t>& own = all_.nodes[std::max(node, parent)].parents;
        return std::find(own.begin(), own.end(), std::min(node, parent)) != own.end();
      };
      if (std::all_of(parents.begin(), parents.end(), adjacent)) possible.push_back(node);
    }
    return possible;
  }

  Choice best_choice(uint32_t position) {
    Choice best;
    if (pull_[position] <= 0) return best;
    for (bool grew = true; grew;) {
      std::vector<uint32_t> possible = possible_parents(best.parents);
      const auto gain = [&](uint32_t node) { return gains_[pair_number(position, position_of_[node])]; };
      std::stable_sort(possible.begin(), possible.end(), [&](uint32_t a, uint32_t b) { return gain(a) > gain(b); });
      possible.resize(std::min(possible.size(), best.parents.empty() ? 1 : kHostsTried));
      const std::vector<uint32_t> so_far = best.parents;
      grew = false;
      for (const uint32_t node : possible) {
        std::vector<uint32_t> parents = so_far;
        parents.push_back(node);
        Choice choice = judge(position, std::move(parents));
        if (choice.gain <= best.gain) continue;
        best = std::move(choice);
        grew = true;
      }
    }
    return best;
  }

  void place(uint32_t position, Choice choice) {
    node_of_[position] = position_of_.size();
    position_of_.push_back(position);
    all_.nodes.push_back({features_[position], std::move(choice.parents)});
    for (Constraint& constraint : choice.constraints) {
      constraint.node = node_of_[position];
      all_.constraints.push_back(std::move(constraint));
    }
    for (uint32_t i = 0; i < features_.size(); ++i)
      pull_[i] = i == position ? 0 : std::max(pull_[i], gains_[pair_number(i, position)]);
  }

  // Completes a hidden triple of which just one column is placed, if it pays. Returns whether there was one to try.
  bool place_a_triple() {
    const auto placed = [&](uint32_t position) { return node_of_[position] != kUnplaced; };
    const auto found = std::find_if(triples_.begin(), triples_.end(), [&](const Triple& triple) {
      return std::count_if(triple.begin(), triple.end(), placed) == 1;
    });
    if (found == triples_.end()) return false;
    Triple triple = *found;
    triples_.erase(found);
    std::partition(triple.begin(), triple.end(), placed);
    const uint32_t first = node_of_[triple[0]];
    const auto second = static_cast<uint32_t>(all_.nodes.size());
    all_.nodes.push_back({features_[triple[1]], {}});
    Choice choice = judge(triple[2], {first, second});
    all_.nodes.pop_back();
    if (choice.gain <= 0) return true;
    place(triple[1], {{first}, {}});
    place(triple[2], std::move(choice));
    return true;
  }

  const Block& block_;
  std::span<const uint32_t> features_;
  std::span<const float> gains_;
  double grid_;
  std::vector<Triple> triples_;
  std::vector<uint32_t> node_of_;
  std::vector<uint32_t> position_of_;
  std::vector<float> pull_;
  Network all_;
  double work_ = 0;
};

}  // namespace

Network choose_constraints(const Block& block, std::span<const uint32_t> features, std::span<const double> sums,
                           std::span<const float> gains, double grid, double& work) {
  const ConstraintSearch search(block, features, gains, grid, find_hidden_triples(block, features, sums, gains, work));
  work += search.work();
  return search.network();
}

double describe_constraints(const Schema& schema, const Network& network, size_t features) {
  size_t arcs = 0;
  for (const Network::Node& node : network.nodes) arcs += node.parents.size();
  double nats = arcs_nats(arcs, features);
  for (const Constraint& constraint : network.constraints) {
    const Network::Node& node = network.nodes[constraint.node];
    std::vector<uint32_t> radices = {schema.categorical()[node.feature].values};
    for (const uint32_t parent : node.parents)
      radices.push_back(schema.categorical()[network.nodes[parent].feature].values);
    nats += naming_nats(radices, constraint);
  }
  return nats;
}

}  // namespace sortal
