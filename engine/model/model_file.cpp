#include "engine/model/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>
#include <tuple>

#include "engine/model/json_checksum.h"
#include "engine/model/matrix_json.h"
#include "engine/model/names.h"
#include "engine/model/structure_json.h"
#include "engine/system/files.h"
#include "engine/system/version.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kModelKind = "sortal model";

// A run of slots in the statistics of a class.
struct FeatureSlots {
  const char* name;
  size_t first;
  size_t count;
  bool counts;  // None may be negative.
};

constexpr FeatureSlots kMassSlot = {"mass", 0, 1, true};

FeatureSlots squeezed_slot(size_t column) { return {"squeezed", column, 1, false}; }

std::vector<FeatureSlots> features_of(const Schema& schema, size_t column) {
  const Column& layout = schema.columns()[column];
  std::vector<FeatureSlots> features;
  for (const auto& [name, number] : {std::pair("counts", layout.categories), std::pair("spike", layout.flag)}) {
    if (number == Column::kNone) continue;
    features.push_back({name, schema.categorical()[number].slot, schema.categorical()[number].values + 1, true});
  }
  for (const auto& [name, number] : {std::pair("linear", layout.linear), std::pair("logarithm", layout.logarithm)}) {
    if (number != Column::kNone) features.push_back({name, schema.real()[number].slot, 3, false});
  }
  return features;
}

// ---- Writing

Json numbers_json(std::span<const double> numbers) {
  Json::array_t list;
  list.reserve(numbers.size());
  for (const double number : numbers) {
    const bool whole = std::abs(number) < 1e15 && number == std::floor(number);
    list.push_back(whole ? Json(static_cast<int64_t>(number)) : std::isfinite(number) ? Json(number) : Json());
  }
  return list;
}

Json feature_json(const Statistics& total, const Statistics& by_class, const FeatureSlots& feature) {
  Json json;
  json["all"] = numbers_json(total.of(0).subspan(feature.first, feature.count));
  Json& classes = json["classes"];
  for (size_t k = 0; k < by_class.classes(); ++k) {
    classes.push_back(numbers_json(by_class.of(k).subspan(feature.first, feature.count)));
  }
  return json;
}

// Names each member once, for writing and for reading.
template <class Scale, class Visit>
void visit_scale(Scale& scale, Visit visit) {
  visit("low", scale.range.low);
  visit("high", scale.range.high);
  visit("precision", scale.range.precision);
  visit("counts", scale.range.counts);
  visit("centre", scale.centre);
  visit("spread", scale.spread);
  visit("has_log", scale.has_log);
  visit("log_shift", scale.log_shift);
  visit("log_centre", scale.log_centre);
  visit("log_spread", scale.log_spread);
  visit("width", scale.width);
  visit("log_width", scale.log_width);
  visit("ties", scale.ties);
  visit("cuts", scale.cuts);
}

template <class Density, class Visit>
void visit_density(Density& density, Visit visit) {
  visit("edges", density.edges);
  visit("shares", density.shares);
  visit("levels", density.levels);
  visit("slopes", density.slopes);
  visit("ties", density.ties);
  visit("tie_shares", density.tie_shares);
  visit("beyond", density.beyond);
}

template <class Info, class Visit>
void visit_column(Info& column, Visit visit) {
  visit("name", column.name);
  visit("reason", column.reason);
  visit("number", column.number);
  visit("values", column.values);
  visit("missing_is_value", column.missing_is_value);
  visit("filled", column.filled);
  visit("missing", column.missing);
  visit("missing_texts", column.missing_texts);
}

// Few columns have these, so they are left out when empty.
template <class Info, class Visit>
void visit_cell_form(Info& column, Visit visit) {
  visit("unit", column.unit);
  visit("choice", column.choice);
  visit("list", column.list);
  visit("list_separator", column.list_separator);
}

template <class Own, class Visit>
void visit_fixed_nats(const Column& layout, Own& background, Visit visit) {
  visit(background.linear_nats);
  if (layout.logarithm != Column::kNone) visit(background.logarithm_nats);
  if (layout.countable) visit(background.factorial_nats);
  if (layout.scale) visit(background.within_bins_nats);
}

