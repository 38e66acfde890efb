#include "engine/analysis/analysis_data.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/analysis/grouping.h"
#include "engine/output/csv_line.h"
#include "engine/output/summary_json.h"

namespace sortal {
namespace {

using Json = nlohmann::ordered_json;

Json interval_json(const BootstrapInterval& interval) {
  return {{"estimate", interval.estimate},
          {"standard_error", interval.standard_error},
          {"low", interval.low},
          {"high", interval.high}};
}

}  // namespace

Json tree_json(const Model& model, const MergeTree& tree) {
  Json json = {{"classes", Json::array()}, {"merges", Json::array()}};
  for (size_t k = 0; k < tree.classes; ++k) json["classes"].push_back(class_json(model, k));
  for (const MergeTree::Merge& merge : tree.merges) {
    json["merges"].push_back({{"k", tree.classes - 1 - json["merges"].size()},
                              {"first", merge.first},
                              {"second", merge.second},
                              {"bits", to_bits(merge.nats)},
                              {"mass", merge.mass}});
  }
  return json;
}

Json groups_json(const Model& model, std::span<const Label> groups) {
  Json list = Json::array();
  for (const std::vector<Label>& members : group_members(groups)) {
    Json& names = list.emplace_back();
    for (const Label k : members) names.push_back(class_json(model, k));
  }
  return list;
}

Json hierarchy_json(const Model& model, const std::vector<HierarchyLevel>& levels) {
  Json list = Json::array();
  for (const HierarchyLevel& level : levels) {
    list.push_back({{"level", list.size() + 2},
                    {"k", level.classes},
                    {"bits_saved", to_bits(level.nats_saved)},
                    {"groups", groups_json(model, level.groups)}});
  }
  return list;
}

Json criteria_json(const std::vector<CriteriaRow>& rows) {
  Json list = Json::array();
  for (const CriteriaRow& row : rows) {
    list.push_back({{"k", row.classes},
                    {"log_likelihood", row.log_likelihood},
                    {"parameters", row.parameters},
                    {"aic", row.aic},
                    {"bic", row.bic},
                    {"entropy", row.entropy ? Json(*row.entropy) : Json()},
                    {"smallest_share", row.smallest_share},
                    {"starts", row.starts},
                    {"starts_at_best", row.starts_at_best},
                    {"converged", row.converged},
                    {"mixture_bits", row.mixture_bits},
                    {"partition_bits", row.partition_bits}});
  }
  return list;
}

Json bootstrap_json(const Model& model, const BootstrapResult& result) {
  Json classes = Json::array();
  for (const BootstrapClass& found : result.classes) {
    Json profile = Json::array();
    for (const auto& [column, value] : result.traits) {
      Json item = {{"column", column->name}, {"value", value ? Json(column->values[*value]) : Json()}};
      item.update(interval_json(found.profile[profile.size()]));
      profile.push_back(std::move(item));
    }
    classes.push_back({{"class", class_json(model, classes.size())},
                       {"share", interval_json(found.share)},
                       {"stability", found.stability},
                       {"dissolved", found.dissolved},
                       {"profile", std::move(profile)}});
  }
  return {{"resamples", result.options.resamples}, {"level", result.options.level}, {"classes", std::move(classes)}};
}

std::string criteria_csv(const std::vector<CriteriaRow>& rows) {
  const Json list = criteria_json(rows);
  CsvLines lines;
  for (const auto& field : list.at(0).items()) lines.raw(field.key());
  lines.end_line();
  for (const Json& row : list) {
    for (const Json& cell : row) lines.raw(cell.is_null() ? "" : cell.dump());
    lines.end_line();
  }
  return std::string(lines.view());
}

std::string bootstrap_csv(const Model& model, const BootstrapResult& result) {
  CsvLines lines;
  for (const auto& [k, figure, column, value, interval] : bootstrap_lines(result)) {
    lines.text(model.class_name(k));
    lines.raw(figure);
    lines.text(column.value_or(""));
    lines.text(value.value_or(""));
    for (const double number : {interval.estimate, interval.standard_error, interval.low, interval.high}) {
      std::isnan(number) ? lines.raw("") : lines.exact(number);
    }
    lines.end_line();
  }
  return "class,figure,column,value,estimate,standard_error,low,high\n" + std::string(lines.view());
}

}  // namespace sortal
