#include "engine/decide/why/why_event.h"

#include <algorithm>
#include <map>

#include "engine/decide/diagram/elimination.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

constexpr size_t kMaxCauses = 20;
constexpr size_t kMaxTraceLines = 40;

// The rows of a node's table that come from one clause, or one row if there are no clauses.
struct RowGroup {
  int rule = kUnset;
  double mass = 0;
  double top_mass = 0;
  size_t top_row = 0;
};

std::vector<RowGroup> likeliest_groups(const Diagram& diagram, int node, const Assignment& evidence) {
  const Origin* origin = diagram.nodes[node].origin.get();
  const Factor joint = marginal(diagram, diagram.nodes[node].parents, evidence);
  std::map<size_t, RowGroup> by_key;
  double total = 0;
  for (size_t row = 0, rows = joint.size(); row < rows; ++row) {
    const double mass = joint.cells()[row];
    if (mass == 0) continue;
    RowGroup& group = by_key[origin ? origin->rule_of_row[row] : row];
    if (origin) group.rule = origin->rule_of_row[row];
    if (mass > group.top_mass) group = {group.rule, group.mass, mass, row};
    group.mass += mass;
    total += mass;
  }
  std::vector<RowGroup> groups;
  for (const auto& [key, group] : by_key) groups.emplace_back(group).mass /= total;
  std::stable_sort(groups.begin(), groups.end(), [](const RowGroup& a, const RowGroup& b) { return a.mass > b.mass; });
  groups.resize(std::min(groups.size(), kMaxCauses));
  return groups;
}

class Tracer {
 public:
  // `before` is the evidence without the event.
  Tracer(const Diagram& diagram, const Assignment& evidence, const Assignment& before)
      : diagram_(diagram), evidence_(evidence), before_(before), story_(evidence), told_(evidence.size()) {}

  // Adds the parents that the group's clause calls to the story, and says how each came about.
  void follow(int index, const RowGroup& group, size_t depth) {
    const Node& node = diagram_.nodes[index];
    const std::vector<int>& called = group.rule == kUnset ? node.parents : node.origin->rules[group.rule].parents;
    for (const Axis& axis : node.table.axes()) {
      if (std::count(called.begin(), called.end(), axis.node) == 0) continue;
      story_[axis.node] = static_cast<int>(group.top_row * node.values.size() / axis.stride % axis.size);
    }
    for (const int parent : called) {
      if (!told_[parent] && lines_.size() < kMaxTraceLines) tell(parent, depth);
    }
  }

  const std::vector<std::string>& lines() const { return lines_; }
  const Assignment& story() const { return story_; }

 private:
  void tell(int index, size_t depth) {
    told_[index] = true;
    const Node& node = diagram_.nodes[index];
    const std::string start = std::string(2 * depth, ' ') + diagram_.describe(index, story_[index]) + ": ";
    if (evidence_[index] != kUnset) return lines_.push_back(start + (node.is_decision() ? "decided" : "observed"));
    const double prior = node.table.at(story_);
    const double informed = posterior(diagram_, index, before_)[story_[index]];
    if (node.parents.empty() || node.hypothesis) {
      const std::string moved =
          std::abs(informed - prior) < 1e-9 ? "" : fmt::format(", and {} after the observations", rounded(informed, 3));
      return lines_.push_back(start + (node.values.size() == 1 ? "a constant" : "prior " + rounded(prior, 3) + moved));
    }
    const RowGroup group = likeliest_groups(diagram_, index, story_)[0];
    const std::string line =
        group.rule == kUnset ? "" : fmt::format(", by line {}", node.origin->rules[group.rule].place.line);
    lines_.push_back(fmt::format("{}probability {} before the event{}", start, rounded(informed, 3), line));
    follow(index, group, depth + 1);
  }

  const Diagram& diagram_;
  const Assignment& evidence_;
  const Assignment& before_;
  Assignment story_;
  std::vector<bool> told_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<Cause> why_event(const Diagram& diagram, int node, const Assignment& evidence) {
  const Node& event = diagram.nodes[node];
  Assignment before = evidence;
  before[node] = kUnset;
  std::vector<Cause> causes;
  for (const RowGroup& group : likeliest_groups(diagram, node, evidence)) {
    Tracer tracer(diagram, evidence, before);
    tracer.follow(node, group, 0);
    if (group.rule != kUnset) {
      const Origin::Rule& rule = event.origin->rules[group.rule];
      causes.push_back({group.mass, rule.text, rule.place.text(), tracer.lines()});
      continue;
    }
    Assignment parents = diagram.nothing_known();
    for (const int parent : event.parents) parents[parent] = tracer.story()[parent];
    causes.push_back({group.mass, event.parents.empty() ? "its prior" : diagram.describe(parents), event.place.text(),
                      tracer.lines()});
  }
  return causes;
}

}  // namespace sortal::decide
