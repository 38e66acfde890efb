#include "search/moves/contrast.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/components/normal_prior.h"
#include "kernels/simd/passes.h"

namespace sortal {

namespace {

constexpr size_t kStarts = 4;   // Random starts share the lanes of one vector.
constexpr double kDamping = 4;  // Added to each count, or two rare values in one row would look like structure.

struct LoneFeatures {
  explicit LoneFeatures(const Structure& structure) {
    const CodesInUse used = structure.in_use();
    for (size_t i = 0; i < used.size(); ++i) {
      const Component& component = *structure.components()[i];
      for (const uint32_t number : component.joint() ? CodeList() : used[i]) {
        const Code& code = component.codes()[number];
        code.real == Column::kNone ? categorical.push_back(code.categorical) : real.push_back(code.real);
      }
    }
  }

  std::vector<uint32_t> categorical, real;
};

// A score for each row, as a sum over its cells: one coefficient for each value of a categorical feature, and one
// for each real feature's standardised number. Each column's part has mean 0.
class Directions {
 public:
  Directions(const Schema& schema, std::span<const double> sums, const Structure& structure, Random random)
      : schema_(&schema), sums_(sums), features_(structure), coefficients_(schema.slots()), counts_(schema.slots()) {
    for (const uint32_t number : features_.categorical) {
      const CategoricalFeature& feature = schema.categorical()[number];
      double values = 0;
      for (size_t slot = feature.slot; slot < feature.slot + feature.values; ++slot) {
        counts_[slot] = sums[slot];
        values += sums[slot] / (sums[slot] + kDamping);
      }
      dimensions_ += std::max(values - 1, 0.0);
    }
    for (const uint32_t number : features_.real) {
      const RealFeature& feature = schema.real()[number];
      const double* real = &sums[feature.slot];
      counts_[feature.slot] = real[0];
      moments_.push_back({real[1] / std::max(real[0], 1e-9),
                          std::sqrt(NormalPrior(schema, feature).posterior(Moments::of(real)).variance())});
      dimensions_ += 1;
    }
    for (size_t slot = 0; slot < counts_.size(); ++slot) {
      if (counts_[slot] == 0) continue;
      const double size = 1 / std::sqrt(counts_[slot] + kDamping);
      const uint64_t bits = random.bits();
      for (size_t start = 0; start < kStarts; ++start)
        coefficients_[slot][start] = size * (static_cast<double>(bits >> (16 * start) & 0xffff) - 32767.5);
    }
    normalise();
  }

  double dimensions() const { return dimensions_; }

  ClassTables tables() const {
    ClassTables tables(kStarts);
    tables.features = features_.categorical;
    double bound = 1;
    for (const Lanes& lanes : coefficients_) {
      for (const double value : lanes) bound += std::abs(value);
    }
    tables.unit = std::ldexp(1.0, std::ilogb(bound) - 29);
    const double per_unit = 1 / tables.unit;
    tables.entries.resize(coefficients_.size() * kStarts);
    for (size_t i = 0; i < tables.entries.size(); ++i)
      tables.entries[i] = static_cast<int32_t>(coefficients_[i / kStarts][i % kStarts] * per_unit);
    for (size_t i = 0; i < moments_.size(); ++i) {
      ClassTables::RealTerm term{features_.real[i], false, {}, std::vector<float>(kStarts), {}};
      for (const double value : coefficients_[real_slot(i)]) {
        term.slope.push_back(static_cast<float>(value / moments_[i].deviation));
        term.constant.push_back(-term.slope.back() * static_cast<float>(moments_[i].mean));
      }
      tables.real.push_back(std::move(term));
    }
    return tables;
  }

  // One step, from the sums under tables(): each coefficient becomes the mean, over its rows, of the other columns'
  // parts of the score. Returns how much each direction grew.
  std::array<double, kStarts> advance(const Statistics& scored) {
    for (size_t start = 0; start < kStarts; ++start) {
      const std::span<const double> sums = scored.of(start);
      for (const uint32_t number : features_.categorical) {
        const CategoricalFeature& feature = schema_->categorical()[number];
        for (size_t slot = feature.slot; slot < feature.slot + feature.values; ++slot) update(slot, start, sums[slot]);
      }
      for (size_t i = 0; i < moments_.size(); ++i) {
        const size_t slot = real_slot(i);
        update(slot, start, (sums[slot + 1] - moments_[i].mean * sums[slot]) / moments_[i].deviation);
      }
    }
    return normalise();
  }

 private:
  using Lanes = std::array<double, kStarts>;
  struct Spread {
    double mean;
    double deviation;
  };

  size_t real_slot(size_t i) const { return schema_->real()[features_.real[i]].slot; }

  void update(size_t slot, size_t start, double sum) {
    double& coefficient = coefficients_[slot][start];
    coefficient = (sum - counts_[slot] * coefficient) / (counts_[slot] + kDamping);
  }