auto writing_to(Json& json) {
  return [&json](const char* key, const auto& value) { json[key] = value; };
}

Json column_json(const Model& model, const ColumnInfo& column) {
  Json json;
  visit_column(column, writing_to(json));
  visit_cell_form(column, [&](const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
  });
  if (column.ordered) json["ordered"] = true;
  if (column.part_of_total) json["part_of_total"] = true;
  if (column.covariate) json["covariate"] = true;
  if (column.outcome) json["outcome"] = true;
  json["type"] = name_of(column.type);
  json["use"] = name_of(column.use);
  const bool is_matrix = column.use == ColumnUse::kMatrix;
  const ColumnSet* set = column.use == ColumnUse::kShapes || is_matrix ? model.mixtures().data() : model.set_of(column);
  if (set == nullptr) return json;
  const Column& layout = set->schema().columns()[column.number];
  const ColumnBackground& background = set->background.columns[column.number];

  json["code"] = set->by_class(column.number) ? set->code_name(column.number) : "background";
  json["background_nats"] = background.nats;
  json["flat"] = background.flat;
  json["code_nats"] = Json::array();
  visit_fixed_nats(layout, background, [&](double nats) { json["code_nats"].push_back(nats); });
  if (!layout.ranks.empty()) json["ranks"] = layout.ranks;
  if (layout.scale) {
    visit_scale(*layout.scale, writing_to(json["scale"]));
    if (layout.scale->spike) json["scale"]["spike"] = *layout.scale->spike;
    if (layout.scale->grain > 0) json["scale"]["grains"] = {layout.scale->grain, layout.scale->log_grain};
    visit_density(background.density, writing_to(json["density"]));
  }
  for (const FeatureSlots& feature : features_of(set->schema(), column.number)) {
    json[feature.name] = feature_json(set->background.total, set->statistics, feature);
  }
  if (layout.scale && !set->squeezed.empty()) {
    const FeatureSlots slot = squeezed_slot(column.number);
    json[slot.name] = feature_json(set->squeezed.total, set->squeezed.classes, slot);
  }
  if (is_matrix) add_matrix_json(column, *set, json);
  return json;
}

Json set_json(const ColumnSet& set) {
  Json json;
  json[kMassSlot.name] = feature_json(set.background.total, set.statistics, kMassSlot);
  json["flat_flag_nats"] = set.background.flat_flag_nats;
  json["flag_nats"] = numbers_json(set.background.flag_nats);
  json["structure"] = structure_json(set);
  if (set.likelihood) json["likelihood"] = name_of(*set.likelihood);
  return json;
}

// A further mixture of an average, which has the first one's background.
Json mixture_json(const ColumnSet& set) {
  Json json = {{"sums", Json::array()},
               {"squeezed", numbers_json(set.squeezed.classes.values())},
               {"structure", structure_json(set)}};
  for (size_t k = 0; k < set.statistics.classes(); ++k)
    json["sums"].push_back(numbers_json(set.statistics.of(k).first(set.schema().slots())));
  if (set.schema().sparse() != nullptr) json["class_items"] = item_sums_json(set.statistics);
  return json;
}

// A line for each key and each column: a number a line would double the size, and one line would be unreadable.
std::string model_text(const Json& json) {
  std::string text;
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
    text += fmt::format("{}\n\"{}\": ", text.empty() ? "{" : ",", key);
    if (key != "columns") {
      text += value.dump();
      continue;
    }
    for (const Json& column : value) text.append(&column == &value.front() ? "[\n" : ",\n").append(column.dump());
    text += value.empty() ? "[]" : "\n]";
  }
  return text + "\n}\n";
}

// ---- Reading

void require(bool holds, const char* problem) {
  if (!holds) throw InputError(problem);
}

auto reading_from(const Json& json) {
  return [&json](const char* key, auto& value) { json.at(key).get_to(value); };
}

void read_numbers(const Json& json, std::span<double> numbers) {
  require(json.is_array() && json.size() == numbers.size(), "a list of numbers has the wrong length");
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = json[i].is_null() ? INFINITY : json[i].get<double>();
}

