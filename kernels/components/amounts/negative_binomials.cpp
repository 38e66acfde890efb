#include "kernels/components/amounts/negative_binomials.h"

#include "kernels/base/errors.h"
#include "kernels/components/amounts/dispersion.h"
#include "kernels/components/offer.h"
#include "kernels/components/poissons.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

constexpr const char* kNegativeBinomial = "negative-binomial";

// The mean of Dispersion::log_rising() over counts with these weights, from the count 0 up.
double mean_log_rising(double size, std::span<const double> weights) {
  double above = 0;
  double sum = 0;
  for (size_t count = weights.size(); count-- > 0; above += weights[count])
    sum += above * std::log(size + static_cast<double>(count));
  return above > 0 ? sum / above : 0;
}

class NegativeBinomials final : public Component {
 public:
  NegativeBinomials(const Schema& schema, std::span<const uint32_t> features)
      : Component(schema), risings_(features.size()) {
    add_real_codes(features, kNegativeBinomial, "");
    for (uint32_t code = 0; code < codes_.size(); ++code) columns_.push_back(of_size(code, 1));
  }
  NegativeBinomials(const Schema& schema, const Record& record)
      : NegativeBinomials(schema, recorded_numbers(record, "features", schema.real().size())) {
    risings_ = recorded(record, "risings", codes_.size());
    const std::vector<double>& sizes = recorded(record, "sizes", codes_.size());
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      if (sizes[code] <= 0 || real_of(code).logarithm) throw InputError("its negative binomials are not valid");
      columns_[code] = of_size(code, sizes[code]);
    }
  }

  const char* family() const override { return kNegativeBinomial; }
  Record save() const override {
    Record record = {{"features", saved_features()}, {"risings", risings_}, {"sizes", {}}};
    for (const Dispersion& column : columns_) record["sizes"].push_back(column.size());
    return record;
  }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) {
      const auto [cells, sum] = count_sums(sums, schema(), real_of(code));
      costs[code] += columns_[code].nats(cells, sum);
    }
  }
  double close(const Background& background, double /*classes*/, std::span<double> costs) const override {
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      const double cells = background.total.of(0)[real_of(code).slot];
      costs[code] +=
          background.columns[codes_[code].column].factorial_nats - cells * risings_[code] + stated_nats(cells);
    }
    return 0;
  }
  ComponentPtr refit(const Background& background, const Classes& classes, Refit depth) const override {
    if (depth == Refit::kStep) return nullptr;
    auto fitted = std::make_shared<NegativeBinomials>(*this);
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      const std::vector<double>& weights = background.columns[codes_[code].column].count_weights;
      if (weights.empty()) continue;
      const double size = least_between(Dispersion::kLeastSize, Dispersion::kMostSize, [&](double trial_size) {
        const Dispersion trial = of_size(code, trial_size);
        double nats = -background.total.of(0)[real_of(code).slot] * mean_log_rising(trial_size, weights);
        for (size_t k = 0; k < classes.size(); ++k) {
          const auto [cells, sum] = count_sums(classes[k], schema(), real_of(code));
          nats += trial.nats(cells, sum);
        }
        return nats;
      });
      fitted->columns_[code] = of_size(code, size);
      fitted->risings_[code] = mean_log_rising(size, weights);
    }
    return fitted;
  }
  ComponentPtr for_rows(const Shards& rows) const override {
    auto moved = std::make_shared<NegativeBinomials>(*this);
    for (uint32_t code = 0; code < codes_.size(); ++code)
      moved->risings_[code] =
          mean_log_rising(columns_[code].size(), rows.background().columns[codes_[code].column].count_weights);
    return moved;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    for (const uint32_t code : codes) {
      ClassTables::RealTerm& term = tables.add_real(codes_[code].real, false);
      for (size_t k = 0; k < classes.size(); ++k) {
        const auto [cells, sum] = count_sums(classes[k], schema(), real_of(code));
        const Dispersion::Logs logs = columns_[code].logs(cells, sum, tables.scoring.estimate);
        term.slope[k] = static_cast<float>(scale_of(code).spread * logs.more);
        term.constant[k] = static_cast<float>(scale_of(code).centre * logs.more + columns_[code].size() * logs.stop);
        tables.discount_own(k, 1.5 / (classes[k].mass() + 1));
      }
    }
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes) {
      const double size = columns_[code].size();
      point.push_back(static_cast<float>(std::sqrt(2 * size) * std::asinh(std::sqrt(mean(code, sums) / size))));
    }
  }
  double parameters(CodeList codes) const override { return static_cast<double>(codes.size()); }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    return {{}, count_shape(scale_of(code), mean(code, sums), columns_[code].size())};
  }
  void add_common_parts(CodeList codes, const Block& block, std::span<double> log_probabilities) const override {
    for (const uint32_t code : codes) {
      subtract_log_factorials(block, real_of(code), log_probabilities);
      for (size_t row = 0; row < block.rows(); ++row) {
        const double count = count_in(block, real_of(code), row);
        if (!std::isnan(count)) log_probabilities[row] += columns_[code].log_rising(count);
      }
    }
  }

 private:
  Dispersion of_size(uint32_t code, double size) const { return {size, std::max(scale_of(code).centre, 1.0)}; }
  double mean(uint32_t code, ClassSums sums) const {
    const auto [cells, sum] = count_sums(sums, schema(), real_of(code));
    return columns_[code].mean(cells, sum);
  }

  std::vector<Dispersion> columns_;
  std::vector<double> risings_;  // For each code: mean_log_rising() of the rows in hand.
};

std::vector<Proposal> propose_negative_binomials(const Evidence& evidence) {
  if (evidence.structure.find(kNegativeBinomial)) return {};
  const Schema& schema = evidence.structure.schema();
  std::vector<uint32_t> features;
  for (size_t number = 0; number < schema.columns().size(); ++number) {
    const Column& column = schema.columns()[number];
    if (column.countable && evidence.structure.joint_code(number) == kBackground) features.push_back(column.linear);
  }
  return offer_if_shorter(evidence, "dispersed counts", std::make_shared<NegativeBinomials>(schema, features));
}

}  // namespace

Family negative_binomials_family() {
  return {
      kNegativeBinomial,
      [](const Schema& schema, const Record& record) { return std::make_shared<NegativeBinomials>(schema, record); },
      propose_negative_binomials};
}

}  // namespace sortal
