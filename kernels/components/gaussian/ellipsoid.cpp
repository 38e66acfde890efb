#include "kernels/components/gaussian/ellipsoid.h"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/background/background.h"
#include "kernels/base/errors.h"
#include "kernels/components/gaussian/gap_squares.h"

namespace sortal {
namespace {

class EllipsoidScorer final : public TileScorer {
 public:
  EllipsoidScorer(std::vector<RealFeature> features, std::vector<Ellipsoid> classes, double freedom)
      : features_(std::move(features)),
        classes_(std::move(classes)),
        freedom_(freedom),
        shared_(classes_.size() > 1 && classes_[0].covariance == classes_[1].covariance) {
    for (const Ellipsoid& ellipsoid : classes_) {
      std::vector<double> centre = ellipsoid.mean;
      if (shared_) ellipsoid.covariance->factor().solve_lower(centre);
      centres_.emplace_back(centre.begin(), centre.end());
      whitenings_.push_back(&ellipsoid.covariance->whitening());
    }
    for (size_t known = 0; known <= features_.size(); ++known)
      peaks_.push_back(log_bell_peak(freedom, static_cast<double>(known)));
  }

  void add(const Block& block, size_t start, size_t rows, size_t /*lanes*/, float* scores) const override {
    const JointTile& tile = JointTile::of(block, start, features_);
    if (std::count(tile.incomplete, tile.incomplete + rows, false) > 0) add_complete(tile, rows, scores);
    for (size_t row = 0; row < rows; ++row) {
      if (tile.incomplete[row]) add_incomplete(tile.row(row), scores + row);
    }
  }
  bool by_class() const override { return true; }

 private:
  void add_complete(const JointTile& tile, size_t rows, float* scores) const {
    thread_local std::vector<float> white;
    if (shared_) {
      white.resize(whole_panels(tile.size) * kTileRows);
      project(classes_[0].covariance->whitening(), tile.cells.data(), rows, white.data());
    }
    const bool normal = std::isinf(freedom_);
    const auto power = static_cast<float>(normal ? 0.5 : (freedom_ + static_cast<double>(tile.size)) / 2);
    const auto spread = static_cast<float>(1 / freedom_);
    float squares[kTileRows] = {};
    for (size_t k = 0; k < classes_.size(); ++k) {
      const Ellipsoid& ellipsoid = classes_[k];
      squared_lengths(shared_ ? nullptr : whitenings_[k], shared_ ? white.data() : tile.cells.data(), centres_[k], rows,
                      squares);
      const auto peak = static_cast<float>(peaks_.back() + ellipsoid.log_scale);
      add_bell_scores({peak, power, static_cast<float>(ellipsoid.doubt), spread}, squares, rows,
                      scores + k * kTileRows);
    }
  }

  void add_incomplete(const std::vector<double>& row, float* scores) const {
    thread_local std::vector<double> squares, log_determinants;
    squares.resize(classes_.size());
    log_determinants.resize(classes_.size());
    if (shared_ || classes_.size() == 1) {
      const Covariance& covariance = *classes_[0].covariance;
      const Covariance::Gap gap = covariance.gap_in(row);
      std::fill(log_determinants.begin(), log_determinants.end(), gap.precision.log_determinant());
      std::vector<double> filled;
      for (size_t k = 0; k < classes_.size(); ++k) {
        filled = row;
        covariance.fill(classes_[k].mean, gap, filled);
        squares[k] = covariance.square(classes_[k].mean, filled);
      }
    } else {
      std::call_once(has_gaps_, [&] { gaps_ = std::make_unique<GapSquares>(classes_); });
      gaps_->measure(row, squares, log_determinants);
    }
    const auto known = static_cast<size_t>(std::ranges::count_if(row, [](double value) { return !std::isnan(value); }));
    for (size_t k = 0; k < classes_.size(); ++k) {
      const double square = squares[k] + classes_[k].doubt;
      const double fall =
          std::isinf(freedom_) ? square : (freedom_ + static_cast<double>(known)) * std::log1p(square / freedom_);
      scores[k * kTileRows] +=
          static_cast<float>(peaks_[known] + classes_[k].log_scale - (log_determinants[k] + fall) / 2);
    }
  }

  std::vector<RealFeature> features_;
  std::vector<Ellipsoid> classes_;
  double freedom_;
  bool shared_;
  std::vector<std::vector<float>> centres_;  // Whitened, if the covariance is shared.
  std::vector<const Projection*> whitenings_;
  std::vector<double> peaks_;  // By the number of known values.
  mutable std::once_flag has_gaps_;
  mutable std::unique_ptr<GapSquares> gaps_;
};

class EllipsoidConditionals final : public Conditionals {
 public:
  EllipsoidConditionals(const Schema& schema, std::vector<RealFeature> features, std::vector<Ellipsoid> classes,
                        double freedom)
      : schema_(&schema), features_(std::move(features)), classes_(std::move(classes)), freedom_(freedom) {}

