#include "engine/output/dependencies_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "engine/model/dependencies.h"
#include "engine/output/summary_json.h"
#include "engine/output/wording.h"

namespace sortal {
namespace {

std::vector<std::string> joint_names(const Model& model) {
  std::vector<std::string> names;
  const Component* gaussian = Dependencies(model.mixtures()[0]).gaussian;
  for (size_t i = 0; gaussian != nullptr && i < gaussian->codes().size(); ++i)
    names.push_back(shaping_column(model, gaussian->codes()[i].column).name);
  return names;
}

size_t constraints_in(const Model& model) {
  size_t count = 0;
  for (const Network* network : Dependencies(model.mixtures()[0]).networks) count += network->constraints.size();
  return count;
}

}  // namespace

const ColumnInfo& shaping_column(const Model& model, size_t number) {
  return *std::find_if(model.columns.begin(), model.columns.end(), [&](const ColumnInfo& column) {
    return column.use == ColumnUse::kShapes && column.number == number;
  });
}

std::vector<ModelledLink> modelled_links(const Model& model) {
  const std::vector<const Network*> networks = Dependencies(model.mixtures()[0]).networks;
  if (networks.empty()) return {};
  std::vector<const ColumnInfo*> by_feature(model.shaping.schema().categorical().size());
  for (const ColumnInfo* column : columns_used_as(model.columns, ColumnUse::kShapes))
    by_feature[model.shaping.schema().columns()[column->number].categories] = column;
  std::map<std::pair<uint32_t, uint32_t>, std::set<Label>> classes;
  for (size_t k = 0; k < networks.size(); ++k) {
    for (const Network::Node& node : networks[k]->nodes) {
      for (const uint32_t parent : node.parents)
        classes[std::minmax(node.feature, networks[k]->nodes[parent].feature)].insert(model.class_of(k));
    }
  }
  std::vector<ModelledLink> links;
  links.reserve(classes.size());
  for (auto& [pair, own] : classes)
    links.push_back({by_feature[pair.first], by_feature[pair.second], {own.begin(), own.end()}});
  std::stable_sort(links.begin(), links.end(),
                   [](const ModelledLink& a, const ModelledLink& b) { return a.classes.size() > b.classes.size(); });
  return links;
}

std::vector<std::string> dependency_sentences(const Model& model) {
  constexpr size_t kNamesShown = 4;
  std::vector<std::string> sentences;
  if (const std::vector<std::string> names = joint_names(model); !names.empty()) {
    std::string list;
    for (size_t i = 0; i < std::min(names.size(), kNamesShown); ++i) list += (i == 0 ? "" : ", ") + printable(names[i]);
    if (names.size() > kNamesShown) list += fmt::format(" and {} more", names.size() - kNamesShown);
    const char* whose = model.part_count() == 1                               ? ""
                        : Dependencies(model.mixtures()[0]).shared_covariance ? ", the same way in all classes"
                                                                              : ", each class in its own way";
    sentences.push_back(fmt::format("Correlated{}: {}.", whose, list));
  }
  if (const std::vector<ModelledLink> links = modelled_links(model); !links.empty()) {
    const auto everywhere = std::count_if(
        links.begin(), links.end(), [&](const ModelledLink& link) { return link.classes.size() == model.classes(); });
    const size_t constraints = constraints_in(model);
    sentences.push_back(fmt::format("Linked within classes: {} of columns, {} of them in every class{}.",
                                    counted(links.size(), "pair"), grouped(static_cast<double>(everywhere)),
                                    constraints == 0 ? "" : ", through " + counted(constraints, "constraint")));
  }
  return sentences;
}

std::string dependencies_text(const FitResult& result) {
  constexpr size_t kPairsShown = 2;
  std::string text;
  for (const std::string& sentence : dependency_sentences(result.model)) text += sentence + "\n";
  std::string pairs;
  for (size_t i = 0;
       i < std::min(result.dependent_pairs.size(), kPairsShown) && result.dependent_pairs[i].beyond_chance(); ++i) {
    const DependentPair& pair = result.dependent_pairs[i];
    pairs += fmt::format("{}{} with {}", i == 0 ? "" : "; ", printable(shaping_column(result.model, pair.first).name),
                         printable(shaping_column(result.model, pair.second).name));
  }
  if (!pairs.empty()) text += fmt::format("Still dependent within classes: {}.\n", pairs);
  return text.empty() ? text : text + "\n";
}

nlohmann::ordered_json dependencies_summary(const FitResult& result) {
  using Json = nlohmann::ordered_json;
  const Model& model = result.model;
  const std::vector<std::string> joint = joint_names(model);
  Json json = {{"correlated", joint},
               {"covariance", joint.empty()                                         ? "none"
                              : Dependencies(model.mixtures()[0]).shared_covariance ? "shared"
                                                                                    : "by class"},
               {"constraints", constraints_in(model)},
               {"links", Json::array()},
               {"remaining", Json::array()}};
  for (const ModelledLink& link : modelled_links(model)) {
    Json& item = json["links"].emplace_back();
    item["columns"] = Json::array({link.first->name, link.second->name});
    for (const Label k : link.classes) item["classes"].push_back(class_json(model, k));
  }
  for (const DependentPair& pair : result.dependent_pairs) {
    json["remaining"].push_back(
        {{"columns", Json::array({shaping_column(model, pair.first).name, shaping_column(model, pair.second).name})},
         {"strength", pair.strength},
         {"z", pair.z}});
  }
  return json;
}

}  // namespace sortal
