// The dependencies that the model has, and the pairs of columns that it still takes to be independent.
#include <fmt/core.h>

#include <algorithm>

#include "engine/html/page.h"
#include "engine/output/dependencies_text.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostLinksListed = 100;

std::string links_html(const Model& model) {
  std::vector<ModelledLink> links = modelled_links(model);
  if (links.empty()) return "";
  const std::string heading = links.size() <= kMostLinksListed
                                  ? "Every link"
                                  : fmt::format("The first {} links; summary.json has all", kMostLinksListed);
  links.resize(std::min(links.size(), kMostLinksListed));
  std::vector<TextRow> lines;
  lines.reserve(links.size());
  for (const ModelledLink& link : links)
    lines.push_back({printable(link.first->name, 60), printable(link.second->name, 60), grouped(link.classes.size())});
  return "<details>" + html_element("summary", heading) + html_table({"Column", "With", "In classes"}, lines, 2) +
         "</details>\n";
}

}  // namespace

std::string dependency_list_html(const ReportSubject& subject) {
  std::string html;
  for (const std::string& sentence : dependency_sentences(subject.model)) html += html_element("p", sentence);
  html += links_html(subject.model);
  const std::vector<DependentPair>& pairs = subject.result.dependent_pairs;
  if (pairs.empty()) return html;
  std::vector<TextRow> lines;
  lines.reserve(pairs.size());
  for (const DependentPair& pair : pairs) {
    lines.push_back({printable(shaping_column(subject.model, pair.first).name, 60),
                     printable(shaping_column(subject.model, pair.second).name, 60),
                     fmt::format("{:.2f}", pair.strength), grouped(pair.z, 1), pair.beyond_chance() ? "yes" : "no"});
  }
  const auto linkable = [&](const DependentPair& pair) {
    const std::vector<Column>& columns = subject.model.shaping.schema().columns();
    return pair.beyond_chance() && !columns[pair.first].scale && !columns[pair.second].scale;
  };
  const char* advice =
      !pairs[0].beyond_chance() ? "None is beyond chance."
      : subject.result.options.dependencies == DependencyKind::kNone &&
              std::any_of(pairs.begin(), pairs.end(), linkable)
          ? "Extra classes may stand in for such pairs; --dependencies tree can link categorical columns instead."
          : "Extra classes may stand in for such pairs.";
  return html +
         html_note(fmt::format("The pairs that are still most dependent within classes, in a sample of the rows. "
                               "Strength is Cramér's V, from 0 to 1. The surest come first: z counts the standard "
                               "deviations above chance. {}",
                               advice)) +
         html_table({"Column", "With", "Strength", "z", "Beyond chance"}, lines, 2);
}

}  // namespace sortal
