#include "kernels/components/network/network_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/special_functions.h"
#include "kernels/components/network/maximum_entropy.h"

namespace sortal {

namespace {

// This many rows, spread evenly over all combinations of all columns, are added to a class. For one binary pair that
// is half a row a cell, as in equation 10.
constexpr double kEvenRows = 2;

std::vector<double> fit_by_counts(const std::vector<NodeCells>& cells, std::span<const double> counts,
                                  std::span<const double* const> priors, Network& network) {
  std::vector<double> nats(cells.size());
  for (size_t node = 0; node < cells.size(); ++node) {
    const NodeCells& own = cells[node];
    std::vector<double>& table = network.nodes[node].probabilities;
    table.clear();
    for (size_t cell = own.first; cell < own.first + own.size; cell += own.values()) {
      const std::span<const double> part = counts.subspan(cell, own.values());
      const double all = std::accumulate(part.begin(), part.end(), priors[node][part.size()]);
      for (size_t value = 0; value < part.size(); ++value) table.push_back((part[value] + priors[node][value]) / all);
      nats[node] += dirichlet_nats(part, priors[node]);
    }
  }
  return nats;
}

// A column costs what it would alone, less what the fitted table saves, plus the probabilities of its constraints.
std::vector<double> fit_by_constraints(const std::vector<NodeCells>& cells, std::span<const double> counts,
                                       std::span<const double* const> priors, Network& network, Fitting fitting) {
  std::vector<std::vector<double>> joints;
  std::vector<std::vector<double>> shares;
  for (const NodeCells& own : cells) {
    joints.push_back(smoothed_shares(counts.subspan(own.first, own.size)));
    shares.push_back(own_sums(joints.back(), own.values()));
  }
  const double mass = std::accumulate(counts.begin(), counts.begin() + static_cast<int64_t>(cells[0].size), 0.0);
  std::vector<double> nats(cells.size());
  for (Network::Constraint& constraint : network.constraints) {
    constraint.share = 0;
    for (size_t cell = 0; cell < cells[constraint.node].size; ++cell) {
      if (matches(cells[constraint.node], cell, constraint)) constraint.share += joints[constraint.node][cell];
    }
    nats[constraint.node] += constraint_nats(mass);
  }
  // A twentieth of a standard error.
  fit_maximum_entropy(cells, shares, 0.05 / std::sqrt(mass + kEvenRows), fitting == Fitting::kFinal ? 400 : 20,
                      network);
  for (size_t node = 0; node < cells.size(); ++node) {
    const NodeCells& own = cells[node];
    const std::span<const double> family = counts.subspan(own.first, own.size);
    nats[node] += dirichlet_nats(own_sums(family, own.values()), priors[node]);
    for (size_t cell = 0; cell < own.size; ++cell) {
      nats[node] -=
          family[cell] * std::log(network.nodes[node].probabilities[cell] / shares[node][cell % own.values()]);
    }
  }
  return nats;
}

}  // namespace

std::vector<double> own_sums(std::span<const double> table, size_t values) {
  std::vector<double> sums(values);
  for (size_t cell = 0; cell < table.size(); ++cell) sums[cell % values] += table[cell];
  return sums;
}

double dirichlet_nats(std::span<const double> counts, const double* prior) {
  double total = 0;
  double nats = 0;
  for (size_t value = 0; value < counts.size(); ++value) {
    total += counts[value];
    if (counts[value] > 0) nats += log_gamma(prior[value]) - log_gamma(counts[value] + prior[value]);
  }
  return nats + log_gamma(total + prior[counts.size()]) - log_gamma(prior[counts.size()]);
}

double constraint_work(const Network& network, const std::vector<NodeCells>& cells) {
  double work = 0;
  for (const Network::Constraint& constraint : network.constraints)
    work += 1500 + 25 * static_cast<double>(cells[constraint.node].size);
  return work;
}

void complete_rows(const Network& network, const std::vector<NodeCells>& cells, Block& block) {
  if (std::none_of(network.nodes.begin(), network.nodes.end(),
                   [&](const Network::Node& node) { return block.has_missing(node.feature); }))
    return;
  NetworkSums sums(network, cells);
  for (size_t row = 0; row < block.rows(); ++row) {
    sums.complete_row(block, row);
    for (size_t node = 0; node < cells.size(); ++node)
      block.cells<uint8_t>(block.schema().categorical()[network.nodes[node].feature].offset)[row] = sums.values()[node];
  }
}

void count_tile_families(const Network& network, const std::vector<NodeCells>& cells, const Block& block, size_t start,
                         std::span<const TileWeight> rows, double* counts) {
  for (const NodeCells& own : cells) {
    uint16_t places[kTileRows] = {};
    for (size_t i = own.members.size(); i-- > 0;) {
      const uint8_t* codes =
          block.cells<uint8_t>(block.schema().categorical()[network.nodes[own.members[i]].feature].offset) + start;
      const auto radix = static_cast<uint16_t>(own.radices[i]);
      for (size_t row = 0; row < kTileRows; ++row) places[row] = places[row] * radix + codes[row];
    }
    for (const auto [weight, row, label] : rows) counts[own.first + places[row]] += weight;
  }
}

void count_jointly(const Block& block, std::span<const uint32_t> features, double grid, std::span<double> counts) {
  // Neighbouring rows often share a cell, so they take turns among copies of the table.
  constexpr size_t kCopies = 4;
  std::vector<double> copies(kCopies * counts.size());
  for (size_t start = 0; start < block.rows(); start += kTileRows) {
    uint16_t cells[kTileRows] = {};
    for (size_t i = features.size(); i-- > 0;) {
      const CategoricalFeature& feature = block.schema().categorical()[features[i]];
      const uint8_t* codes = block.cells<uint8_t>(feature.offset) + start;
      const auto radix = static_cast<uint16_t>(feature.values);
      for (size_t row = 0; row < kTileRows; ++row) cells[row] = cells[row] * radix + codes[row];
    }
    for (size_t row = 0; row < std::min(kTileRows, block.rows() - start); ++row) {
      copies[cells[row] * kCopies + row % kCopies] += Rounding::to_grid(block.weight(start + row), grid);
    }
  }
  for (size_t i = 0; i < copies.size(); ++i) counts[i / kCopies] += copies[i];
}

void count_families(const Network& network, const std::vector<NodeCells>& cells, const Block& block, double grid,
                    std::span<double> counts) {
  std::vector<uint32_t> features;
  for (const NodeCells& own : cells) {
    features.clear();
    for (const uint32_t member : own.members) features.push_back(network.nodes[member].feature);
    count_jointly(block, features, grid, counts.subspan(own.first, own.size));
  }
}

std::vector<double> smoothed_shares(std::span<const double> counts) {
  const double all = std::accumulate(counts.begin(), counts.end(), kEvenRows);
  std::vector<double> shares;
  shares.reserve(counts.size());
  for (const double count : counts) shares.push_back((count + kEvenRows / static_cast<double>(counts.size())) / all);
  return shares;
}

double constraint_nats(double mass) { return std::log(mass + 1) / 2; }

std::vector<double> fit_network(const std::vector<NodeCells>& cells, std::span<const double> counts,
                                std::span<const double* const> priors, Network& network, Fitting fitting) {
  return network.constraints.empty() ? fit_by_counts(cells, counts, priors, network)
                                     : fit_by_constraints(cells, counts, priors, network, fitting);
}

}  // namespace sortal
