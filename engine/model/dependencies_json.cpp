#include "engine/model/dependencies_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

using OrderedJson = nlohmann::ordered_json;

void require_dependency(bool holds) {
  if (!holds) throw InputError("its dependencies do not fit its columns");
}

size_t column_with(const Schema& schema, uint32_t categorical_feature) {
  const std::vector<Column>& columns = schema.columns();
  return std::find_if(columns.begin(), columns.end(),
                      [&](const Column& column) { return column.categories == categorical_feature; }) -
         columns.begin();
}

OrderedJson network_json(const Schema& schema, const Network& network) {
  OrderedJson json = {{"nodes", OrderedJson::array()}, {"constraints", OrderedJson::array()}};
  for (const Network::Node& node : network.nodes) {
    json["nodes"].push_back({{"column", column_with(schema, node.feature)},
                             {"parents", node.parents},
                             {"probabilities", node.probabilities}});
  }
  for (const Network::Constraint& constraint : network.constraints) {
    json["constraints"].push_back(
        {{"node", constraint.node}, {"values", constraint.values}, {"share", constraint.share}});
  }
  return json;
}

// The column with this number, which must be coded by class.
const Column& column_by_class(const ColumnSet& set, const OrderedJson& number) {
  const auto column = number.get<size_t>();
  require_dependency(column < set.roles.size() && set.roles[column] != kBackground);
  return set.schema().columns()[column];
}

Network read_network(const OrderedJson& json, const ColumnSet& set) {
  Network network;
  for (const OrderedJson& node : json.at("nodes")) {
    const Column& column = column_by_class(set, node.at("column"));
    require_dependency(!column.scale);
    network.nodes.push_back({column.categories, node.at("parents"), node.at("probabilities")});
  }
  const std::vector<NodeCells> cells = lay_out(set.schema(), network);
  for (size_t node = 0; node < cells.size(); ++node) {
    const std::vector<double>& table = network.nodes[node].probabilities;
    require_dependency(table.size() == cells[node].size &&
                       std::all_of(table.begin(), table.end(), [](double share) { return share > 0; }));
  }
  for (const OrderedJson& item : json.at("constraints")) {
    const Network::Constraint& constraint =
        network.constraints.emplace_back(Network::Constraint{item.at("node"), item.at("values"), item.at("share")});
    require_dependency(constraint.node < cells.size() &&
                       constraint.values.size() == cells[constraint.node].members.size());
  }
  return network;
}

}  // namespace

OrderedJson dependencies_json(const ColumnSet& set) {
  const Dependencies& dependencies = set.dependencies;
  OrderedJson json = {{"joint", OrderedJson::array()},
                      {"shared_covariance", dependencies.shared_covariance},
                      {"gaussians", OrderedJson::array()},
                      {"networks", OrderedJson::array()}};
  for (const uint32_t feature : dependencies.joint) json["joint"].push_back(set.schema().real()[feature].column);
  for (const Gaussian& gaussian : dependencies.gaussians)
    json["gaussians"].push_back({{"mean", gaussian.mean}, {"covariance", gaussian.covariance}});
  for (const Network& network : dependencies.networks) json["networks"].push_back(network_json(set.schema(), network));
  return json;
}

Dependencies read_dependencies(const OrderedJson& json, const ColumnSet& set) {
  Dependencies dependencies;
  for (const OrderedJson& number : json.at("joint")) {
    const Column& column = column_by_class(set, number);
    const Term& term = set.schema().terms()[column.codes[set.roles[number.get<size_t>()]].terms.front()];
    require_dependency(term.family == Family::kNormal && dependencies.joint.size() < kMostJointColumns);
    dependencies.joint.push_back(term.feature);
  }
  json.at("shared_covariance").get_to(dependencies.shared_covariance);
  for (const OrderedJson& item : json.at("gaussians")) {
    dependencies.gaussians.push_back({item.at("mean"), item.at("covariance")});
    require_dependency(PreparedGaussian(dependencies.gaussians.back()).size() == dependencies.joint.size());
  }
  for (const OrderedJson& network : json.at("networks")) dependencies.networks.push_back(read_network(network, set));
  const size_t classes = set.statistics.classes();
  require_dependency(dependencies.gaussians.size() == (dependencies.joint.empty() ? 0 : classes));
  require_dependency(dependencies.networks.empty() || dependencies.networks.size() == classes);
  return dependencies;
}

}  // namespace sortal