void read_feature(const Json& owner, const FeatureSlots& feature, Statistics& total, Statistics& by_class) {
  const Json& json = owner.at(feature.name);
  const auto read = [&](const Json& list, std::span<double> one_class) {
    const std::span<double> slots = one_class.subspan(feature.first, feature.count);
    read_numbers(list, slots);
    for (const double number : slots)
      require(std::isfinite(number) && (number >= 0 || !feature.counts), "a count is not valid");
  };
  read(json.at("all"), total.of(0));
  const Json& classes = json.at("classes");
  require(classes.size() == by_class.classes(), "a column has the wrong number of classes");
  for (size_t k = 0; k < classes.size(); ++k) read(classes.at(k), by_class.of(k));
}

void read_column_sums(const Json& json, size_t column, ColumnSet& set) {
  for (const FeatureSlots& feature : features_of(set.schema(), column)) {
    read_feature(json, feature, set.background.total, set.statistics);
  }
  if (const SparseLayout* layout = set.schema().sparse()) {
    json.at("row_total_nats").get_to(set.background.row_total_nats);
    read_item_sums(json.at("all_items"), *layout, set.background.total);
    read_item_sums(json.at("class_items"), *layout, set.statistics);
  }
  if (!json.contains(squeezed_slot(column).name)) return;
  const size_t columns = set.schema().columns().size();
  if (set.squeezed.empty()) set.squeezed = {Statistics(1, columns), Statistics(set.statistics.classes(), columns)};
  read_feature(json, squeezed_slot(column), set.squeezed.total, set.squeezed.classes);
}

NumericScale read_scale(const Json& json) {
  NumericScale scale;
  visit_scale(scale, reading_from(json));
  if (json.contains("spike")) scale.spike = json["spike"].get<double>();
  std::tie(scale.grain, scale.log_grain) = json.value("grains", std::pair(0.0, 0.0));
  require(scale.spread > 0 && scale.log_spread > 0 && scale.width > 0 && scale.log_width > 0 &&
              scale.range.precision > 0 && scale.bins() < 255 && std::is_sorted(scale.cuts.begin(), scale.cuts.end()),
          "the scale of a numeric column is not valid");
  return scale;
}

ColumnInfo read_column(const Json& json) {
  ColumnInfo column;
  visit_column(column, reading_from(json));
  visit_cell_form(column, [&](const char* key, std::string& text) { text = json.value(key, ""); });
  column.ordered = json.value("ordered", false);
  column.part_of_total = json.value("part_of_total", false);
  column.covariate = json.value("covariate", false);
  column.outcome = json.value("outcome", false);
  const auto type = column_type_named(json.at("type").get<std::string>());
  const auto use = column_use_named(json.at("use").get<std::string>());
  if (!type || !use) throw InputError("a column has an unknown type or use");
  column.type = *type;
  column.use = *use;
  if (column.use == ColumnUse::kMatrix) json.at("width").get_to(column.width);
  if (column.type == ColumnType::kSites) column.sites = read_site_map(json);
  return column;
}

// The entries of the columns that have this use, by their number.
std::vector<const Json*> entries_used_as(const Json& columns, ColumnUse use) {
  std::vector<const Json*> found;
  for (const Json& column : columns) {
    if (column.at("use") == name_of(use)) found.push_back(&column);
  }
  std::vector<const Json*> ordered(found.size());
  for (const Json* column : found) {
    const auto number = column->at("number").get<size_t>();
    require(number < ordered.size() && ordered[number] == nullptr, "the columns are misnumbered");
    ordered[number] = column;
  }
  return ordered;
}

std::shared_ptr<const Schema> read_schema(const std::vector<const Json*>& columns) {
  auto schema = std::make_shared<Schema>();
  for (const Json* column : columns) {
    if (column->at("use") == name_of(ColumnUse::kMatrix)) {
      schema->add_sparse(read_sparse_layout(*column));
    } else if (column->at("type") == name_of(ColumnType::kCategorical)) {
      const size_t values = column->at("values").size();
      require(values > 0 && values <= kMaxValues, "a column has no values, or too many");
      const auto ranks = column->value("ranks", std::vector<uint32_t>());
      std::vector<uint32_t> places(ranks.empty() ? 0 : values);
      std::iota(places.begin(), places.end(), 0);
      require(std::is_permutation(ranks.begin(), ranks.end(), places.begin(), places.end()),
              "the order of a column's values is not valid");
      schema->add_categorical(values, ranks);
    } else {
      schema->add_numeric(read_scale(column->at("scale")));
    }
  }
  return schema;
}

