#include "engine/model/structure_json.h"

#include <algorithm>

#include "kernels/base/cholesky.h"
#include "kernels/base/errors.h"
#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/network/networks.h"

namespace sortal {
namespace {

using OrderedJson = nlohmann::ordered_json;

void require_fitting(bool holds) {
  if (!holds) throw InputError("its components do not fit its columns");
}

void check_components(const Schema& schema, const std::vector<ComponentPtr>& components) {
  const Structure basic = basic_structure({&schema, [](const Schema* /*borrowed*/) {}});
  require_fitting(components.size() >= basic.components().size());
  std::vector<uint8_t> joint(schema.columns().size());
  for (size_t i = 0; i < components.size(); ++i) {
    require_fitting(i >= basic.components().size() ||
                    std::string_view(components[i]->family()) == basic.components()[i]->family());
    for (const Code& code : components[i]->codes())
      require_fitting(!components[i]->joint() || joint[code.column]++ == 0);
  }
}

Network format_1_network(const OrderedJson& json, const Schema& schema) {
  Network network;
  for (const OrderedJson& node : json.at("nodes")) {
    const auto column = node.at("column").get<size_t>();
    require_fitting(column < schema.columns().size());
    network.nodes.push_back({schema.columns()[column].categories, node.at("parents"), node.at("probabilities")});
  }
  for (const OrderedJson& item : json.at("constraints"))
    network.constraints.push_back({item.at("node"), item.at("values"), item.at("share")});
  return network;
}

// Its prior is the one that format 1 used. A shared covariance is told by a strength that no class's rows could match.
ComponentPtr format_1_gaussians(const OrderedJson& dependencies, const ColumnSet& set) {
  constexpr double kSharedStrength = 1e9;
  std::vector<double> features;
  for (const size_t column : dependencies.at("joint")) {
    require_fitting(column < set.schema().columns().size() && set.by_class(column));
    features.push_back(set.structure.code(set.structure.roles[column]).real);
  }
  const size_t size = features.size();
  const bool shared = dependencies.at("shared_covariance");
  std::vector<double> scatter(size * size);
  for (size_t i = 0; i < size; ++i) scatter[i * (size + 1)] = 0.6;
  if (shared) {
    dependencies.at("gaussians").at(0).at("covariance").get_to(scatter);
    for (double& value : scatter) value *= kSharedStrength;
  }
  return find_family(kCovariance)
      .load(set.schema(), {{"features", features},
                           {"freedom", {0}},
                           {"strength", {shared ? kSharedStrength : 2}},
                           {"mean_strength", {0.002}},
                           {"full", {shared ? 1.0 : 0.0}},
                           {"scatter", scatter},
                           {"incomplete", {0}}});
}

}  // namespace

OrderedJson structure_json(const ColumnSet& set) {
  const Structure& structure = set.structure;
  OrderedJson json = {{"roles", structure.roles}, {"components", OrderedJson::array()}};
  for (size_t i = 0; i < structure.components().size(); ++i) {
    const Component& component = *structure.components()[i];
    OrderedJson& item =
        json["components"].emplace_back(OrderedJson{{"family", component.family()}, {"parameters", component.save()}});
    for (size_t k = 0; k < set.statistics.classes() && component.slots() > 0; ++k) {
      const double* own = structure.sums(i, set.statistics.of(k)).own;
      item["sums"].push_back(std::vector(own, own + component.slots()));
    }
  }
  return json;
}

void read_structure(const OrderedJson& json, ColumnSet& set) {
  std::vector<ComponentPtr> components;
  for (const OrderedJson& item : json.at("components"))
    components.push_back(
        find_family(item.at("family").get<std::string>()).load(set.schema(), item.at("parameters").get<Record>()));
  check_components(set.schema(), components);
  Structure& structure = set.structure = {set.background.schema, std::move(components)};
  const Roles roles = json.at("roles");
  require_fitting(roles.size() == structure.roles.size());
  for (size_t column = 0; column < roles.size(); ++column) {
    const std::span<const int32_t> choices = structure.choices(column);
    const int32_t joint = structure.joint_code(column);
    require_fitting(roles[column] == joint ||
                    (joint == kBackground && std::count(choices.begin(), choices.end(), roles[column]) == 1));
  }
  structure.roles = roles;
  set.statistics = structure.widen(set.statistics);
  for (size_t i = 0; i < structure.components().size(); ++i) {
    for (size_t k = 0; k < set.statistics.classes() && structure.components()[i]->slots() > 0; ++k) {
      const std::vector<double> saved = json.at("components").at(i).at("sums").at(k);
      const std::span<double> own = structure.own_sums(i, set.statistics.of(k));
      require_fitting(saved.size() == own.size());
      std::copy(saved.begin(), saved.end(), own.begin());
    }
  }
}

void read_format_1_structure(std::span<const std::string> codes, const OrderedJson& dependencies, ColumnSet& set) {
  Structure& structure = set.structure = paper_structure(set.background.schema);
  for (size_t column = 0; column < codes.size(); ++column) {
    for (const int32_t code : structure.choices(column)) {
      if (structure.code(code).name == codes[column]) structure.roles[column] = code;
    }
    if (!set.by_class(column) && codes[column] != "background") throw InputError("a column has an unknown code");
  }
  if (dependencies.is_null()) return;

  const size_t classes = set.statistics.classes();
  // Networks come first, as they did in the draws of format 1.
  std::vector<PooledNetwork> pool;
  for (const OrderedJson& network : dependencies.at("networks"))
    pool.push_back({format_1_network(network, set.schema())});
  require_fitting(pool.empty() || pool.size() == classes);
  if (!pool.empty()) structure = structure.with(networks(set.schema(), {}, std::move(pool), 0));
  const OrderedJson& stated = dependencies.at("gaussians");
  require_fitting(stated.size() == (dependencies.at("joint").empty() ? 0 : classes));
  if (!stated.empty()) {
    std::vector<ComponentPtr> all = structure.components();
    all.push_back(format_1_gaussians(dependencies, set));
    check_components(set.schema(), all);
    structure = structure.with(all.back());
  }

  set.statistics = structure.carry(basic_structure(set.background.schema), set.statistics);
  const size_t place = structure.find(kCovariance).value_or(0);
  for (size_t k = 0; k < stated.size(); ++k) {
    const Component& component = *structure.components()[place];
    const std::vector<double> mean = stated[k].at("mean");
    const std::vector<double> covariance = stated[k].at("covariance");
    require_fitting(mean.size() == component.codes().size() && covariance.size() == mean.size() * mean.size());
    if (!Cholesky(covariance, mean.size()).positive_definite())
      throw InputError("a covariance matrix is not positive definite");
    state_gaussian(component, std::max(set.statistics.mass(k), 1e-6), mean, covariance,
                   structure.own_sums(place, set.statistics.of(k)));
  }
}

}  // namespace sortal
