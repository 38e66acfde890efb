#include "engine/output/findings_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/model/names.h"
#include "engine/output/findings_data.h"
#include "engine/output/text_table.h"
#include "engine/output/wording.h"

namespace sortal {
namespace {

// To three decimals, or to as many more as show two digits of the error.
std::string with_error(double estimate, double error, bool share = false) {
  if (!std::isfinite(estimate)) return "-";
  const bool small = !share && error > 0 && error < 0.01;
  const int decimals = small ? std::min(1 - static_cast<int>(std::floor(std::log10(error))), 12) : 3;
  const auto text = [&](double number) {
    return !std::isfinite(number)    ? "-"
           : std::abs(number) >= 1e9 ? fmt::format("{:.4g}", number)
                                     : fmt::format("{:.{}f}", number, decimals);
  };
  return fmt::format("{} ({})", text(estimate), text(error));
}

std::vector<std::string> class_header(const Model& model, std::vector<std::string> names) {
  for (size_t k = 0; k < model.classes(); ++k) names.push_back("Class " + printable(model.class_name(k)));
  return names;
}

FindingsTable likelihood_table(const Model& model, const LikelihoodFigures& figures) {
  FindingsTable table{"Maximum likelihood", fmt::format("N is {}.", grouped(figures.observations)), {{}, {}}, 0};
  const auto add = [&](const char* name, std::string figure) {
    table.lines[0].emplace_back(name);
    table.lines[1].push_back(std::move(figure));
  };
  add("Log-likelihood", grouped(figures.log_likelihood, 2));
  add("Parameters", grouped(figures.parameters));
  add("AIC", grouped(figures.aic, 2));
  add("BIC", grouped(figures.bic, 2));
  add("Adjusted BIC", grouped(figures.adjusted_bic, 2));
  if (figures.entropy) add("Entropy", fmt::format("{:.3f}", *figures.entropy));
  if (figures.g_squared) add("G squared", grouped(*figures.g_squared, 2));
  if (figures.degrees_of_freedom) add("df", fmt::format("{:.12g}", *figures.degrees_of_freedom));
  if (!model.shaping.schema().real().empty())
    table.caption += fmt::format(" Variances are {}.", name_of(model.shaping.likelihood.value()));
  if (figures.starts > 1)
    table.caption += fmt::format(" {} of {} starts reached the best.", figures.starts_at_best, figures.starts);
  if (!figures.converged) table.caption += " EM was still gaining when it stopped.";
  return table;
}

// The estimates come with the classes varying fastest.
FindingsTable estimates_table(const Model& model, const std::vector<ClassEstimate>& estimates, std::string title,
                              std::string caption) {
  FindingsTable table{std::move(title), std::move(caption), {class_header(model, {""})}};
  for (const ClassEstimate& one : estimates) {
    if (one.label == 0) {
      table.lines.push_back({!one.column ? "Share of the rows"
                             : one.value ? printable(*one.column) + "=" + printable(*one.value)
                                         : printable(*one.column) + " " + one.figure});
    }
    table.lines.back().push_back(with_error(one.estimate, one.standard_error, one.value || !one.column));
  }
  return table;
}

FindingsTable classification_table(const Model& model, const Findings& findings) {
  FindingsTable table{"Classification",
                      "The average probability of each class, among the rows with each label.",
                      {class_header(model, {"Label"})}};
  table.lines[0].emplace_back("Of its class, so labelled");
  const auto text = [](double share) { return std::isnan(share) ? "-" : fmt::format("{:.3f}", share); };
  for (size_t label = 0; label < findings.classification.size(); ++label) {
    std::vector<std::string>& line = table.lines.emplace_back(1, printable(model.class_name(label)));
    for (const double share : findings.average_probabilities[label]) line.push_back(text(share));
    line.push_back(text(findings.classification[label][label]));
  }
  return table;
}

FindingsTable coefficients_table(const Model& model, const std::vector<Coefficient>& coefficients) {
  FindingsTable table{"Covariates",
                      fmt::format("The log of the odds of each class against class {}. A category is compared with "
                                  "its column's first.",
                                  printable(model.class_name(0))),
                      {{"Class", "Term", "Coefficient (error)", "Odds ratio", "95% interval", "p"}},
                      2};
  for (const Coefficient& one : coefficients) {
    const auto odds = [&](double errors) {
      return fmt::format("{:.4g}", std::exp(one.coefficient + errors * one.standard_error));
    };
    const bool has_interval = one.column && std::isfinite(one.standard_error);
    table.lines.push_back(
        {printable(model.class_name(one.label)), term_name(one), with_error(one.coefficient, one.standard_error),
         one.column ? fmt::format("{:.4g}", std::exp(one.coefficient)) : "",
         has_interval ? odds(-kErrorsIn95) + " to " + odds(kErrorsIn95) : "", p_value_text(one.p_value)});
  }
  return table;
}

FindingsTable tests_table(const Findings& findings) {
  FindingsTable table{"Tests",
                      "Wald's test that a covariate has no effect, or that an outcome is equal in all classes.",
                      {{"Column", "Role", "Chi-square", "df", "p"}},
                      2};
  for (const auto& [role, tests] :
       {std::pair("covariate", &findings.covariate_tests), std::pair("outcome", &findings.outcome_tests)}) {
    for (const ColumnTest& test : *tests) {
      table.lines.push_back({printable(test.column), role,
                             std::isnan(test.statistic) ? "-" : grouped(test.statistic, 2),
                             grouped(test.degrees_of_freedom), p_value_text(test.p_value)});
    }
  }
  return table;
}

}  // namespace

std::string term_name(const Coefficient& coefficient) {
  if (!coefficient.column) return "intercept";
  return printable(*coefficient.column) + (coefficient.value ? "=" + printable(*coefficient.value) : "");
}

std::string p_value_text(double p_value) {
  return std::isnan(p_value) ? "-" : p_value < 0.001 ? "<0.001" : fmt::format("{:.3f}", p_value);
}

std::vector<FindingsTable> findings_tables(const Model& model, const Findings& findings, size_t most_classes,
                                           size_t most_lines) {
  std::vector<FindingsTable> tables;
  const auto add = [&](FindingsTable table, const char* file, bool classes_across) {
    if (table.lines.size() < 2) return;
    if (table.lines.size() > most_lines || (classes_across && model.classes() > most_classes)) {
      table.lines.clear();
      table.caption = fmt::format("The table is too large to show here; {} has it.", file);
    }
    tables.push_back(std::move(table));
  };
  if (findings.likelihood) tables.push_back(likelihood_table(model, *findings.likelihood));
  add(estimates_table(model, findings.estimates, "Estimates", "Standard errors are in brackets."), "estimates.csv",
      true);
  if (model.classes() > 1) add(classification_table(model, findings), "classification.csv", true);
  add(coefficients_table(model, findings.coefficients), "covariates.csv", false);
  add(estimates_table(model, findings.outcomes, "Outcomes",
                      "Corrected for errors of classification (BCH). Standard errors are in brackets."),
      "outcomes.csv", true);
  add(tests_table(findings), "tests.csv", false);
  return tables;
}

std::string findings_text(const Model& model, const Findings& findings) {
  constexpr size_t kMostClassesInText = 8;
  constexpr size_t kMostLinesInText = 100;
  std::string text;
  for (const FindingsTable& table : findings_tables(model, findings, kMostClassesInText, kMostLinesInText)) {
    text += fmt::format("{}. {}\n", table.title, table.caption);
    if (!table.lines.empty()) {
      std::string alignments(table.lines[0].size(), '>');
      text += text_table(alignments.replace(0, table.name_columns, table.name_columns, '<'), table.lines);
    }
    text += "\n";
  }
  return text;
}

}  // namespace sortal
