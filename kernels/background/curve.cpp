#include "kernels/background/curve.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "kernels/background/log_linear.h"
#include "kernels/base/special_functions.h"

namespace sortal {

namespace {

constexpr int kWaves = 6;

// z is the value less the centre, and `above` and `below` its distances from the two ends, all in spreads.
enum CurveTerm : int {
  kConstant,
  // These four alone may make a valley: a beta distribution with a pole at each end.
  kLogAbove,
  kLogBelow,
  kFirstPiece,
  kLastPiece,
  kZ,
  kZSquared,
  kZCubed,
  kZSize,
  kZSign,
  kCauchy,
  kStudent3,
  kStudent8,
  kLogAboveSquared,
  kLogBelowSquared,
  kRootAbove,
  kLogOnePlusAbove,
  kLowTail,
  kHighTail,
  kZWaves,
  // The rest are for columns with logarithms.
  kLog = kZWaves + kWaves,
  kLogSquared,
  kLogStudent,
  kLogFactorial,
  kLogWaves,
  kCurveTerms = kLogWaves + kWaves
};

struct CurveFamily {
  int terms[2];
  size_t size = 2;
};

constexpr CurveFamily kCurveFamilies[] = {
    {{}, 0},                   // Uniform.
    {{kZ, kZSquared}},         // Normal.
    {{kZ, kLogAbove}},         // Exponential, gamma, and nearly the negative binomial.
    {{kLogAbove, kLogBelow}},  // Beta.
    {{kZSize, kZ}},            // Laplace, skewed or not.
    {{kStudent3, kZWaves}},    // Student's t and Cauchy.
    {{kLog, kLogSquared}},     // Log-normal and Pareto.
    {{kZ, kLogFactorial}},     // Poisson, over- or under-dispersed.
};

constexpr int kMostSteps = 12;
constexpr double kDeepestValley = 0.02;  // The share of the values that it would take to fill.
constexpr double kSteepestTilt = 4;
constexpr double kWeightForTwoStarts = 20000;

// Chebyshev's polynomials of a position squashed into (-1, 1).
void set_waves(double position, double* terms) {
  const double squashed = position / std::sqrt(position * position + 4);
  terms[0] = squashed;
  terms[1] = 2 * squashed * squashed - 1;
  for (int wave = 2; wave < kWaves; ++wave) terms[wave] = 2 * squashed * terms[wave - 1] - terms[wave - 2];
}

void set_terms(const NumericScale& scale, const Extent& extent, double value, double position, double* terms) {
  constexpr double kFarthest = 1e30;
  const auto in_spreads = [&](double distance) { return std::clamp(distance / scale.spread, -kFarthest, kFarthest); };
  const double z = in_spreads(value - scale.centre);
  const double above = in_spreads(std::max(value - extent.low, 0.0) + scale.range.precision / 2);
  const double below = in_spreads(std::max(extent.high - value, 0.0) + scale.range.precision / 2);
  terms[kConstant] = 1;
  terms[kLogAbove] = std::log(above);
  terms[kLogBelow] = std::log(below);
  terms[kZ] = z;
  terms[kZSquared] = z * z;
  terms[kZCubed] = z * z * z;
  terms[kZSize] = std::abs(z);
  terms[kZSign] = std::clamp(32 * z, -1.0, 1.0);
  // The divisors give Student's t with 1, 3 and 8 degrees of freedom the quartiles of a normal.
  terms[kCauchy] = std::log(1 + z * z / 0.455);
  terms[kStudent3] = std::log(1 + z * z / 2.333);
  terms[kStudent8] = std::log(1 + z * z / 7.294);
  terms[kLogAboveSquared] = terms[kLogAbove] * terms[kLogAbove];
  terms[kLogBelowSquared] = terms[kLogBelow] * terms[kLogBelow];
  terms[kRootAbove] = std::sqrt(above);
  terms[kLogOnePlusAbove] = std::log(1 + above);
  terms[kHighTail] = std::exp(std::clamp(1.166 * z, -30.0, 30.0));  // Gumbel's, likewise.
  terms[kLowTail] = 1 / terms[kHighTail];
  set_waves(z, terms + kZWaves);
  if (!scale.has_log) return;
  terms[kLog] = position;
  terms[kLogSquared] = position * position;
  terms[kLogStudent] = std::log(1 + position * position / 4);
  terms[kLogFactorial] = scale.range.counts ? log_gamma(std::clamp(value, 0.0, kFarthest) + 1) : z * position;
  set_waves(position, terms + kLogWaves);
}

// ln(sinh(x) / x)
double log_sinhc(double x) {
  x = std::abs(x);
  if (x < 0.3) return x * x * (1.0 / 6 - x * x * (1.0 / 180 - x * x / 2835));
  return x + std::log(-std::expm1(-2 * x) / (2 * x));
}

class CurveFitter {
 public:
  CurveFitter(const NumericAxis& axis, const Extent& extent, std::span<const NumericPiece> pieces)
      : axis_(axis), pieces_(pieces), terms_(axis.scale().has_log ? kCurveTerms : kLog) {
    problem_.terms.resize(terms_ * pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) {
      const NumericPiece& piece = pieces[i];
      double position = piece.low / 2 + piece.high / 2;
      if (piece.places + piece.holes < 1.5) {
        position = axis.position(axis.value_at(piece.low) + axis.scale().range.precision / 2);
      }
      double terms[kCurveTerms] = {};
      set_terms(axis.scale(), extent, axis.value_at(position), position, terms);
      terms[kFirstPiece] = i == 0 ? 1 : 0;
      terms[kLastPiece] = i + 1 == pieces.size() ? 1 : 0;
      for (int term = 0; term < terms_; ++term) problem_.terms[term * pieces.size() + i] = terms[term];
      positions_.push_back(position);
      problem_.counts.push_back(piece.weight);
      problem_.offsets.push_back(std::log(piece.places));
      weight_ += piece.weight;
    }
    coefficient_nats_ = std::log1p(weight_) / 2 + 0.5;
  }

