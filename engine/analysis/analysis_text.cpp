#include "engine/analysis/analysis_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/analysis/class_list_text.h"
#include "engine/analysis/grouping.h"
#include "engine/output/classes_text.h"
#include "engine/output/findings_tables.h"
#include "engine/output/summary_text.h"
#include "engine/output/text_table.h"
#include "engine/output/wording.h"

namespace sortal {
namespace {

using TextLines = std::vector<std::vector<std::string>>;

std::string interval_text(const BootstrapInterval& interval, bool share) {
  const auto text = [&](double figure) {
    return share ? fmt::format("{:.1f}%", 100 * figure) : fmt::format("{:.5g}", figure);
  };
  if (std::isnan(interval.estimate) || std::isnan(interval.low)) return "-";
  return fmt::format("{} ({} to {})", text(interval.estimate), text(interval.low), text(interval.high));
}

std::string profiles_text(const Model& model, const BootstrapResult& result) {
  constexpr size_t kMostClassesAcross = 5;
  constexpr size_t kMostTraitsDown = 80;
  if (model.classes() > kMostClassesAcross || result.traits.size() > kMostTraitsDown) {
    return "The profiles are too large to show here. -o FILE writes their intervals.\n";
  }
  TextLines lines = {{"Profile"}};
  for (size_t k = 0; k < model.classes(); ++k) lines[0].push_back("Class " + printable(model.class_name(k)));
  for (size_t i = 0; i < result.traits.size(); ++i) {
    const auto& [column, value] = result.traits[i];
    lines.push_back({printable(column->name) + (value ? "=" + printable(column->values[*value]) : " mean")});
    for (const BootstrapClass& found : result.classes) {
      lines.back().push_back(interval_text(found.profile[i], value.has_value()));
    }
  }
  return text_table("<" + std::string(model.classes(), '>'), lines);
}

}  // namespace

std::string tree_text(const Model& model, const MergeTree& tree) {
  if (tree.merges.empty()) return "The model has one class, so there is nothing to merge.\n";
  const auto members = [&](size_t node) {
    std::vector<Label> leaves = tree.leaves(node);
    std::sort(leaves.begin(), leaves.end());
    return class_list_text(model, leaves, 30);
  };
  TextLines lines = {{"Classes left", "Cost in bits", "Share", "Joins", "With"}};
  for (const MergeTree::Merge& merge : tree.merges) {
    lines.push_back({std::to_string(tree.classes - lines.size()), grouped(to_bits(merge.nats), 1),
                     percent(merge.mass / model.mass(), 1), members(merge.first), members(merge.second)});
  }
  return text_table(">>><<", lines);
}

std::string groups_text(const Model& model, std::span<const Label> groups) {
  const Model joined = group_classes(model, groups);
  const std::vector<std::vector<Label>> members = group_members(groups);
  TextLines lines = {{"Group", "Share", "Classes", "What marks it out (and the same figure for all rows)"}};
  for (size_t group = 0; group < members.size(); ++group) {
    std::string marks;
    for (const Mark& mark : class_marks(joined, group, 2)) marks += (marks.empty() ? "" : ", ") + mark_text(mark);
    lines.push_back({std::to_string(group + 1), percent(joined.shaping.statistics.mass(group) / model.mass(), 1),
                     class_list_text(model, members[group], 40), marks});
  }
  return text_table(">><<", lines);
}

std::string hierarchy_text(const Model& model, const std::vector<HierarchyLevel>& levels) {
  std::string text = fmt::format("Level 1: the model's {}.\n", counted(model.classes(), "class", "classes"));
  for (size_t i = 0; i < levels.size(); ++i) {
    text += fmt::format("\nLevel {}: {} groups. The odds against one are {}.\n{}", i + 2, levels[i].classes,
                        odds_text(std::max(levels[i].nats_saved, 0.0)), groups_text(model, levels[i].groups));
  }
  return text + fmt::format("\nNo grouping of level {} shortens the message that describes it.\n", levels.size() + 1);
}

std::string criteria_text(const std::vector<CriteriaRow>& rows) {
  const auto starred = [&](const CriteriaRow& row, double CriteriaRow::*figure, const std::string& text) {
    const auto lower = [&](const CriteriaRow& other) { return other.*figure < row.*figure; };
    return text + (std::any_of(rows.begin(), rows.end(), lower) ? " " : "*");
  };
  TextLines lines = {{"K", "Log-likelihood", "Parameters", "AIC ", "BIC ", "Entropy", "Smallest", "At best",
                      "Mixture bits ", "Partition bits "}};
  lines[0].emplace_back("Adjusted BIC ");
  const bool has_patterns = rows[0].g_squared.has_value();
  const bool tested = rows.back().ratio_p_value.has_value();
  if (has_patterns) lines[0].insert(lines[0].end(), {"G squared", "df"});
  if (tested) lines[0].insert(lines[0].end(), {"Ratio", "p"});
  std::string unfinished;
  for (const CriteriaRow& row : rows) {
    lines.push_back({std::to_string(row.classes), grouped(row.log_likelihood, 2), grouped(row.parameters),
                     starred(row, &CriteriaRow::aic, grouped(row.aic, 2)),
                     starred(row, &CriteriaRow::bic, grouped(row.bic, 2)),
                     row.entropy ? fmt::format("{:.3f}", *row.entropy) : "-", percent(row.smallest_share, 1),
                     fmt::format("{}/{}", row.starts_at_best, row.starts),
                     starred(row, &CriteriaRow::mixture_bits, grouped(row.mixture_bits, 1)),
                     starred(row, &CriteriaRow::partition_bits, grouped(row.partition_bits, 1)),
                     starred(row, &CriteriaRow::adjusted_bic, grouped(row.adjusted_bic, 2))});
    std::vector<std::string>& line = lines.back();
    if (has_patterns) {
      line.push_back(grouped(row.g_squared.value_or(0), 2));
      line.push_back(fmt::format("{:.12g}", row.degrees_of_freedom.value_or(0)));
    }
    if (tested) {
      line.push_back(row.likelihood_ratio ? grouped(*row.likelihood_ratio, 2) : "-");
      line.push_back(p_value_text(row.ratio_p_value.value_or(NAN)));
    }
    if (!row.converged) unfinished += fmt::format("{}{}", unfinished.empty() ? "" : ", ", row.classes);
  }
  std::string text = text_table(std::string(lines[0].size(), '>'), lines) +
                     "\n* marks the lowest. \"At best\" counts the starts of EM that reached the best likelihood.\n";
  if (tested) text += "\"Ratio\" and p are the bootstrap likelihood-ratio test against one class fewer.\n";
  if (!unfinished.empty()) text += fmt::format("EM was still gaining when it stopped, for K = {}.\n", unfinished);
  return text;
}

std::string bootstrap_text(const Model& model, const BootstrapResult& result) {
  TextLines lines = {{"Class", "Share", "Stability", "Dissolved"}};
  for (size_t k = 0; k < model.classes(); ++k) {
    const BootstrapClass& found = result.classes[k];
    const bool has_rows = !std::isnan(found.stability);
    lines.push_back({printable(model.class_name(k)), interval_text(found.share, true),
                     has_rows ? fmt::format("{:.2f}", found.stability) : "-",
                     has_rows ? percent(found.dissolved) : "-"});
  }
  return fmt::format(
      "{:g}% intervals from {} resamples\n\n{}\nStability is the mean Jaccard index of a class and its best match in a "
      "resample. At 0.5 or less, it has dissolved.\n\n{}",
      100 * result.options.level, grouped(result.options.resamples), text_table(">>>>", lines),
      profiles_text(model, result));
}

}  // namespace sortal
