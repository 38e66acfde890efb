// A new component in one file: counts that are geometric within each class, P(x) = p (1 - p)^x, with a flat prior on p.
// docs/architecture.md explains how to build it.
#include <cmath>

#include "kernels/base/special_functions.h"
#include "kernels/components/offer.h"
#include "kernels/components/poissons.h"

namespace {

using namespace sortal;

class Geometrics final : public Component {
 public:
  explicit Geometrics(const Schema& schema) : Component(schema) {
    for (const Column& column : schema.columns()) {
      if (column.countable) add_real_codes({&column.linear, 1}, "geometric", "");
    }
  }

  const char* family() const override { return "geometric"; }
  Record save() const override { return {}; }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) {
      const auto [stops, goes] = posterior(code, sums);
      costs[code] += log_gamma(stops + goes) - log_gamma(stops) - log_gamma(goes);
    }
  }
  // The costs are of probabilities, so no precision is added: only two bits that name the code.
  double close(const Background& /*background*/, double /*classes*/, std::span<double> costs) const override {
    for (double& nats : costs) nats += std::log(4);
    return 0;
  }

  // The count is centre + spread * z, so its score is a straight line in the standard value z.
  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    const auto log_of = [&](double x) {
      return tables.scoring.estimate == Estimate::kVariational ? digamma(x) : std::log(x);
    };
    for (const uint32_t code : codes) {
      ClassTables::RealTerm& term = tables.add_real(codes_[code].real, false);
      for (size_t k = 0; k < classes.size(); ++k) {
        const auto [stops, goes] = posterior(code, classes[k]);
        const double log_go = log_of(goes) - log_of(stops + goes);
        term.slope[k] = static_cast<float>(scale_of(code).spread * log_go);
        term.constant[k] = static_cast<float>(scale_of(code).centre * log_go + log_of(stops) - log_of(stops + goes));
      }
    }
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes)
      point.push_back(static_cast<float>(std::sqrt(2) * std::asinh(std::sqrt(mean(code, sums)))));
  }
  double parameters(CodeList codes) const override { return static_cast<double>(codes.size()); }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    return {{}, count_shape(scale_of(code), mean(code, sums), 1)};
  }
  void add_common_parts(CodeList /*codes*/, const Block& /*block*/, std::span<double> /*logs*/) const override {}

 private:
  // p is Beta(stops, goes).
  std::pair<double, double> posterior(uint32_t code, ClassSums sums) const {
    const auto [cells, sum] = count_sums(sums, schema(), real_of(code));
    return {1 + cells, 1 + sum};
  }
  double mean(uint32_t code, ClassSums sums) const {
    const auto [stops, goes] = posterior(code, sums);
    return goes / stops;
  }
};

[[maybe_unused]] const bool kAdded = [] {
  add_family(
      {.name = "geometric",
       .load = [](const Schema& schema, const Record& /*record*/) { return std::make_shared<Geometrics>(schema); },
       .propose = [](const Evidence& evidence) -> std::vector<Proposal> {
         if (evidence.structure.find("geometric")) return {};
         return offer_if_shorter(evidence, "geometric", std::make_shared<Geometrics>(evidence.structure.schema()));
       }});
  return true;
}();

}  // namespace
