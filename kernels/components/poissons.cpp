#include "kernels/components/poissons.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/special_functions.h"

namespace sortal {
namespace {

class Poissons final : public Component {
 public:
  explicit Poissons(const Schema& schema) : Component(schema) {
    for (const Column& column : schema.columns()) {
      if (column.countable) add_real_codes({&column.linear, 1}, "poisson", "");
    }
  }

  const char* family() const override { return "poisson"; }
  Record save() const override { return {}; }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) {
      const auto [shape, rate] = posterior(code, sums);
      costs[code] += shape * std::log(rate) - log_gamma(shape) - std::log(prior_rate(code));
    }
  }
  double close(const Background& background, double /*classes*/, std::span<double> costs) const override {
    for (size_t code = 0; code < codes_.size(); ++code)
      costs[code] += background.columns[codes_[code].column].factorial_nats;
    return 0;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    for (const uint32_t code : codes) {
      ClassTables::RealTerm& term = tables.add_real(codes_[code].real, false);
      for (size_t k = 0; k < classes.size(); ++k) {
        const auto [shape, rate] = posterior(code, classes[k]);
        const double count = classes[k].table[real_of(code).slot];
        const double mean = tables.scoring.estimate == Estimate::kLikelihood && count > 0
                                ? std::max((shape - 1) / count, kTrace)
                                : shape / rate;
        const double log_mean =
            tables.scoring.estimate == Estimate::kVariational ? digamma(shape) - std::log(rate) : std::log(mean);
        term.slope[k] = static_cast<float>(scale_of(code).spread * log_mean);
        term.constant[k] = static_cast<float>(scale_of(code).centre * log_mean - mean);
        tables.discount_own(k, 1.5 / (classes[k].mass() + 1));
      }
    }
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes) {
      const auto [shape, rate] = posterior(code, sums);
      point.push_back(static_cast<float>(std::sqrt(2 * shape / rate)));
    }
  }
  double parameters(CodeList codes) const override { return static_cast<double>(codes.size()); }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    const auto [shape, rate] = posterior(code, sums);
    return {{}, count_shape(scale_of(code), shape / rate, INFINITY)};
  }
  void add_common_parts(CodeList codes, const Block& block, std::span<double> log_probabilities) const override {
    for (const uint32_t code : codes) subtract_log_factorials(block, real_of(code), log_probabilities);
  }

 private:
  double prior_rate(uint32_t code) const { return 1 / std::max(scale_of(code).centre, 1.0); }
  // The mean, in the column's own units, is Gamma(shape, rate).
  std::pair<double, double> posterior(uint32_t code, ClassSums sums) const {
    const auto [cells, sum] = count_sums(sums, schema(), real_of(code));
    return {1 + sum, prior_rate(code) + cells};
  }
};

}  // namespace

ComponentPtr poissons(const Schema& schema) { return std::make_shared<Poissons>(schema); }

void subtract_log_factorials(const Block& block, const RealFeature& feature, std::span<double> log_probabilities) {
  static const std::vector<double> small = [] {
    std::vector<double> nats(kLargestCount + 1);
    for (size_t count = 0; count < nats.size(); ++count) nats[count] = count_nats(static_cast<double>(count));
    return nats;
  }();
  for (size_t row = 0; row < block.rows(); ++row) {
    const double count = count_in(block, feature, row);
    if (!std::isnan(count))
      log_probabilities[row] -=
          count >= 0 && count <= kLargestCount ? small[static_cast<size_t>(count)] : count_nats(count);
  }
}

Family poissons_family() {
  return {"poisson", [](const Schema& schema, const Record& /*record*/) { return poissons(schema); }};
}

}  // namespace sortal