ColumnBackground read_background(const Json& json, const Column& layout) {
  ColumnBackground background;
  json.at("background_nats").get_to(background.nats);
  json.at("flat").get_to(background.flat);
  size_t code = 0;
  visit_fixed_nats(layout, background, [&](double& nats) {
    read_numbers(Json::array({json.at("code_nats").at(code++)}), {&nats, 1});
  });
  if (layout.scale) {
    visit_density(background.density, reading_from(json.at("density")));
    require(background.density.valid(), "the density of a numeric column is not valid");
  }
  return background;
}

ColumnSet read_set(const Json& json, const std::vector<const Json*>& columns, int format) {
  const size_t classes = json.at(kMassSlot.name).at("classes").size();
  require(classes > 0 && classes <= kMaxClasses, "it has no classes, or too many");
  ColumnSet set;
  set.background.schema = read_schema(columns);
  set.background.total = Statistics(1, set.schema().slots());
  set.statistics = Statistics(classes, set.schema().slots());
  read_feature(json, kMassSlot, set.background.total, set.statistics);
  json.at("flat_flag_nats").get_to(set.background.flat_flag_nats);
  set.background.flag_nats.resize(columns.size() + 1);
  read_numbers(json.at("flag_nats"), set.background.flag_nats);
  std::vector<std::string> codes;
  for (size_t number = 0; number < columns.size(); ++number) {
    const Column& layout = set.schema().columns()[number];
    codes.push_back(columns[number]->at("code"));
    set.background.columns.push_back(read_background(*columns[number], layout));
    read_column_sums(*columns[number], number, set);
  }
  format == 1 ? read_format_1_structure(codes, json.value("dependencies", Json()), set)
              : read_structure(json.at("structure"), set);
  if (json.contains("likelihood")) set.likelihood = variances_named(json["likelihood"].get<std::string>());
  return set;
}

ColumnSet read_mixture(const Json& json, const ColumnSet& first) {
  const size_t parts = json.at("sums").size();
  require(parts > 0 && parts <= kMaxClasses, "a mixture has no parts, or too many");
  ColumnSet set{first.background, Statistics(parts, first.schema().slots()), {}, first.squeezed};
  for (size_t k = 0; k < parts; ++k) read_numbers(json.at("sums").at(k), set.statistics.of(k));
  if (const SparseLayout* layout = first.schema().sparse())
    read_item_sums(json.at("class_items"), *layout, set.statistics);
  if (!set.squeezed.empty()) set.squeezed.classes = Statistics(parts, first.schema().columns().size());
  read_numbers(json.at("squeezed"), set.squeezed.classes.values());
  read_structure(json.at("structure"), set);
  return set;
}

void read_parts(const Json& json, ColumnSet first, Model& model) {
  std::vector<ColumnSet> mixtures;
  mixtures.push_back(std::move(first));
  for (const Json& other : json.value("other_mixtures", Json::array()))
    mixtures.push_back(read_mixture(other, mixtures[0]));
  size_t parts = 0;
  for (const ColumnSet& set : mixtures) parts += set.statistics.classes();
  const auto class_of = json.value("class_of_part", std::vector<Label>());
  const std::set<Label> classes(class_of.begin(), class_of.end());
  require(class_of.empty() ? mixtures.size() == 1 : class_of.size() == parts && *classes.rbegin() == classes.size() - 1,
          "its parts do not fit its classes");
  model.set_parts(std::move(mixtures), class_of);
}

