#include "kernels/components/offer.h"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numeric>

#include "kernels/rows/shards.h"

namespace sortal {

std::vector<Proposal> offer_if_shorter(const Evidence& evidence, const char* name, ComponentPtr component) {
  // A saving of this much a row suggests that some classes are there only to make up for the present codes.
  constexpr double kReshapingNats = 0.02;
  const std::vector<Code> codes = component->codes();
  if (codes.empty()) return {};
  const Structure& structure = evidence.structure;
  const Background& background = evidence.rows.background();
  const Classes classes{evidence.statistics, 0};
  if (ComponentPtr fitted = component->refit(background, classes, Refit::kThorough)) component = std::move(fitted);
  evidence.add_work(1500 * static_cast<double>(codes.size() * classes.size()));

  std::vector<uint32_t> all(codes.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> costs(codes.size());
  for (size_t k = 0; k < classes.size(); ++k) component->add_costs(classes[k], all, costs.data());
  double saving = -component->close(background, static_cast<double>(classes.size()), costs);
  for (const uint32_t code : all) {
    const uint32_t column = codes[code].column;
    const int32_t role = structure.roles[column];
    const int32_t spike = structure.spike_code(structure.choices(column)[0]);
    const double gain = (role == kBackground ? background.columns[column].nats : evidence.lengths.nats[role]) -
                        costs[code] - (spike == kBackground ? 0 : evidence.lengths.nats[spike]);
    if (component->joint()) {
      saving += gain;
    } else if (structure.joint_code(column) == kBackground) {
      saving += std::max(gain, 0.0);
    }
  }
  if (!(saving > 0)) return {};
  const bool reshapes = component->joint() || saving > kReshapingNats * background.total.mass(0);
  return {{name, structure.with(std::move(component)), reshapes}};
}

double least_between(double low, double high, const std::function<double(double)>& nats) {
  constexpr int kBits = 12;
  const auto of_logarithm = [&](double logarithm) { return nats(std::exp(logarithm)); };
  return std::exp(boost::math::tools::brent_find_minima(of_logarithm, std::log(low), std::log(high), kBits).first);
}

double stated_nats(double values) { return 1 + std::log1p(values) / 2; }

}  // namespace sortal
