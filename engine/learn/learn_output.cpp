#include "engine/learn/learn_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/html/page.h"
#include "engine/output/text_table.h"
#include "engine/output/wording.h"

namespace sortal {
namespace {

// The share of the largest class, which is the accuracy of always naming it.
double baseline_accuracy(const LeaveOneOut& check) {
  return *std::max_element(check.confusion.first_mass.begin(), check.confusion.first_mass.end()) / check.mass;
}

std::string accuracy_sentences(const LearnResult& result) {
  const LeaveOneOut& check = result.check;
  const Model& model = result.fit.model;
  std::string text =
      fmt::format("Leave-one-out accuracy: {}, or {} of {}. The largest class has {}.\n", percent(check.accuracy(), 1),
                  grouped(check.correct), counted(check.mass, "labelled row"), percent(baseline_accuracy(check), 1));
  if (model.message.objective == Objective::kPartition) return text;
  double in_new = 0;
  for (size_t k = result.given_classes; k < model.classes(); ++k) in_new += result.fit.labelled.mass(k);
  text +=
      fmt::format("Assigned to these classes: {} without a label.", counted(model.mass() - check.mass - in_new, "row"));
  if (model.classes() > result.given_classes) {
    text += fmt::format(" In {}: {}.", counted(model.classes() - result.given_classes, "new class", "new classes"),
                        counted(in_new, "row"));
  }
  return text + "\n";
}

// A header, and then a line for each of the largest classes.
std::vector<TextRow> accuracy_lines(const LearnResult& result, size_t most) {
  const ClassOverlap& confusion = result.check.confusion;
  const Model& model = result.fit.model;
  std::vector<double> correct(result.given_classes);
  std::vector<ClassOverlap::Pair> mistakes(result.given_classes);
  for (const ClassOverlap::Pair& pair : confusion.pairs) {
    if (pair.first == pair.second) {
      correct[pair.first] = pair.mass;
    } else if (pair.mass > mistakes[pair.first].mass) {
      mistakes[pair.first] = pair;
    }
  }
  std::vector<TextRow> lines = {{"Class", "Most often taken for", "Labelled", "Correct"}};
  for (const Label k : model.shaping.statistics.by_mass()) {
    if (k >= result.given_classes || lines.size() > most) continue;
    const ClassOverlap::Pair& mistake = mistakes[k];
    lines.push_back({printable(model.class_name(k)),
                     mistake.mass > 0
                         ? fmt::format("{} ({})", printable(model.class_name(mistake.second)), grouped(mistake.mass))
                         : "",
                     grouped(confusion.first_mass[k]), percent(correct[k] / confusion.first_mass[k], 1)});
  }
  return lines;
}

}  // namespace

std::string learning_text(const LearnResult& result) {
  return accuracy_sentences(result) + text_table("<<>>", accuracy_lines(result, 24));
}

nlohmann::ordered_json learning_json(const LearnResult& result) {
  const LeaveOneOut& check = result.check;
  const std::vector<std::string>& names = result.fit.model.class_names;
  nlohmann::ordered_json confusion = nlohmann::ordered_json::array();
  for (const auto& [given, chosen, mass] : check.confusion.pairs) {
    confusion.push_back({{"class", names[given]}, {"predicted", names[chosen]}, {"rows", mass}});
  }
  return {{"labelled_rows", check.mass},
          {"new_classes", std::vector(names.begin() + static_cast<ptrdiff_t>(result.given_classes), names.end())},
          {"leave_one_out",
           {{"accuracy", check.accuracy()},
            {"baseline", baseline_accuracy(check)},
            {"log_loss", check.nats / check.mass},
            {"confusion", std::move(confusion)}}}};
}

ReportSection learning_section(const LearnResult& result) {
  const std::vector<TextRow> lines = accuracy_lines(result, 250);
  const std::string table = html_table(lines[0], {lines.begin() + 1, lines.end()}, 2);
  return {"Accuracy", html_element("p", accuracy_sentences(result)) + "<div class=\"long\">" + table + "</div>\n"};
}

}  // namespace sortal
