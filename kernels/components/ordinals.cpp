// In a class, a value has a probability in proportion to share * exp(location * t + spread * (t^2 - 1) / 2), where t is
// its rank in standard units. The two tilts have normal priors, and a class's cost is Laplace's approximation.
#include "kernels/components/ordinals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/base/errors.h"
#include "kernels/components/offer.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

constexpr const char* kOrdinal = "ordinal";
constexpr size_t kFewestRanks = 4;  // Two tilts can give three values any shares.
constexpr size_t kMostRanks = 32;

using TiltPair = std::array<double, 2>;

struct Tilt {
  TiltPair tilts = {};
  TiltPair variances = {};  // Of the posterior.
  double nats = 0;
  std::array<double, kMostRanks> probabilities = {};
};

class RankedColumn {
 public:
  RankedColumn(const CategoricalFeature& feature, std::span<const uint32_t> ranks, std::span<const double> shares)
      : feature_(feature), shares_(shares.begin(), shares.end()) {
    double mean = 0;
    double variance = 0;
    for (size_t value = 0; value < shares.size(); ++value) mean += shares[value] * ranks[value];
    for (size_t value = 0; value < shares.size(); ++value) variance += shares[value] * std::pow(ranks[value] - mean, 2);
    for (size_t value = 0; value < shares.size(); ++value) {
      const double t = (ranks[value] - mean) / std::sqrt(std::max(variance, 0.25));
      terms_.push_back({t, (t * t - 1) / 2});
      log_shares_.push_back(std::log(shares[value]));
    }
  }

  const CategoricalFeature& feature() const { return feature_; }
  const std::vector<double>& shares() const { return shares_; }

  // Newton's method, whose step is halved whenever it overshoots.
  Tilt fit(const double* table, const TiltPair& prior_variances) const {
    constexpr int kMostSteps = 60;
    const double* counts = table + feature_.slot;
    double cells = 0;
    double untilted = 0;
    TiltPair sums = {};
    for (size_t value = 0; value < shares_.size(); ++value) {
      const double count = std::max(counts[value], 0.0);
      cells += count;
      untilted -= count * log_shares_[value];
      for (size_t i = 0; i < 2; ++i) sums[i] += count * terms_[value][i];
    }
    Tilt best;
    double least = INFINITY;
    TiltPair step = {};
    for (int steps = 0; steps < kMostSteps; ++steps) {
      Tilt next{{best.tilts[0] + step[0], best.tilts[1] + step[1]}};
      double nats = untilted + cells * normalise(next);
      for (size_t i = 0; i < 2; ++i) nats += next.tilts[i] * (next.tilts[i] / (2 * prior_variances[i]) - sums[i]);
      if (!(nats <= least)) {
        step = {step[0] / 2, step[1] / 2};
        continue;
      }
      least = nats;
      best = next;
      const auto [means, squares, product] = moments(best);
      TiltPair slope;
      TiltPair curve;
      for (size_t i = 0; i < 2; ++i) {
        slope[i] = sums[i] - cells * means[i] - best.tilts[i] / prior_variances[i];
        curve[i] = cells * (squares[i] - means[i] * means[i]) + 1 / prior_variances[i];
      }
      const double cross = cells * (product - means[0] * means[1]);
      const double determinant = curve[0] * curve[1] - cross * cross;
      step = {(curve[1] * slope[0] - cross * slope[1]) / determinant,
              (curve[0] * slope[1] - cross * slope[0]) / determinant};
      best.variances = {curve[1] / determinant, curve[0] / determinant};
      const double gain = (step[0] * slope[0] + step[1] * slope[1]) / 2;
      best.nats = nats - gain + std::log(determinant * prior_variances[0] * prior_variances[1]) / 2;
      if (gain < 1e-4) break;
    }
    return best;
  }

 private:
  // Fills in the probabilities, and returns the log of what they were divided by.
  double normalise(Tilt& tilt) const {
    double sum = 0;
    for (size_t value = 0; value < shares_.size(); ++value)
      sum += tilt.probabilities[value] =
          shares_[value] * std::exp(tilt.tilts[0] * terms_[value][0] + tilt.tilts[1] * terms_[value][1]);
    for (size_t value = 0; value < shares_.size(); ++value) tilt.probabilities[value] /= sum;
    return std::log(sum);
  }
  struct TermMoments {
    TiltPair means = {}, squares = {};
    double product = 0;
  };
  TermMoments moments(const Tilt& tilt) const {
    TermMoments found;
    for (size_t value = 0; value < shares_.size(); ++value) {
      const double probability = tilt.probabilities[value];
      found.product += probability * terms_[value][0] * terms_[value][1];
      for (size_t i = 0; i < 2; ++i) {
        found.means[i] += probability * terms_[value][i];
        found.squares[i] += probability * terms_[value][i] * terms_[value][i];
      }
    }
    return found;
  }

  CategoricalFeature feature_;
  std::vector<double> shares_, log_shares_;
  std::vector<TiltPair> terms_;
};

bool has_enough_ranks(const Column& column) {
  return column.ranks.size() >= kFewestRanks && column.ranks.size() <= kMostRanks;
}

