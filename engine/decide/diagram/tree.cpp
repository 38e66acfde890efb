#include "engine/decide/diagram/tree.h"

#include "engine/decide/diagram/solver.h"

namespace sortal::decide {

int Tree::add(int parent, int value) {
  const auto index = static_cast<int>(branches.size());
  const size_t depth = parent == kUnset ? 0 : branches[parent].depth + 1;
  branches.push_back({parent, value, kUnset, false, depth, {}});
  if (parent != kUnset) branches[parent].children.push_back(index);
  levels = std::max(levels, depth + 1);
  return index;
}

void Tree::remove_last() {
  if (const int parent = branches.back().parent; parent != kUnset) branches[parent].children.pop_back();
  branches.pop_back();
}

Assignment Tree::path_to(int branch, const Diagram& diagram) const {
  Assignment known = diagram.nothing_known();
  for (; branches[branch].parent != kUnset; branch = branches[branch].parent) {
    known[branches[branches[branch].parent].node] = branches[branch].value;
  }
  return known;
}

void Rollback::reset(const Tree& tree) {
  mass.assign(tree.branches.size(), 0);
  value.assign(tree.branches.size(), 0);
}

void Rollback::solve(const Tree& tree) {
  // The options of a decision have one mass, so the roll-back that gives the values gives the masses too.
  scratch_.resize(2 * tree.levels);
  const auto fill = [&](int leaf, double* row) {
    row[0] = mass[leaf];
    row[1] = value[leaf];
  };
  roll_back<2>(tree, scratch_.data(), fill, [&](int branch, const double* row) {
    mass[branch] = row[0];
    value[branch] = row[1];
  });
  choice.assign(tree.branches.size(), kUnset);
  followed.assign(tree.branches.size(), 1);
  for (size_t index = 0; index < tree.branches.size(); ++index) {
    const Tree::Branch& branch = tree.branches[index];
    if (branch.decision) {
      scratch_.clear();
      for (const int child : branch.children) scratch_.push_back(value[child]);
      choice[index] = branch.children[best_option(scratch_, kTie * mass[index])];
    }
    for (const int child : branch.children)
      followed[child] = static_cast<char>(followed[index] && (!branch.decision || child == choice[index]));
  }
}

double Rollback::total_under(const Tree& tree, const Rollback& other) const {
  double sum = 0;
  for (size_t index = 0; index < tree.branches.size(); ++index) {
    if (other.followed[index] && tree.branches[index].children.empty()) sum += value[index];
  }
  return sum;
}

bool Rollback::same_policy(const Rollback& other) const {
  for (size_t index = 0; index < mass.size(); ++index) {
    if (followed[index] && mass[index] > 0 && other.mass[index] > 0 && choice[index] != other.choice[index])
      return false;
  }
  return true;
}

}  // namespace sortal::decide