  FittedDensity fit() {
    std::vector<Curve> starts;
    starts.reserve(std::size(kCurveFamilies));
    for (const CurveFamily& family : kCurveFamilies) {
      if (std::max(family.terms[0], family.terms[1]) >= terms_) continue;
      starts.push_back({&family, {problem_, std::span(family.terms, family.size)}});
      starts.back().fit.improve(1);
    }
    best_ = starts.front();
    for (int tries = weight_ < kWeightForTwoStarts ? 1 : 2; tries > 0; --tries) {
      const auto start = std::min_element(starts.begin(), starts.end(),
                                          [&](const Curve& a, const Curve& b) { return nats(a) < nats(b); });
      develop(std::move(*start));
      starts.erase(start);
    }
    FittedDensity fitted = lay_out(best_->fit.expected());
    fitted.nats += std::log(static_cast<double>(std::size(kCurveFamilies))) + nats(*best_) - best_->fit.misfit();
    return fitted;
  }

 private:
  struct Curve {
    const CurveFamily* family;
    LogLinearFit fit;
  };

  // A term's coefficient and, unless it belongs to the family, its name.
  double price(const Curve& curve, int term) const {
    const bool named = curve.family->terms[0] == term || curve.family->terms[1] == term;
    return coefficient_nats_ + (named ? 0 : std::log(terms_));
  }

  double nats(const Curve& curve) const {
    double sum = curve.fit.misfit();
    for (const int term : curve.fit.terms()) sum += price(curve, term);
    return sum;
  }

  // Adds the most promising term and drops those that it makes idle. One step may be uphill: terms often pay in pairs.
  void develop(Curve curve) {
    curve.fit.improve(kMostSteps);
    double shortest = INFINITY;
    for (int setbacks = 0;;) {
      drop_idle_terms(curve);
      setbacks = nats(curve) < shortest ? 0 : setbacks + 1;
      shortest = std::min(shortest, nats(curve));
      const bool valley = has_valley(curve.fit);
      if (!valley && nats(curve) < nats(*best_)) best_ = curve;
      // With a valley that the counts bear out, more terms would only deepen it.
      if (valley && curve.fit.terms().size() > 3 && counts_have_valley()) return;
      const double by_chance = static_cast<double>(pieces_.size()) / 4;
      if (setbacks > 1 || curve.fit.misfit() < by_chance + coefficient_nats_ || !add_term(curve)) return;
    }
  }

  bool add_term(Curve& curve) const {
    const std::span<const int> used = curve.fit.terms();
    if (used.size() + 1 == LogLinearFit::kMostTerms) return false;
    int best = kConstant;
    double most = 2;
    for (int term = 1; term < terms_; ++term) {
      if (std::find(used.begin(), used.end(), term) != used.end()) continue;
      const double gain = curve.fit.gain_with(term);
      if (gain <= most) continue;
      most = gain;
      best = term;
    }
    if (best == kConstant) return false;
    curve.fit.add(best);
    curve.fit.improve(kMostSteps);
    return true;
  }

