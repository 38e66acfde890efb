#include "engine/predict/dependent_columns.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sortal {

DependentColumns::DependentColumns(const ColumnSet& set)
    : set_(&set),
      column_of_(set.schema().categorical().size()),
      gaussians_(set.dependencies.gaussians.begin(), set.dependencies.gaussians.end()) {
  const Schema& schema = set.schema();
  for (size_t column = 0; column < schema.columns().size(); ++column)
    column_of_[schema.columns()[column].categories] = column;
  for (const Network& network : set.dependencies.networks) {
    cells_.push_back(lay_out(schema, network));
    for (const Network::Node& node : network.nodes)
      categorical_.try_emplace(column_of_[node.feature], set, column_of_[node.feature], node.feature);
  }
  for (const uint32_t feature : set.dependencies.joint)
    numeric_.try_emplace(schema.real()[feature].column, set, schema.real()[feature].column);
}

std::unique_ptr<const ColumnDistribution> DependentColumns::given(size_t column, const Block& block, size_t row,
                                                                  Memberships members) const {
  if (categorical_.contains(column)) return category_given(column, block, row, members);
  return numeric_.contains(column) ? number_given(column, block, row) : nullptr;
}

std::unique_ptr<const ColumnDistribution> DependentColumns::category_given(size_t column, const Block& block,
                                                                           size_t row, Memberships members) const {
  auto distribution = std::make_unique<CategoricalDistribution>(categorical_.at(column));
  for (const Membership& member : members) {
    const Network& network = set_->dependencies.networks[member.label];
    const size_t node = std::find_if(network.nodes.begin(), network.nodes.end(),
                                     [&](const Network::Node& own) { return column_of_[own.feature] == column; }) -
                        network.nodes.begin();
    if (node == network.nodes.size()) continue;
    NetworkSums sums(network, cells_[member.label]);
    sums.hold(block, row);
    std::vector<double> odds(cells_[member.label][node].values());
    for (size_t value = 0; value < odds.size(); ++value) {
      sums.values()[node] = static_cast<int32_t>(value);
      odds[value] = sums.log_probability();
    }
    const double top = *std::max_element(odds.begin(), odds.end());
    for (double& value : odds) value = std::exp(value - top);
    distribution->set_class(member.label, odds);
  }
  return distribution;
}

std::unique_ptr<const ColumnDistribution> DependentColumns::number_given(size_t column, const Block& block,
                                                                         size_t row) const {
  auto distribution = std::make_unique<NumericDistribution>(numeric_.at(column));
  std::vector<double> known;
  size_t place = 0;
  for (const uint32_t number : set_->dependencies.joint) {
    const RealFeature& feature = set_->schema().real()[number];
    if (feature.column == column) place = known.size();
    known.push_back(feature.column == column ? NAN : block.number(feature, row));
  }
  PreparedGaussian::Gap gap;
  std::vector<double> filled;
  for (size_t k = 0; k < gaussians_.size(); ++k) {
    filled = known;
    gaussians_[k].fill(filled, gap);
    const size_t among_missing = std::find(gap.missing.begin(), gap.missing.end(), place) - gap.missing.begin();
    distribution->set_class(k, filled[place], std::sqrt(gap.covariance()[among_missing * (gap.missing.size() + 1)]));
  }
  return distribution;
}

void DependentColumns::draw(size_t k, Random& random, std::span<double> values) const {
  if (!cells_.empty()) draw_categories(k, random, values);
  if (!gaussians_.empty()) draw_numbers(k, random, values);
}

void DependentColumns::draw_categories(size_t k, Random& random, std::span<double> values) const {
  const Network& network = set_->dependencies.networks[k];
  NetworkSums sums(network, cells_[k]);
  for (size_t node = 0; node < network.nodes.size(); ++node) {
    const double value = values[column_of_[network.nodes[node].feature]];
    if (!std::isnan(value)) sums.values()[node] = static_cast<int32_t>(value);
  }
  sums.complete(random);
  for (size_t node = 0; node < network.nodes.size(); ++node)
    values[column_of_[network.nodes[node].feature]] = sums.values()[node];
}

void DependentColumns::draw_numbers(size_t k, Random& random, std::span<double> values) const {
  const Schema& schema = set_->schema();
  const std::vector<uint32_t>& joint = set_->dependencies.joint;
  std::vector<double> row(joint.size());
  for (size_t i = 0; i < joint.size(); ++i) {
    const size_t column = schema.real()[joint[i]].column;
    row[i] = std::isnan(values[column]) ? NAN : numeric_.at(column).shape().standard(values[column]);
  }
  gaussians_[k].draw(row, [&] {
    const double radius = std::sqrt(-2 * std::log1p(-random.uniform()));
    return radius * std::cos(2 * std::numbers::pi * random.uniform());
  });
  for (size_t i = 0; i < joint.size(); ++i) {
    const size_t column = schema.real()[joint[i]].column;
    const NumericDistribution& distribution = numeric_.at(column);
    if (std::isnan(values[column]))
      values[column] = distribution.grid().nearest_seen(distribution.shape().value_of(row[i]));
  }
}

}  // namespace sortal
