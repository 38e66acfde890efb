#include "kernels/components/network/network.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/base/errors.h"
#include "kernels/components/network/maximum_entropy.h"

namespace sortal {

namespace {

void find_host(const std::vector<NodeCells>& earlier, NodeCells& own) {
  const auto parents = std::span(own.members).subspan(1);
  if (parents.empty()) return;
  // The last parent's family is the first that holds that parent, so it holds the others if any family does.
  own.host = *std::max_element(parents.begin(), parents.end());
  const NodeCells& host = earlier[own.host];
  own.from_host.assign(host.size, 0);
  size_t place = 1;
  for (size_t i = 0; i < parents.size(); place *= own.radices[++i]) {
    const size_t position = std::find(host.members.begin(), host.members.end(), parents[i]) - host.members.begin();
    if (position == host.members.size()) throw InputError("a column's parents do not all depend on each other");
    for (size_t cell = 0; cell < host.size; ++cell)
      own.from_host[cell] += place * host.digits[cell * host.members.size() + position];
  }
}

}  // namespace

std::vector<NodeCells> lay_out(const Schema& schema, const Network& network) {
  std::vector<NodeCells> all;
  all.reserve(network.nodes.size());
  for (const Network::Node& node : network.nodes) {
    NodeCells own;
    own.first = all.empty() ? 0 : all.back().first + all.back().size;
    own.members.push_back(all.size());
    own.members.insert(own.members.end(), node.parents.begin(), node.parents.end());
    for (size_t i = 0; i < own.members.size(); ++i) {
      const bool in_order = (i == 0 || own.members[i] < all.size()) &&
                            std::count(own.members.begin(), own.members.end(), own.members[i]) == 1;
      if (!in_order || node.feature >= schema.categorical().size())
        throw InputError("a column depends on one that does not come before it");
      own.radices.push_back(schema.categorical()[network.nodes[own.members[i]].feature].values);
      own.size *= own.radices.back();
      if (own.radices.back() > 255 || own.size > kMostFamilyCells)
        throw InputError("a table of dependent columns is too large");
    }
    own.digits.reserve(own.size * own.members.size());
    for (uint32_t cell = 0; cell < own.size; ++cell) {
      uint32_t rest = cell;
      for (const uint32_t radix : own.radices) {
        own.digits.push_back(rest % radix);
        rest /= radix;
      }
    }
    find_host(all, own);
    all.push_back(std::move(own));
  }
  return all;
}

void check_tables(const Network& network, const std::vector<NodeCells>& cells) {
  bool valid = true;
  for (size_t node = 0; node < cells.size(); ++node) {
    const std::vector<double>& table = network.nodes[node].probabilities;
    valid = valid && table.size() == cells[node].size &&
            std::all_of(table.begin(), table.end(), [](double share) { return share > 0; });
  }
  for (const Network::Constraint& constraint : network.constraints) {
    valid =
        valid && constraint.node < cells.size() && constraint.values.size() == cells[constraint.node].members.size();
    for (size_t m = 0; valid && m < constraint.values.size(); ++m)
      valid = constraint.values[m] >= Network::Constraint::kAny &&
              constraint.values[m] < static_cast<int>(cells[constraint.node].radices[m]);
  }
  if (!valid) throw InputError("its networks do not fit its columns");
}

void append_network(const Network& network, std::vector<double>& links, std::vector<double>& probabilities) {
  const auto append = [&](const auto& list) {
    links.push_back(static_cast<double>(list.size()));
    links.insert(links.end(), list.begin(), list.end());
  };
  links.push_back(static_cast<double>(network.nodes.size()));
  for (const Network::Node& node : network.nodes) {
    links.push_back(node.feature);
    append(node.parents);
    links.push_back(static_cast<double>(node.probabilities.size()));
    probabilities.insert(probabilities.end(), node.probabilities.begin(), node.probabilities.end());
  }
  links.push_back(static_cast<double>(network.constraints.size()));
  for (const Network::Constraint& constraint : network.constraints) {
    links.push_back(constraint.node);
    append(constraint.values);
  }
}

Network take_network(std::span<const double>& links, std::span<const double>& probabilities) {
  const auto take = [](std::span<const double>& list, double count) {
    if (count < 0 || count > static_cast<double>(list.size())) throw InputError("its networks are cut short");
    return std::exchange(list, list.subspan(static_cast<size_t>(count))).first(static_cast<size_t>(count));
  };
  const auto next = [&] { return static_cast<int32_t>(std::clamp(take(links, 1)[0], -1.0, 1e9)); };
  Network network;
  for (int32_t nodes = next(); nodes > 0; --nodes) {
    Network::Node& node = network.nodes.emplace_back();
    node.feature = next();
    for (int32_t parents = next(); parents > 0; --parents) node.parents.push_back(next());
    const std::span<const double> table = take(probabilities, next());
    node.probabilities.assign(table.begin(), table.end());
  }
  for (int32_t constraints = next(); constraints > 0; --constraints) {
    Network::Constraint& constraint = network.constraints.emplace_back();
    constraint.node = next();
    for (int32_t values = next(); values > 0; --values) constraint.values.push_back(static_cast<int16_t>(next()));
  }
  return network;
}

uint64_t incomplete_rows(const Network& network, const Block& block, size_t start) {
  uint8_t incomplete[kTileRows] = {};
  for (const Network::Node& node : network.nodes) {
    if (!block.has_missing(node.feature)) continue;
    const CategoricalFeature& feature = block.schema().categorical()[node.feature];
    const uint8_t* codes = block.cells<uint8_t>(feature.offset) + start;
    for (size_t row = 0; row < kTileRows; ++row) incomplete[row] |= codes[row] == feature.values ? 1 : 0;
  }
  uint64_t bits = 0;
  for (size_t row = 0; row < kTileRows; ++row) bits |= uint64_t{incomplete[row]} << row;
  return bits;
}

double NetworkSums::complete_row(const Block& block, size_t row) {
  if (!hold(block, row)) return 0;
  uint64_t seed = 0;
  for (const CategoricalFeature& feature : block.schema().categorical())
    seed = 0x9e3779b97f4a7c15 * seed + block.code(feature, row) + 1;
  Random random(seed);
  return complete(random);
}

NetworkSums::NetworkSums(const Network& network, const std::vector<NodeCells>& cells)
    : network_(&network),
      cells_(&cells),
      values_(cells.size(), kMissing),
      parents_cells_(cells.size()),
      potentials_(cells.empty() ? 0 : cells.back().first + cells.back().size) {}

bool NetworkSums::hold(const Block& block, size_t row) {
  bool missing = false;
  for (size_t node = 0; node < values_.size(); ++node) {
    const CategoricalFeature& feature = block.schema().categorical()[network_->nodes[node].feature];
    const uint32_t code = block.code(feature, row);
    values_[node] = code == feature.values ? kMissing : static_cast<int32_t>(code);
    missing = missing || code == feature.values;
  }
  return missing;
}

int64_t NetworkSums::parents_cell(size_t node) const {
  const NodeCells& own = (*cells_)[node];
  int64_t cell = 0;
  for (size_t i = own.members.size(); i-- > 1;) {
    if (values_[own.members[i]] == kMissing) return -1;
    cell = (cell + values_[own.members[i]]) * own.radices[i - 1];
  }
  return cell;
}

// Sums the node out. What still depends on a missing parent goes into the host; the factor that does not is returned.
double NetworkSums::eliminate(size_t node) {
  const NodeCells& own = (*cells_)[node];
  const int32_t value = values_[node];
  const int64_t known = parents_cells_[node];
  if (known >= 0 && value != kMissing) return network_->nodes[node].probabilities[known + value];
  const auto summed = [&](size_t cell) {
    const double* potential = &potentials_[own.first + cell];
    double sum = 0;
    for (size_t v = 0; v < own.values(); ++v)
      sum += value == kMissing || value == static_cast<int32_t>(v) ? potential[v] : 0;
    return sum;
  };
  if (known >= 0) return summed(known);

  // Cells that disagree with a known parent are never read, but must not set the scale.
  message_.assign(own.size / own.values(), 0);
  double top = 0;
  for (size_t i = 0; i < message_.size(); ++i) {
    const uint8_t* digits = &own.digits[i * own.values() * own.members.size()];
    bool agrees = true;
    for (size_t m = 1; m < own.members.size(); ++m)
      agrees &= values_[own.members[m]] == kMissing || values_[own.members[m]] == digits[m];
    if (agrees) top = std::max(top, message_[i] = summed(i * own.values()));
  }
  double* host = &potentials_[(*cells_)[own.host].first];
  const double scale = 1 / top;
  for (size_t cell = 0; cell < own.from_host.size(); ++cell) host[cell] *= message_[own.from_host[cell]] * scale;
  return top;
}

double NetworkSums::log_probability() {
  for (size_t node = 0; node < values_.size(); ++node) {
    parents_cells_[node] = parents_cell(node);
    if (values_[node] != kMissing && parents_cells_[node] >= 0) continue;
    const std::vector<double>& table = network_->nodes[node].probabilities;
    std::copy(table.begin(), table.end(), potentials_.begin() + static_cast<int64_t>((*cells_)[node].first));
  }
  double logs = 0;
  double product = 1;
  for (size_t node = values_.size(); node-- > 0;) {
    product *= eliminate(node);
    if (product > 1e-150) continue;
    logs += std::log(product);
    product = 1;
  }
  return logs + std::log(product);
}

double NetworkSums::complete(Random& random) {
  log_probability();
  double logs = 0;
  for (size_t node = 0; node < values_.size(); ++node) {
    if (values_[node] != kMissing) continue;
    const NodeCells& own = (*cells_)[node];
    const std::span<const double> odds(&potentials_[own.first + parents_cell(node)], own.values());
    double sum = 0;
    for (const double value : odds) sum += value;
    double left = random.uniform() * sum;
    size_t drawn = 0;
    while (drawn + 1 < odds.size() && (left -= odds[drawn]) >= 0) ++drawn;
    values_[node] = static_cast<int32_t>(drawn);
    logs += std::log(odds[drawn] / sum);
  }
  return logs;
}

}  // namespace sortal
