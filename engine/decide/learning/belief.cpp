#include "engine/decide/learning/belief.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/decide/diagram/elimination.h"

namespace sortal::decide {
namespace {

constexpr double kMaxWorlds = 1 << 16;
constexpr double kFaintestBelief = 1e-100;

}  // namespace

void normalise_logs(std::span<double> logs) {
  const double top = *std::max_element(logs.begin(), logs.end());
  double total = 0;
  for (const double log : logs) total += std::exp(log - top);
  const double shift = top + std::log(total);
  for (double& log : logs) log -= shift;
}

Belief::Belief(const Diagram& diagram) {
  const std::vector<int> hypotheses = diagram.hypotheses();
  if (const double worlds = cell_count(diagram.axes(hypotheses)); worlds > kMaxWorlds) {
    fail(diagram.nodes[hypotheses.back()].place,
         "the hypotheses have {:.6g} combinations of values; the limit is {}. Declare fewer.", worlds, kMaxWorlds);
  }
  const Factor prior = marginal(diagram, hypotheses, diagram.nothing_known());
  axes_ = prior.axes();
  logs_.assign(prior.cells(), prior.cells() + prior.size());
  for (double& log : logs_) log = std::log(log);
}

std::vector<double> Belief::probabilities() const {
  std::vector<double> result = logs_;
  for (double& cell : result) cell = std::isinf(cell) ? 0 : std::max(std::exp(cell), kFaintestBelief);
  return result;
}

int Belief::value_in(size_t world, size_t hypothesis) const {
  return static_cast<int>(world / axes_[hypothesis].stride % axes_[hypothesis].size);
}

std::vector<double> Belief::marginal_of(size_t hypothesis) const {
  std::vector<double> totals(axes_[hypothesis].size);
  const std::vector<double> joint = probabilities();
  for (size_t world = 0; world < worlds(); ++world) totals[value_in(world, hypothesis)] += joint[world];
  return totals;
}

std::vector<double> Belief::mean_given(size_t hypothesis, const std::vector<double>& for_each_world) const {
  const std::vector<double> totals = marginal_of(hypothesis);
  const std::vector<double> joint = probabilities();
  std::vector<double> means(totals.size());
  for (size_t world = 0; world < worlds(); ++world) {
    const int value = value_in(world, hypothesis);
    if (joint[world] > 0) means[value] += joint[world] / totals[value] * for_each_world[world];
  }
  return means;
}

Belief Belief::with_marginal(size_t hypothesis, const std::vector<double>& probabilities) const {
  const std::vector<double> present = marginal_of(hypothesis);
  const std::vector<double> joint = this->probabilities();
  Belief result = *this;
  for (size_t world = 0; world < worlds(); ++world) {
    const int value = value_in(world, hypothesis);
    if (present[value] == 0 && probabilities[value] > 0) {
      throw Fault("this gives belief to a value that has been ruled out. Name one of probability above 0.");
    }
    if (joint[world] > 0) result.logs_[world] = std::log(joint[world] / present[value] * probabilities[value]);
  }
  return result;
}

Belief Belief::flattened() const {
  Belief result = *this;
  for (double& log : result.logs_) log = std::isinf(log) ? log : 0;
  normalise_logs(result.logs_);
  return result;
}

bool Belief::update(std::span<const double> likelihoods) {
  bool possible = false;
  for (size_t world = 0; world < worlds(); ++world) possible |= likelihoods[world] > 0 && !std::isinf(logs_[world]);
  if (!possible) return false;
  for (size_t world = 0; world < worlds(); ++world) logs_[world] += std::log(likelihoods[world]);
  normalise_logs(logs_);
  return true;
}

// By the chain rule: each hypothesis gets all earlier ones as parents.
Diagram Belief::apply(Diagram diagram) const {
  std::vector<int> hypotheses = diagram.hypotheses();
  std::vector<double> joint = probabilities();
  while (!hypotheses.empty()) {
    const int node = hypotheses.back();
    hypotheses.pop_back();
    const size_t width = diagram.axis(node).size;
    std::vector<double> totals;
    for (double* row = joint.data(); row != joint.data() + joint.size(); row += width) {
      const double total = totals.emplace_back(std::accumulate(row, row + width, 0.0));
      for (size_t value = 0; value < width; ++value) row[value] = total > 0 ? row[value] / total : value == 0;
    }
    diagram.nodes[node].parents = hypotheses;
    diagram.nodes[node].origin = nullptr;
    diagram.set_table(node, std::exchange(joint, std::move(totals)));
  }
  return diagram;
}

std::vector<double> Belief::likelihoods(const Diagram& diagram, const Assignment& evidence) const {
  const Belief flat = flattened();
  const Factor joint = marginal(flat.apply(diagram), diagram.hypotheses(), evidence);
  std::vector<double> result = flat.probabilities();
  for (size_t world = 0; world < worlds(); ++world)
    result[world] = result[world] > 0 ? joint.cells()[world] / result[world] : 0;
  return result;
}

}  // namespace sortal::decide