  // Centres each column's part, and scales so that the score would have variance 1 if the columns were independent.
  Lanes normalise() {
    for (const uint32_t number : features_.categorical) {
      const CategoricalFeature& feature = schema_->categorical()[number];
      const double inverse = 1 / std::max(sums_[feature.slot + feature.values], 1e-9);
      Lanes mean{};
      for (size_t slot = feature.slot; slot < feature.slot + feature.values; ++slot) {
        for (size_t start = 0; start < kStarts; ++start)
          mean[start] += counts_[slot] * inverse * coefficients_[slot][start];
      }
      for (size_t slot = feature.slot; slot < feature.slot + feature.values; ++slot) {
        for (size_t start = 0; start < kStarts; ++start) coefficients_[slot][start] -= mean[start];
      }
    }
    Lanes sizes{};
    for (size_t slot = 0; slot < counts_.size(); ++slot) {
      for (size_t start = 0; start < kStarts; ++start)
        sizes[start] += counts_[slot] * coefficients_[slot][start] * coefficients_[slot][start];
    }
    Lanes scales{};
    for (size_t start = 0; start < kStarts; ++start) {
      sizes[start] = std::sqrt(sizes[start] / sums_[0]);
      scales[start] = sizes[start] > 1e-12 ? 1 / sizes[start] : 0;
    }
    for (Lanes& lanes : coefficients_) {
      for (size_t start = 0; start < kStarts; ++start) lanes[start] *= scales[start];
    }
    return sizes;
  }

  const Schema* schema_;
  std::span<const double> sums_;
  LoneFeatures features_;
  std::vector<Lanes> coefficients_;  // By slot.
  std::vector<double> counts_;       // By slot; 0 where there is no coefficient.
  std::vector<Spread> moments_;
  double dimensions_ = 0;
};

// Half of `sums` plus and minus `lean` times `scored`, as far as every count stays positive.
Statistics halves_along(const Schema& schema, std::span<const double> sums, std::span<const double> scored,
                        double lean) {
  Statistics halves(2, sums.size());
  for (size_t half = 0; half < 2; ++half) {
    const double step = half == 0 ? lean : -lean;
    const std::span<double> out = halves.of(half);
    for (size_t slot = 0; slot < sums.size(); ++slot)
      out[slot] =
          sums[slot] / 2 + std::clamp(step * scored[slot], -0.45 * std::abs(sums[slot]), 0.45 * std::abs(sums[slot]));
    for (const RealFeature& feature : schema.real()) {
      const size_t slot = feature.slot;
      out[slot] = sums[slot] / 2;
      out[slot + 1] =
          sums[slot + 1] / 2 + step * (scored[slot + 1] - scored[slot] * sums[slot + 1] / std::max(sums[slot], 1e-9));
      out[slot + 2] = sums[slot + 2] / 2 +
                      (out[slot + 1] * out[slot + 1] - sums[slot + 1] * sums[slot + 1] / 4) / std::max(out[slot], 1e-9);
    }
  }
  return halves;
}

}  // namespace

Contrast strongest_contrast(const Table& table, std::span<const double> sums, const Structure& structure,
                            const Rounding& rounding, Random random) {
  sums = sums.first(table.schema().slots());
  Directions directions(table.schema(), sums, structure, random);
  // Scores are not memberships, and their sums can be larger.
  Rounding coarser = rounding;
  coarser.counts *= 0x1p8;
  for (double& grid : coarser.real) grid *= 0x1p8;

  double mean_square = 0;
  Statistics scored;
  std::array<double, kStarts> growth{};
  for (int pass = 0; pass < kContrastPasses; ++pass) {
    scored = sum_by_score(table, directions.tables(), coarser);
    growth = directions.advance(scored);
    for (const double size : growth) mean_square += pass == 0 ? size * size / kStarts : 0;
  }
  const size_t best = std::max_element(growth.begin(), growth.end()) - growth.begin();
  // The upper edge of the Marchenko-Pastur law, with room for the spread of the largest eigenvalue.
  const double root = (std::sqrt(directions.dimensions()) + 0.5) / std::sqrt(sums[0]);
  // Two equal classes at distance 2d give an eigenvalue of about d^2.
  const double lean = std::sqrt(growth[best]) / (1 + growth[best]) / 2;
  const double dimensions = std::max(directions.dimensions(), 1.0);
  const double spread = std::sqrt(2 / (kStarts * dimensions) + 4 / (dimensions * dimensions));
  const bool diffuse = mean_square > dimensions / sums[0] * (1.05 + 5 * spread);
  return {growth[best], root * (2 + root), diffuse, halves_along(table.schema(), sums, scored.of(best), lean)};
}

}  // namespace sortal