  const std::vector<Ellipsoid>& classes() const { return classes_; }

  Marginal given(uint32_t code, size_t k, const Block& block, size_t row) const override {
    std::vector<double> values(features_.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = i == code ? NAN : block.number(features_[i], row);
    const Conditioned known = condition(k, values);
    std::vector<double> unit(known.gap.missing.size());
    unit[std::find(known.gap.missing.begin(), known.gap.missing.end(), code) - known.gap.missing.begin()] = 1;
    known.gap.precision.solve_lower(unit);
    const double variance = known.widening * std::inner_product(unit.begin(), unit.end(), unit.begin(), 0.0);
    return {{},
            bell_shape(schema_->scale_of(features_[code]), features_[code].logarithm,
                       {values[code], std::sqrt(variance), known.freedom})};
  }

  void draw(size_t k, Random& random, std::span<double> values) const override {
    std::vector<double> row;
    for (const RealFeature& feature : features_) {
      const NumericScale& scale = schema_->scale_of(feature);
      const double value = values[feature.column];
      row.push_back(std::isnan(value) || value == scale.spike ? NAN
                    : feature.logarithm                       ? scale.standard_logarithm(value)
                                                              : scale.standard(value));
    }
    const Conditioned known = condition(k, row);
    std::vector<double> noise(known.gap.missing.size());
    for (double& value : noise) value = standard_normal(random);
    known.gap.precision.solve_upper(noise);
    const double half = known.freedom / 2;
    const double hidden =
        std::isinf(half) ? 1 : boost::math::gamma_p_inv(half, std::max(random.uniform(), 1e-12)) / half;
    for (size_t a = 0; a < noise.size(); ++a) {
      const RealFeature& feature = features_[known.gap.missing[a]];
      const double standard = row[known.gap.missing[a]] + noise[a] * std::sqrt(known.widening / hidden);
      if (std::isnan(values[feature.column]))
        values[feature.column] = schema_->scale_of(feature).value_of(standard, feature.logarithm);
    }
  }

 private:
  struct Conditioned {
    Covariance::Gap gap;
    double freedom;
    double widening;  // Under heavy tails, known values that lie far out widen the rest.
  };

  // Fills the row.
  Conditioned condition(size_t k, std::span<double> row) const {
    const Ellipsoid& ellipsoid = classes_[k];
    Conditioned known{ellipsoid.covariance->gap_in(row), freedom_, 1};
    ellipsoid.covariance->fill(ellipsoid.mean, known.gap, row);
    known.freedom += static_cast<double>(row.size() - known.gap.missing.size());
    if (!std::isinf(freedom_))
      known.widening = (freedom_ + ellipsoid.covariance->square(ellipsoid.mean, row)) / known.freedom;
    return known;
  }

  const Schema* schema_;
  std::vector<RealFeature> features_;
  std::vector<Ellipsoid> classes_;
  double freedom_;
};

}  // namespace

Cholesky sturdy_cholesky(const std::vector<double>& lower, size_t size) {
  Cholesky factor(lower, size);
  for (double ridge = 1e-9; !factor.positive_definite(); ridge *= 100) {
    if (ridge > 1e9) throw InputError("a covariance matrix is not positive definite");
    std::vector<double> matrix = lower;
    for (size_t i = 0; i < size; ++i) matrix[i * (size + 1)] += ridge * (std::abs(matrix[i * (size + 1)]) + ridge);
    factor = {matrix, size};
  }
  return factor;
}

Covariance::Covariance(const std::vector<double>& lower, size_t size) : factor_(sturdy_cholesky(lower, size)) {}

const Projection& Covariance::whitening() const {
  std::call_once(has_whitening_, [&] {
    const std::vector<double> matrix = factor_.whitening();
    whitening_ = {matrix, size(), true};
    precision_diagonal_.resize(size());
    for (size_t i = 0; i < size(); ++i) {
      for (size_t j = 0; j <= i; ++j) precision_diagonal_[j] += matrix[i * size() + j] * matrix[i * size() + j];
    }
  });
  return whitening_;
}

const std::vector<double>& Covariance::precision_diagonal() const {
  whitening();
  return precision_diagonal_;
}

const std::vector<double>& Covariance::precision() const {
  std::call_once(has_precision_, [&] { precision_ = factor_.inverse(); });
  return precision_;
}

double Covariance::Gap::entropy() const {
  return (static_cast<double>(missing.size()) * (1 + std::log(2 * std::numbers::pi)) - precision.log_determinant()) / 2;
}

Covariance::Gap Covariance::gap_in(std::span<const double> row) const {
  Gap gap;
  gap.missing.reserve(size());
  for (uint32_t i = 0; i < size(); ++i) {
    if (std::isnan(row[i])) gap.missing.push_back(i);
  }
  const std::vector<double>& all = precision();
  std::vector<double> block;
  block.reserve(gap.missing.size() * gap.missing.size());
  for (const size_t i : gap.missing) {
    for (const size_t j : gap.missing) block.push_back(all[i * size() + j]);
  }
  gap.precision = sturdy_cholesky(block, gap.missing.size());
  return gap;
}

void Covariance::fill(std::span<const double> mean, const Gap& gap, std::span<double> row) const {
  for (const size_t i : gap.missing) row[i] = mean[i];
  std::vector<double> pulls(gap.missing.size());
  for (size_t a = 0; a < pulls.size(); ++a) {
    const double* own = &precision()[gap.missing[a] * size()];
    for (size_t j = 0; j < size(); ++j) pulls[a] -= own[j] * (row[j] - mean[j]);
  }
  gap.precision.solve(pulls);
  for (size_t a = 0; a < pulls.size(); ++a) row[gap.missing[a]] += pulls[a];
}

double Covariance::square(std::span<const double> mean, std::span<const double> row) const {
  std::vector<double> white(size());
  for (size_t i = 0; i < size(); ++i) white[i] = row[i] - mean[i];
  factor_.solve_lower(white);
  return std::inner_product(white.begin(), white.end(), white.begin(), 0.0);
}

JointTile& JointTile::of(const Block& block, size_t start, std::span<const RealFeature> features) {
  thread_local JointTile tile;
  tile.size = features.size();
  tile.cells.resize(tile.size * kTileRows);
  float checks[kTileRows] = {};
  for (size_t i = 0; i < tile.size; ++i) {
    const float* cells = block.cells<float>(features[i].offset) + start;
    std::copy_n(cells, kTileRows, &tile.cells[i * kTileRows]);
    for (size_t row = 0; row < kTileRows; ++row) checks[row] += cells[row];
  }
  for (size_t row = 0; row < kTileRows; ++row) tile.incomplete[row] = std::isnan(checks[row]);
  return tile;
}

std::vector<double> JointTile::row(size_t number) const {
  std::vector<double> values(size);
  for (size_t i = 0; i < size; ++i) values[i] = cells[i * kTileRows + number];
  return values;
}

void JointTile::set_row(size_t number, std::span<const double> values) {
  for (size_t i = 0; i < size; ++i) cells[i * kTileRows + number] = static_cast<float>(values[i]);
}

// Filled values may lie further out than any that was seen, and hidden scales may be above 1.
double products_grid(const Rounding& rounding, std::span<const Code> codes) {
  double grid = 0;
  for (const Code& code : codes) grid = std::max(grid, 8 * rounding.real[code.real]);
  return grid;
}

void add_gap_products(const Covariance::Gap& gap, double weight, double grid, double* sums) {
  const std::vector<double> covariance = gap.precision.inverse();
  for (size_t a = 0; a < gap.missing.size(); ++a) {
    for (size_t b = 0; b <= a; ++b)
      sums[product_place(gap.missing[a], gap.missing[b])] +=
          Rounding::to_grid(weight * covariance[a * gap.missing.size() + b], grid);
  }
}

double missing_share(const Background& background, std::span<const RealFeature> features) {
  double complete = 1;
  for (const RealFeature& feature : features)
    complete *= background.total.of(0)[feature.slot] / background.total.mass(0);
  return 1 - complete;
}

std::shared_ptr<const TileScorer> ellipsoid_scorer(std::vector<RealFeature> features, std::vector<Ellipsoid> classes,
                                                   double freedom) {
  return std::make_shared<EllipsoidScorer>(std::move(features), std::move(classes), freedom);
}

std::unique_ptr<const Conditionals> ellipsoid_conditionals(const Schema& schema, std::vector<RealFeature> features,
                                                           std::vector<Ellipsoid> classes, double freedom) {
  return std::make_unique<EllipsoidConditionals>(schema, std::move(features), std::move(classes), freedom);
}

const std::vector<Ellipsoid>& ellipsoids_of(const Conditionals& conditionals) {
  return dynamic_cast<const EllipsoidConditionals&>(conditionals).classes();
}

}  // namespace sortal
