// The merge tree as a dendrogram. With many classes, each line is a branch that holds several.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/analysis/class_list_text.h"
#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostBranchesDrawn = 40;
constexpr double kBranchSpacing = 20;
constexpr double kLeafEdge = 320;
constexpr double kTreeWidth = 1100;

struct Joint {
  double x = 0;
  double y = 0;
};

std::string branch_text(const ReportSubject& subject, size_t node) {
  std::vector<Label> classes = subject.tree.leaves(node);
  std::sort(classes.begin(), classes.end());
  double mass = 0;
  for (Label& k : classes) {
    k = subject.by_mass[k];
    mass += subject.model.shaping.statistics.mass(k);
  }
  return fmt::format("{} ({})", class_list_text(subject.model, classes, 20), percent(mass / subject.model.mass(), 1));
}

std::string merge_cost_text(double nats) {
  const double bits = to_bits(nats);
  return bits < 1e4   ? grouped(bits)
         : bits < 1e6 ? fmt::format("{:.0f}k", bits / 1e3)
                      : fmt::format("{:.1f}M", bits / 1e6);
}

// For each node. A merge lies as far out as the root of its cost, but leaves its two parts room for their figures.
std::vector<Joint> place_joints(const MergeTree& tree, const std::vector<size_t>& branches) {
  constexpr double kLeastStep = 0.12;
  std::vector<Joint> joints(tree.root() + 1);
  double y = 0;
  for (const size_t node : branches) joints[node].y = y += kBranchSpacing;
  double highest = 1;
  for (const MergeTree::Merge& merge : tree.merges) highest = std::max(highest, merge.nats);
  for (size_t i = tree.classes - branches.size(); i < tree.merges.size(); ++i) {
    const Joint a = joints[tree.merges[i].first];
    const Joint b = joints[tree.merges[i].second];
    const double x = std::sqrt(std::max(tree.merges[i].nats, 0.0) / highest);
    joints[tree.classes + i] = {std::max({x, a.x + kLeastStep, b.x + kLeastStep}), (a.y + b.y) / 2};
  }
  const double scale = (kTreeWidth - kLeafEdge - 60) / joints.back().x;
  for (Joint& joint : joints) joint.x = kLeafEdge + joint.x * scale;
  return joints;
}

}  // namespace

std::string tree_html(const ReportSubject& subject) {
  const MergeTree& tree = subject.tree;
  if (tree.merges.empty()) return "";
  const std::vector<size_t> branches = tree.branches(std::min(tree.classes, kMostBranchesDrawn));
  const std::vector<Joint> joints = place_joints(tree, branches);
  std::string texts;
  for (const size_t node : branches) {
    texts += fmt::format("<text class=\"leaf\" x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>\n", kLeafEdge - 6,
                         joints[node].y + 4, escape_html(branch_text(subject, node)));
  }
  std::string path;
  for (size_t i = tree.classes - branches.size(); i < tree.merges.size(); ++i) {
    const Joint a = joints[tree.merges[i].first];
    const Joint b = joints[tree.merges[i].second];
    const Joint joint = joints[tree.classes + i];
    path += fmt::format("M{:.0f} {:.0f}H{:.0f}V{:.0f}H{:.0f}", a.x, a.y, joint.x, b.y, b.x);
    texts += fmt::format("<text class=\"cost\" x=\"{:.0f}\" y=\"{:.0f}\">{}</text>\n", joint.x + 3, joint.y - 3,
                         merge_cost_text(tree.merges[i].nats));
  }
  std::string note =
      "Classes are joined two at a time, the cheapest pair first. The figure at each joint is how many bits longer "
      "the columns get.";
  if (branches.size() < tree.classes) note += fmt::format(" The tree is cut at {} branches.", branches.size());
  return fmt::format(
      "{0}<svg class=\"tree\" width=\"{1}\" viewBox=\"0 0 {1} {2}\" role=\"img\" aria-label=\"The merge tree\">\n"
      "<path d=\"{3}\"/>\n{4}</svg>\n",
      html_note(note + " The command sortal tree lists every merge, and cuts the tree at any number of classes."),
      kTreeWidth, joints[branches.back()].y + kBranchSpacing, path, texts);
}

}  // namespace sortal
