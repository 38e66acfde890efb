#include "engine/analysis/analysis_data.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/analysis/grouping.h"
#include "engine/output/csv_line.h"
#include "engine/output/findings_data.h"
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
  const bool tested = !rows.empty() && rows.back().ratio_p_value.has_value();
  Json list = Json::array();
  for (const CriteriaRow& row : rows) {
    Json& item = list.emplace_back(Json{{"k", row.classes}});
    item.update(likelihood_json(row));
    item["mixture_bits"] = row.mixture_bits;
    item["partition_bits"] = row.partition_bits;
    item.update(further_likelihood_json(row));
    if (!tested) continue;
    item["likelihood_ratio"] = row.likelihood_ratio ? Json(*row.likelihood_ratio) : Json();
    item["ratio_p_value"] = row.ratio_p_value ? Json(*row.ratio_p_value) : Json();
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

std::string criteria_csv(const std::vector<CriteriaRow>& rows) { return records_csv(criteria_json(rows)); }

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
