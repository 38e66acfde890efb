#include "engine/decide/learning/block_rollback.h"

#include <map>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/decide/learning/block_rollback.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::decide::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Nothing is fused, so every target gives the same bits. Four totals at a time hide the latency of addition.
void evaluate_folded(const FoldedTree& sum, const double* features, double* out) {
  const hn::CappedTag<double, kBeliefBlock / 4> d;
  const size_t lanes = hn::Lanes(d);
  for (size_t i = 0; i < kBeliefBlock; i += 4 * lanes) {
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (const FoldedTree::Term& term : sum.terms) {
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
  double* best = out + kBeliefBlock;
  double* other = best + kBeliefBlock;
  for (const std::vector<FoldedTree>& options : sum.decisions) {
    evaluate_folded(options[0], features, best);
    for (size_t option = 1; option < options.size(); ++option) {
      evaluate_folded(options[option], features, other);
      for (size_t i = 0; i < kBeliefBlock; i += lanes)
        hn::StoreU(hn::Max(hn::LoadU(d, best + i), hn::LoadU(d, other + i)), d, best + i);
    }
    for (size_t i = 0; i < kBeliefBlock; i += lanes)
      hn::StoreU(hn::Add(hn::LoadU(d, out + i), hn::LoadU(d, best + i)), d, out + i);
  }
}

}  // namespace sortal::decide::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal::decide {
namespace {

HWY_EXPORT(evaluate_folded);

void gather_terms(const StageTree& tree, int index, FoldedTree& sum);

FoldedTree fold_branch(const StageTree& tree, int index) {
  FoldedTree sum;
  gather_terms(tree, index, sum);
  std::map<size_t, double> weights;
  for (const FoldedTree::Term& term : sum.terms) weights[term.feature] += term.weight;
  sum.terms.clear();
  for (const auto& [feature, weight] : weights) {
    if (weight != 0) sum.terms.push_back({feature, weight});
  }
  return sum;
}

void gather_terms(const StageTree& tree, int index, FoldedTree& sum) {
  const StageTree::Branch& branch = tree.branches[index];
  if (branch.node == kUnset) {
    for (size_t world = 0; world < tree.worlds; ++world) sum.terms.push_back({world, branch.utility[world]});
    sum.terms.push_back({tree.worlds + branch.signal, branch.scale});
  } else if (branch.decision) {
    std::vector<FoldedTree>& options = sum.decisions.emplace_back();
    for (const int child : branch.children) options.push_back(fold_branch(tree, child));
  } else {
    for (const int child : branch.children) gather_terms(tree, child, sum);
  }
}

}  // namespace

BlockRollback::BlockRollback(const StageTree& tree) : root_(fold_branch(tree, 0)) {}

void BlockRollback::run(const double* features, double* out) const {
  HWY_DYNAMIC_DISPATCH(evaluate_folded)(root_, features, out);
}

}  // namespace sortal::decide
#endif
