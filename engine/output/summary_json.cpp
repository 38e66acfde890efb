#include "engine/output/summary_json.h"

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "engine/model/marks.h"
#include "engine/model/names.h"
#include "engine/model/odd_classes.h"
#include "engine/output/dependencies_text.h"
#include "engine/output/findings_data.h"
#include "engine/system/version.h"
#include "kernels/base/parallel.h"

namespace sortal {
namespace {

using Json = nlohmann::ordered_json;

Json marks_json(const Model& model, size_t k, ColumnUse use) {
  constexpr size_t kMarksListed = 5;
  Json list = Json::array();
  for (const Mark& mark : class_marks(model, k, kMarksListed, use)) {
    Json& item = list.emplace_back();
    item["column"] = mark.column->name;
    if (mark.value) item["value"] = *mark.value;
    item[mark.value ? "share" : "mean"] = mark.in_class;
    item["overall"] = mark.overall;
    if (!mark.unlike) continue;
    item["unlike"] = {{"class", class_json(model, mark.unlike->k)},
                      {mark.value ? "share" : "mean", mark.unlike->figure}};
  }
  return list;
}

Json classes_json(const FitResult& result) {
  const Model& model = result.model;
  Json::array_t list(model.classes());
  parallel_for(list.size(), result.options.threads, [&](size_t k, int /*worker*/) {
    Json& item = list[k];
    item["class"] = class_json(model, k);
    item["mass"] = model.shaping.statistics.mass(k);
    item["share"] = model.shaping.statistics.mass(k) / model.mass();
    item["rows"] = result.labelled.mass(k);
    for (size_t part = 0; part < model.part_count(); ++part) {
      if (model.class_of(part) == k) item["parts"].push_back(part + 1);
    }
    item["marks"] = marks_json(model, k, ColumnUse::kShapes);
    if (model.described) item["described"] = marks_json(model, k, ColumnUse::kDescribed);
    item["odd"] = false;
  });
  const ClassesBySize classes(model);
  for (const Label k : classes.odd) list[k]["odd"] = true;
  return list;
}

Json columns_json(const Model& model) {
  const std::vector<double> shaping_saved = model.mixtures()[0].nats_saved();
  const std::vector<double> described_saved = model.described ? model.described->nats_saved() : std::vector<double>();
  Json list = Json::array();
  for (const ColumnInfo& column : model.columns) {
    Json& item = list.emplace_back();
    item["name"] = column.name;
    item["type"] = name_of(column.type);
    item["role"] = role_name(column);
    item["bits_saved"] = 0.0;
    item["missing"] = column.missing;
    if (column.use == ColumnUse::kMatrix) item["columns"] = column.values.size();
    if (!column.reason.empty()) item["reason"] = column.reason;
    const ColumnSet* set = column.use == ColumnUse::kShapes ? model.mixtures().data() : model.set_of(column);
    if (set == nullptr) continue;
    const bool by_class = set->by_class(column.number);
    const bool shapes = column.use == ColumnUse::kShapes;
    if (shapes) item["role"] = by_class ? "by class" : "background";
    if (column.type == ColumnType::kCategorical) item["values"] = column.values.size();
    if (!by_class) continue;
    item["bits_saved"] = to_bits((shapes ? shaping_saved : described_saved)[column.number]);
    item["code"] = set->code_name(column.number);
  }
  return list;
}

Json options_json(const SearchOptions& options) {
  Json json;
  json["objective"] = name_of(options.message.objective);
  json["all_columns"] = options.message.all_columns;
  json["effort"] = name_of(options.effort);
  json["dependencies"] = dependencies_name(options);
  json["prior"] = options.paper_prior ? "paper" : "learned";
  json["join"] = options.join;
  json["average"] = options.average;
  json["estimate"] = options.likelihood ? "ml" : "mml";
  json["strategy"] = options.strategy;
  json["classes"] = options.classes == 0 ? Json() : Json(options.classes);
  json["max_classes"] = options.max_classes;
  json["time_limit"] = std::isfinite(options.time_limit) ? Json(options.time_limit) : Json();
  return json;
}

}  // namespace

Json class_json(const Model& model, size_t k) {
  const std::string name = model.class_name(k);
  return model.tutored() ? Json(name) : Json(std::strtoull(name.c_str(), nullptr, 10));
}

Json score_json(const PartitionScore& score) {
  Json json;
  json["k"] = score.classes;
  Json& bits = json["bits"];
  bits["classes"] = to_bits(score.length.classes);
  bits["assignments"] = to_bits(score.length.assignments);
  bits["roles"] = to_bits(score.length.roles);
  bits["data"] = to_bits(score.length.data);
  bits["total"] = to_bits(score.length.total());
  json["one_class_bits"] = to_bits(score.one_class_nats);
  json["paper_bits"] = to_bits(score.paper_nats);
  return json;
}

Json summary_json(const Dataset& data, const FitResult& result) {
  Json json;
  json["k"] = nullptr;
  json["k_labelled"] = result.labelled.occupied().size();
  json["parts"] = result.model.part_count();
  json.update(score_json(result.score));
  json["k"] = result.model.classes();
  json["mixture_bits"] = to_bits(result.mixture_nats);
  json["log2_odds_against_one_class"] = to_bits(result.nats_saved());
  json["rows"] = data.total_rows;
  json["weight_kind"] = columns_used_as(data.columns, ColumnUse::kWeights).empty()
                            ? Json()
                            : Json(data.weight_kind == WeightKind::kSampling ? "sampling" : "frequency");
  json["copies"] =
      result.copies ? Json{{"distinct_rows", result.copies->distinct_rows}, {"cases", result.copies->cases}} : Json();
  json["seconds"]["search"] = result.search_seconds;
  json["stop_reason"] = name_of(result.search.stop);
  json["restarts"] = result.search.restarts;
  json["restarts_at_best"] = result.search.restarts_at_best;
  json["version"] = version();
  json["options"] = options_json(result.options);
  json["seed"] = result.options.seed;
  json["threads"] = result.options.threads;
  json["simd_target"] = result.simd_target;
  json["notes"] = data.notes;
  json["classes"] = classes_json(result);
  json["columns"] = columns_json(result.model);
  json["dependencies"] = dependencies_summary(result);
  if (result.model.described) json["described_over"] = "labelled rows";
  json.update(findings_json(result.model, result.findings));
  return json;
}

// A path on the command line need not be UTF-8.
std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace sortal
