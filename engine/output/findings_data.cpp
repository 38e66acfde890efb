#include "engine/output/findings_data.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/model/names.h"
#include "engine/output/csv_line.h"
#include "engine/output/summary_json.h"

namespace sortal {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json estimates_json(const Model& model, const std::vector<ClassEstimate>& estimates) {
  Json list = Json::array();
  for (const ClassEstimate& one : estimates) {
    list.push_back({{"class", class_json(model, one.label)},
                    {"figure", one.figure},
                    {"column", or_null(one.column)},
                    {"value", or_null(one.value)},
                    {"estimate", one.estimate},
                    {"standard_error", one.standard_error}});
  }
  return list;
}

Json coefficients_json(const Model& model, const std::vector<Coefficient>& coefficients) {
  Json list = Json::array();
  for (const Coefficient& one : coefficients) {
    list.push_back({{"class", class_json(model, one.label)},
                    {"column", or_null(one.column)},
                    {"value", or_null(one.value)},
                    {"coefficient", one.coefficient},
                    {"standard_error", one.standard_error},
                    {"p_value", one.p_value},
                    {"odds_ratio", std::exp(one.coefficient)},
                    {"odds_ratio_low", std::exp(one.coefficient - kErrorsIn95 * one.standard_error)},
                    {"odds_ratio_high", std::exp(one.coefficient + kErrorsIn95 * one.standard_error)}});
  }
  return list;
}

Json outcomes_json(const Model& model, const std::vector<ClassEstimate>& outcomes) {
  Json list = Json::array();
  for (const ClassEstimate& one : outcomes) {
    Json& item = list.emplace_back(Json{{"column", or_null(one.column)}, {"class", class_json(model, one.label)}});
    if (one.value) item["value"] = *one.value;
    item[one.figure] = one.estimate;
    item["standard_error"] = one.standard_error;
  }
  return list;
}

Json tests_json(const Findings& findings) {
  Json list = Json::array();
  for (const auto& [role, tests] :
       {std::pair("covariate", &findings.covariate_tests), std::pair("outcome", &findings.outcome_tests)}) {
    for (const ColumnTest& test : *tests) {
      list.push_back({{"column", test.column},
                      {"role", role},
                      {"statistic", test.statistic},
                      {"degrees_of_freedom", test.degrees_of_freedom},
                      {"p_value", test.p_value}});
    }
  }
  return list;
}

Json classification_json(const Model& model, const Findings& findings) {
  Json list = Json::array();
  for (size_t label = 0; label < findings.classification.size(); ++label) {
    for (size_t k = 0; k < findings.classification.size(); ++k) {
      list.push_back({{"label", class_json(model, label)},
                      {"class", class_json(model, k)},
                      {"average_probability", findings.average_probabilities[label][k]},
                      {"share_of_class", findings.classification[k][label]}});
    }
  }
  return list;
}

}  // namespace

Json likelihood_json(const LikelihoodFigures& figures) {
  return {{"log_likelihood", figures.log_likelihood},
          {"parameters", figures.parameters},
          {"aic", figures.aic},
          {"bic", figures.bic},
          {"entropy", or_null(figures.entropy)},
          {"smallest_share", figures.smallest_share},
          {"starts", figures.starts},
          {"starts_at_best", figures.starts_at_best},
          {"converged", figures.converged}};
}

Json further_likelihood_json(const LikelihoodFigures& figures) {
  return {{"adjusted_bic", figures.adjusted_bic},
          {"g_squared", or_null(figures.g_squared)},
          {"chi_squared", or_null(figures.chi_squared)},
          {"degrees_of_freedom", or_null(figures.degrees_of_freedom)},
          {"observations", figures.observations}};
}

Json findings_json(const Model& model, const Findings& findings) {
  Json json = Json::object();
  if (findings.likelihood) {
    json.update(likelihood_json(*findings.likelihood));
    json.update(further_likelihood_json(*findings.likelihood));
    json["variances"] = name_of(model.shaping.likelihood.value());
    json["estimates"] = estimates_json(model, findings.estimates);
  }
  if (model.regression) json["covariates"] = coefficients_json(model, findings.coefficients);
  const bool has_outcomes = std::ranges::any_of(model.columns, &ColumnInfo::outcome);
  if (has_outcomes) json["outcomes"] = outcomes_json(model, findings.outcomes);
  if (has_outcomes || model.regression) json["tests"] = tests_json(findings);
  if (!findings.classification.empty()) json["classification"] = classification_json(model, findings);
  return json;
}

std::vector<std::pair<std::string, std::string>> findings_csv(const Model& model, const Findings& findings) {
  const Json json = findings_json(model, findings);
  std::vector<std::pair<std::string, std::string>> files;
  for (const std::string name : kFindingsFiles) {
    const auto list = json.find(name.substr(0, name.find('.')));
    if (list == json.end() || list->empty()) continue;
    const bool outcomes = list.key() == "outcomes";
    files.emplace_back(name, records_csv(*list, outcomes ? std::vector<std::string>{"column", "class", "value", "mean",
                                                                                    "share", "standard_error"}
                                                         : std::vector<std::string>()));
  }
  return files;
}

std::string records_csv(const Json& records, std::vector<std::string> keys) {
  if (keys.empty()) {
    for (const auto& field : records.at(0).items()) keys.push_back(field.key());
  }
  CsvLines lines;
  for (const std::string& key : keys) lines.raw(key);
  lines.end_line();
  for (const Json& record : records) {
    for (const std::string& key : keys) {
      const Json cell = record.value(key, Json());
      const std::string text = cell.is_string() ? cell.get<std::string>() : cell.dump();
      cell.is_string() ? lines.text(text) : lines.raw(text == "null" ? "" : text);
    }
    lines.end_line();
  }
  return std::string(lines.view());
}

}  // namespace sortal