Model read_model(Json& json) {
  const Json checksum = json.at("checksum");
  json["checksum"] = nullptr;
  require(checksum == json_checksum(json), "its content does not match its checksum");
  Model model;
  const Json& columns = json.at("columns");
  for (const Json& column : columns) model.columns.push_back(read_column(column));
  model.message = {objective_named(json.at("objective").get<std::string>()), json.at("all_columns").get<bool>()};
  model.allowed_dependencies = json.value("allowed_dependencies", model.allowed_dependencies);
  json.at("class_names").get_to(model.class_names);
  json.at("missing").get_to(model.missing);
  const int format = json.at("format");
  model.paper_prior = json.value("prior", "learned") == "paper";
  model.joins = json.value("joins", true);
  model.interrupted = json.value("interrupted", false);
  const bool sparse = find_matrix_column(model.columns) != nullptr;
  const std::vector<const Json*> shaping = entries_used_as(columns, sparse ? ColumnUse::kMatrix : ColumnUse::kShapes);
  require(!sparse || (shaping.size() == 1 && entries_used_as(columns, ColumnUse::kShapes).empty()),
          "it has columns beside its matrix");
  read_parts(json, read_set(json.at("shaping"), shaping, format), model);
  if (json.contains("described")) {
    model.described = read_set(json["described"], entries_used_as(columns, ColumnUse::kDescribed), format);
    require(model.described->statistics.classes() == model.classes(), "its sets of columns have different classes");
  }
  if (json.contains("regression")) {
    if (!model.described || model.mixtures().size() > 1) throw InputError("it has a regression, but no covariates");
    model.regression = read_regression(json["regression"], model.described->schema(), model.part_count());
  }
  entries_used_as(columns, ColumnUse::kLabel);
  model.levels = json.value("levels", model.levels);
  for (const std::vector<Label>& level : model.levels)
    require(level.size() == model.classes(), "a level does not fit its classes");
  require(model.class_names.empty() || model.class_names.size() == model.classes(), "some classes have no name");
  return model;
}

}  // namespace

std::string model_to_json(const Model& model) {
  Json json;
  json["kind"] = kModelKind;
  json["format"] = kModelFormat;
  json["version"] = version();
  json["objective"] = name_of(model.message.objective);
  json["all_columns"] = model.message.all_columns;
  json["allowed_dependencies"] = model.allowed_dependencies;
  json["class_names"] = model.class_names;
  json["missing"] = model.missing;
  json["prior"] = model.paper_prior ? "paper" : "learned";
  json["joins"] = model.joins;
  if (model.interrupted) json["interrupted"] = true;
  if (!model.levels.empty()) json["levels"] = model.levels;
  json["class_of_part"] = model.part_classes;
  json["shaping"] = set_json(model.mixtures()[0]);
  for (const ColumnSet& set : model.mixtures().subspan(1)) json["other_mixtures"].push_back(mixture_json(set));
  if (model.described) json["described"] = set_json(*model.described);
  if (model.regression) json["regression"] = regression_json(*model.regression);
  json["checksum"] = nullptr;  // An ordered_json that grows copies its members, so the large one comes last.
  json["columns"] = Json::array();
  for (const ColumnInfo& column : model.columns) json["columns"].push_back(column_json(model, column));
  json["checksum"] = json_checksum(json);
  return model_text(json);
}

Model model_from_json(std::string_view text, std::string_view source) {
  const auto damaged = [&](std::string_view problem) {
    return InputError(
        fmt::format("{} is damaged: {}; restore it from a copy, or fit the model again", source, problem));
  };
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded() && (text.empty() || text.find(kModelKind) != std::string_view::npos)) {
    throw damaged("it is cut short, or is not valid JSON");
  }
  if (!json.contains("kind") || json["kind"] != kModelKind) {
    throw InputError(
        fmt::format("{} is not a Sortal model; give the model.json that a fit wrote, or its folder", source));
  }
  if (json["format"].is_number() && json["format"].get<double>() > kModelFormat) {
    throw InputError(
        fmt::format("{} has format {}, from a newer Sortal; version {} reads formats up to {}, so upgrade it", source,
                    json["format"].dump(), version(), kModelFormat));
  }
  try {
    return read_model(json);
  } catch (const Json::exception& error) {
    const std::string_view problem = error.what();
    throw damaged(problem.substr(problem.find("] ") + 2));
  } catch (const std::runtime_error& error) {
    throw damaged(error.what());
  }
}

Model load_model(const std::filesystem::path& path) {
  const std::filesystem::path file = std::filesystem::is_directory(path) ? path / "model.json" : path;
  return model_from_json(read_file(file), file.string());
}

}  // namespace sortal