  // The newest correction stays, to be judged with the next.
  void drop_idle_terms(Curve& curve) const {
    const size_t size = curve.fit.terms().size();
    for (size_t at = size > curve.family->size ? size - 1 : size; at-- > 0;) {
      const int term = curve.fit.terms()[at];
      if (curve.fit.loss_without(term) > price(curve, term)) continue;
      Curve without = curve;
      without.fit.remove(term);
      without.fit.improve(kMostSteps);
      if (nats(without) < nats(curve)) curve = std::move(without);
    }
  }

  // The weight that would fill the valleys between these weights of the pieces.
  double filling(std::span<const double> weights) const {
    const auto height = [&](size_t i) { return weights[i] / pieces_[i].places; };
    double sum = 0;
    double rim = 0;
    for (size_t left = 0, right = pieces_.size() - 1; left < right;) {
      const size_t lower = height(left) < height(right) ? left++ : right--;
      rim = std::max(rim, height(lower));
      sum += (rim - height(lower)) * pieces_[lower].places;
    }
    return sum;
  }

  bool has_valley(const LogLinearFit& fit) const {
    const std::span<const int> terms = fit.terms();
    if (std::all_of(terms.begin(), terms.end(), [](int term) { return term <= kLastPiece; })) return false;
    return filling(fit.expected()) > kDeepestValley * weight_;
  }

  bool counts_have_valley() const { return filling(problem_.counts) > 2 * kDeepestValley * weight_; }

  // The log of the mean of exp(slope * (position - middle)) over the places of a piece.
  double log_mean_rise(const NumericPiece& piece, double slope) const {
    const double half = (piece.high - piece.low) / 2;
    const double stretch = axis_.stretch(piece.low, piece.high);
    // The integral, less the error of taking each place at its middle.
    const double bend = slope * (slope - stretch) * (half / piece.places) * (half / piece.places);
    return log_sinhc((slope + stretch) * half) - log_sinhc(stretch * half) - bend * (1.0 / 6 - bend / 180);
  }

  // Each piece gets its fitted share, and within it the slope between its neighbours. The length is that of the values.
  FittedDensity lay_out(const std::vector<double>& expected) const {
    const size_t size = pieces_.size();
    // Half a row is spread over all pieces, so that no value in the range is next to impossible.
    const double spare = 0.5 / static_cast<double>(size);
    FittedDensity fitted;
    NumericDensity& density = fitted.density;
    std::vector<double> heights;
    for (size_t i = 0; i < size; ++i) {
      density.shares.push_back((expected[i] + spare) / (weight_ + 0.5));
      heights.push_back(std::log(density.shares[i]) - problem_.offsets[i]);
    }
    density.edges.push_back(pieces_.front().low);
    for (size_t i = 0; i < size; ++i) {
      const NumericPiece& piece = pieces_[i];
      const size_t before = i == 0 ? 0 : i - 1;
      const size_t after = std::min(i + 1, size - 1);
      const double steepest = kSteepestTilt / (piece.high - piece.low);
      const double run = positions_[after] - positions_[before];
      const bool level = piece.places < 1.5 || piece.holes > 0 || run <= 0;
      const double slope = level ? 0 : std::clamp((heights[after] - heights[before]) / run, -steepest, steepest);
      density.edges.push_back(piece.high);
      density.slopes.push_back(slope);
      density.levels.push_back(heights[i] - (level ? 0 : log_mean_rise(piece, slope)));
      const double off_middle = std::clamp(piece.moment, piece.weight * piece.low, piece.weight * piece.high) -
                                piece.weight * (piece.low + piece.high) / 2;
      fitted.nats -= piece.weight * density.levels[i] + slope * off_middle;
    }
    return fitted;
  }

  NumericAxis axis_;
  std::span<const NumericPiece> pieces_;
  int terms_;
  std::vector<double> positions_;
  LogLinearProblem problem_;
  double weight_ = 0;
  double coefficient_nats_ = 0;
  std::optional<Curve> best_;
};

}  // namespace

FittedDensity fit_curve(const NumericAxis& axis, const Extent& extent, std::span<const NumericPiece> pieces) {
  return CurveFitter(axis, extent, pieces).fit();
}

}  // namespace sortal