class Ordinals final : public Component {
 public:
  Ordinals(const Background& background, TiltPair variances) : Component(*background.schema), variances_(variances) {
    std::vector<double> shares;
    for (const Column& column : schema().columns()) {
      if (!has_enough_ranks(column)) continue;
      const CategoricalFeature& feature = schema().categorical()[column.categories];
      const double* counts = &background.total.of(0)[feature.slot];
      for (size_t value = 0; value < feature.values; ++value)
        shares.push_back((counts[value] + 0.5) / (counts[feature.values] + 0.5 * feature.values));
    }
    add_columns(shares);
  }
  Ordinals(const Schema& schema, const Record& record) : Component(schema) {
    std::copy_n(recorded(record, "variances", 2).begin(), 2, variances_.begin());
    size_t values = 0;
    for (const Column& column : schema.columns()) values += has_enough_ranks(column) ? column.ranks.size() : 0;
    const std::vector<double>& shares = recorded(record, "shares", values);
    if (std::min(variances_[0], variances_[1]) <= 0 ||
        std::ranges::any_of(shares, [](double share) { return share <= 0 || share > 1; }))
      throw InputError("its ordered categories are not valid");
    add_columns(shares);
  }

  const char* family() const override { return kOrdinal; }
  Record save() const override {
    std::vector<double> shares;
    for (const RankedColumn& column : columns_)
      shares.insert(shares.end(), column.shares().begin(), column.shares().end());
    return {{"variances", {variances_[0], variances_[1]}}, {"shares", std::move(shares)}};
  }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) costs[code] += fit(code, sums).nats;
  }
  // The tilts could stand in for two of the shares, so only the others are stated.
  double close(const Background& background, double classes, std::span<double> costs) const override {
    for (size_t code = 0; code < codes_.size(); ++code) {
      const CategoricalFeature& feature = columns_[code].feature();
      const double cells = background.total.of(0)[feature.slot + feature.values];
      costs[code] += std::numbers::ln2 +
                     (feature.values - 3) * std::log1p(std::numbers::e * cells / feature.values) / 2 +
                     std::log1p(classes);
    }
    return 2 * stated_nats(classes * static_cast<double>(codes_.size()));
  }
  ComponentPtr refit(const Background& /*background*/, const Classes& classes, Refit depth) const override {
    // One class is not tilted at all, and a prior that said so would never let it split.
    constexpr double kLeastVariance = 0.02;
    if (depth != Refit::kThorough || classes.size() < 2 || codes_.empty()) return nullptr;
    TiltPair sums = {};
    for (size_t k = 0; k < classes.size(); ++k) {
      for (uint32_t code = 0; code < codes_.size(); ++code) {
        const Tilt tilt = fit(code, classes[k]);
        for (size_t i = 0; i < 2; ++i) sums[i] += tilt.tilts[i] * tilt.tilts[i] + tilt.variances[i];
      }
    }
    auto fitted = std::make_shared<Ordinals>(*this);
    for (size_t i = 0; i < 2; ++i)
      fitted->variances_[i] = std::max(sums[i] / static_cast<double>(classes.size() * codes_.size()), kLeastVariance);
    return fitted;
  }
  ComponentPtr for_rows(const Shards& rows) const override {
    return std::make_shared<Ordinals>(rows.background(), variances_);
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    for (const uint32_t code : codes) {
      const CategoricalFeature& feature = columns_[code].feature();
      tables.features.push_back(codes_[code].categorical);
      for (size_t k = 0; k < classes.size(); ++k) {
        const Tilt tilt = fit(code, classes[k]);
        // Each uncertain parameter takes about 1 / 2n from an expected logarithm.
        const double doubt = tables.scoring.estimate == Estimate::kVariational ? 1 / (classes[k].mass() + 2) : 0;
        for (size_t value = 0; value < feature.values; ++value)
          tables.entries[(feature.slot + value) * tables.lanes + k] =
              tables.entry(std::log(tilt.probabilities[value]) - doubt);
        tables.discount_own(k, 2 / (classes[k].mass() + 1));
      }
    }
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes) {
      for (const double probability : marginal(code, sums).probabilities)
        point.push_back(static_cast<float>(std::sqrt(2 * probability)));
    }
  }
  double parameters(CodeList codes) const override { return 2 * static_cast<double>(codes.size()); }
  ComponentWork work() const override { return {.fit = 500 * static_cast<double>(codes_.size())}; }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    const Tilt tilt = fit(code, sums);
    return {{tilt.probabilities.begin(), tilt.probabilities.begin() + columns_[code].feature().values}};
  }

 private:
  void add_columns(std::span<const double> shares) {
    for (uint32_t number = 0; number < schema().columns().size(); ++number) {
      const Column& column = schema().columns()[number];
      if (!has_enough_ranks(column)) continue;
      codes_.push_back({number, kOrdinal, column.categories});
      columns_.emplace_back(schema().categorical()[column.categories], column.ranks, shares.first(column.ranks.size()));
      shares = shares.subspan(column.ranks.size());
    }
  }
  Tilt fit(uint32_t code, ClassSums sums) const { return columns_[code].fit(sums.table, variances_); }

  std::vector<RankedColumn> columns_;
  TiltPair variances_ = {};  // Of the priors, which all columns share.
};

std::vector<Proposal> propose_ordinals(const Evidence& evidence) {
  if (evidence.choices.paper_prior || evidence.statistics.classes() < 2 || evidence.structure.find(kOrdinal)) return {};
  std::vector<Proposal> proposals = offer_if_shorter(
      evidence, "ordered categories", std::make_shared<Ordinals>(evidence.rows.background(), TiltPair{1, 0.5}));
  // It makes classes cheaper, but no different.
  for (Proposal& proposal : proposals) proposal.reshapes = false;
  return proposals;
}

}  // namespace

Family ordinals_family() {
  return {.name = kOrdinal,
          .load = [](const Schema& schema, const Record& record) { return std::make_shared<Ordinals>(schema, record); },
          .propose = propose_ordinals,
          .late = true};
}

}  // namespace sortal
