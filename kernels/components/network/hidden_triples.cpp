#include "kernels/components/network/hidden_triples.h"

#include <algorithm>
#include <cmath>

#include "kernels/components/network/pair_counts.h"
#include "kernels/components/network/row_kernels.h"

namespace sortal {

namespace {

constexpr size_t kMostIndicators = 96;
constexpr size_t kMostTripleRows = 1024;

// Whether a feature has its commonest value.
struct Indicator {
  uint32_t position;
  uint32_t value;
  double balance;
};

// The most balanced features whose pairs gain the least: the others can be reached through their pairs.
std::vector<Indicator> choose_indicators(const Schema& schema, std::span<const uint32_t> features,
                                         std::span<const double> sums, std::span<const float> gains) {
  std::vector<Indicator> indicators;
  for (uint32_t i = 0; i < features.size(); ++i) {
    const CategoricalFeature& feature = schema.categorical()[features[i]];
    const std::span<const double> counts = sums.subspan(feature.slot, feature.values);
    const auto top = std::max_element(counts.begin(), counts.end());
    const double share = *top / std::max(sums[feature.slot + feature.values], 1e-9);
    float strongest = 0;
    for (uint32_t j = 0; j < features.size(); ++j)
      strongest = j == i ? strongest : std::max(strongest, gains[pair_number(i, j)]);
    if (share < 0.9)
      indicators.push_back({i, static_cast<uint32_t>(top - counts.begin()), share * (1 - share) / (1 + strongest / 8)});
  }
  std::stable_sort(indicators.begin(), indicators.end(),
                   [](const Indicator& a, const Indicator& b) { return a.balance > b.balance; });
  indicators.resize(std::min(indicators.size(), kMostIndicators));
  return indicators;
}

// Rows at even steps of weight, so that bit sets can stand for fractional memberships.
std::vector<uint32_t> rows_by_weight(const Block& block, double mass) {
  const double step = std::max(mass / kMostTripleRows, 1.0);
  std::vector<uint32_t> rows;
  double owed = -step / 2;
  for (uint32_t row = 0; row < block.rows(); ++row) {
    for (owed += block.weight(row); owed > 0; owed -= step) rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::vector<Triple> find_hidden_triples(const Block& block, std::span<const uint32_t> features,
                                        std::span<const double> sums, std::span<const float> gains, double& work) {
  const std::vector<Indicator> indicators = choose_indicators(block.schema(), features, sums, gains);
  const std::vector<uint32_t> rows = rows_by_weight(block, sums[0]);
  const size_t count = indicators.size();
  const size_t words = (rows.size() + 63) / 64;
  if (count < 3 || rows.empty()) return {};
  std::vector<uint64_t> bits(count * words);
  for (size_t a = 0; a < count; ++a) {
    const uint8_t* codes = block.cells<uint8_t>(block.schema().categorical()[features[indicators[a].position]].offset);
    for (size_t i = 0; i < rows.size(); ++i)
      bits[a * words + i / 64] |= uint64_t{codes[rows[i]] == indicators[a].value} << (i % 64);
  }
  const auto n = static_cast<double>(rows.size());
  std::vector<uint32_t> both(count * count);
  for (size_t a = 0; a < count; ++a)
    count_common_bits(&bits[a * words], &bits[a * words], bits.data(), words,
                      std::span(both).subspan(a * count, count));
  const auto share = [&](size_t a, size_t b) { return both[a * count + b] / n; };
  const auto linked = [&](size_t a, size_t b) {
    return gains[pair_number(indicators[a].position, indicators[b].position)] > 4;
  };

  // The third central moment, squared and over its variance under independence, is twice the nats at stake.
  const double triples = static_cast<double>(count * (count - 1) * (count - 2)) / 6;
  const double least = 2 * std::log(triples) + std::log(n) + 4;
  work += triples * (4 + 0.3 * static_cast<double>(words));
  std::vector<std::pair<double, Triple>> found;
  std::vector<uint32_t> all(count);
  for (size_t a = 2; a < count; ++a) {
    for (size_t b = 1; b < a; ++b) {
      if (linked(a, b)) continue;
      count_common_bits(&bits[a * words], &bits[b * words], bits.data(), words, std::span(all).first(b));
      const double x = share(a, a);
      const double y = share(b, b);
      for (size_t c = 0; c < b; ++c) {
        const double z = share(c, c);
        const double moment = all[c] / n - x * share(b, c) - y * share(a, c) - z * share(a, b) + 2 * x * y * z;
        const double variance = x * (1 - x) * y * (1 - y) * z * (1 - z);
        if (n * moment * moment <= least * variance + 1e-9 || linked(a, c) || linked(b, c)) continue;
        found.emplace_back(moment * moment / variance,
                           Triple{indicators[a].position, indicators[b].position, indicators[c].position});
      }
    }
  }
  std::sort(found.rbegin(), found.rend());
  std::vector<Triple> best;
  for (size_t i = 0; i < std::min(found.size(), features.size()); ++i) best.push_back(found[i].second);
  return best;
}

}  // namespace sortal
