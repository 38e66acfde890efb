#include "engine/decide/learning/folded_tree.h"

#include <map>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/decide/learning/folded_tree.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::decide::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Nothing is fused, so every target gives the same bits. Four totals at a time hide the latency of addition.
void weigh_features(const std::vector<FoldedTree::Term>& terms, const double* features, double* out) {
  const hn::CappedTag<double, kBeliefBlock / 4> d;
  const size_t lanes = hn::Lanes(d);
  for (size_t i = 0; i < kBeliefBlock; i += 4 * lanes) {
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (const FoldedTree::Term& term : terms) {
      const double* row = features + term.feature * kBeliefBlock + i;
      const auto weight = hn::Set(d, term.weight);
      first = hn::Add(first, hn::Mul(weight, hn::LoadU(d, row)));
      second = hn::Add(second, hn::Mul(weight, hn::LoadU(d, row + lanes)));
      third = hn::Add(third, hn::Mul(weight, hn::LoadU(d, row + 2 * lanes)));
      fourth = hn::Add(fourth, hn::Mul(weight, hn::LoadU(d, row + 3 * lanes)));
    }
    hn::StoreU(first, d, out + i);
    hn::StoreU(second, d, out + i + lanes);
    hn::StoreU(third, d, out + i + 2 * lanes);
    hn::StoreU(fourth, d, out + i + 3 * lanes);
  }
}

void evaluate_folded(const FoldedTree& tree, const double* features, double* rows) {
  roll_back<kBeliefBlock>(
      tree, rows, [&](int leaf, double* row) { weigh_features(tree.terms[leaf], features, row); },
      [](int, const double*) {});
}

}  // namespace sortal::decide::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal::decide {
namespace {

HWY_EXPORT(evaluate_folded);

// The weights of the leaves that no decision stands before, and the first decisions on the other paths.
void gather_linear_part(const StageTree& tree, int index, std::map<size_t, double>& weights,
                        std::vector<int>& decisions) {
  const Tree::Branch& branch = tree.branches[index];
  if (branch.decision) return decisions.push_back(index);
  for (const int child : branch.children) gather_linear_part(tree, child, weights, decisions);
  if (!branch.children.empty()) return;
  const StageTree::Leaf& leaf = tree.leaves[index];
  for (size_t world = 0; world < tree.worlds; ++world) weights[world] += leaf.utility[world];
  weights[tree.worlds + leaf.signal] += leaf.scale;
}

void fold_branch(const StageTree& tree, int index, int parent, FoldedTree& folded) {
  std::map<size_t, double> weights;
  std::vector<int> decisions;
  gather_linear_part(tree, index, weights, decisions);
  if (decisions.size() + (weights.empty() ? 0 : 1) > 1) parent = folded.add(parent, kUnset);
  if (!weights.empty()) {
    folded.terms.resize(folded.add(parent, kUnset) + 1);
    for (const auto& [feature, weight] : weights) {
      if (weight != 0) folded.terms.back().push_back({feature, weight});
    }
  }
  for (const int decision : decisions) {
    const int choice = folded.add(parent, kUnset);
    folded.branches[choice].decision = true;
    for (const int option : tree.branches[decision].children) fold_branch(tree, option, choice, folded);
  }
}

}  // namespace

FoldedTree::FoldedTree(const StageTree& tree) { fold_branch(tree, 0, kUnset, *this); }

void FoldedTree::evaluate(const double* features, double* rows) const {
  HWY_DYNAMIC_DISPATCH(evaluate_folded)(*this, features, rows);
}

}  // namespace sortal::decide
#endif
