#include "kernels/components/gaussian/total_scatter.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/errors.h"
#include "kernels/components/gaussian/wishart.h"
#include "kernels/components/normal_prior.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

constexpr int kFillingPasses = 4;
// Each strength that is tried takes a factorisation, so wider tables get the one that usually suits them.
constexpr size_t kMostColumnsForALadder = 512;

// Its sums are the entropy of the missing values, and then the products of the features and a last constant 1.
class TotalSummer final : public TileSummer {
 public:
  TotalSummer(std::span<const RealFeature> features, std::span<const double> mean, const Covariance* fill, double grid,
              double counts_grid)
      : features_(features), mean_(mean), fill_(fill), grid_(grid), entropy_grid_(counts_grid * 0x1p16) {}

  void add(const TileClasses& tile) const override {
    const JointTile& joint = JointTile::of(tile.block, tile.start, features_);
    const TileClasses::Class& all = tile.classes[0];
    const size_t width = whole_panels(joint.size + 1);
    std::vector<double> rows(all.rows.size() * width);
    const double* vectors[kTileRows];
    double weights[kTileRows];
    for (size_t at = 0; at < all.rows.size(); ++at) {
      weights[at] = all.rows[at].weight;
      std::vector<double> values = joint.row(all.rows[at].row);
      if (joint.incomplete[all.rows[at].row]) {
        const Covariance::Gap gap = fill_->gap_in(values);
        fill_->fill(mean_, gap, values);
        add_gap_products(gap, weights[at], grid_, all.own + 1);
        all.own[0] += Rounding::to_grid(weights[at] * gap.entropy(), entropy_grid_);
      }
      values.push_back(1);
      std::transform(values.begin(), values.end(), &rows[at * width],
                     [](double value) { return kTieBreaker * static_cast<float>(value); });
      vectors[at] = &rows[at * width];
    }
    add_products({vectors, all.rows.size()}, weights, joint.size + 1, grid_, all.own + 1);
  }

 private:
  std::span<const RealFeature> features_;
  std::span<const double> mean_;
  const Covariance* fill_;
  double grid_, entropy_grid_;
};

}  // namespace

void TotalScatter::set_features(const Schema& schema, std::span<const uint32_t> real_features) {
  numbers.assign(real_features.begin(), real_features.end());
  for (const uint32_t number : numbers) features.push_back(schema.real()[number]);
}

TotalScatter::TotalScatter(const Shards& rows, std::span<const uint32_t> real_features) {
  const Schema& schema = rows.schema();
  const Background& background = rows.background();
  set_features(schema, real_features);
  const size_t size = features.size();
  const double mass = background.total.mass(0);
  incomplete = missing_share(background, features);

  // The first guess has independent columns.
  std::vector<double> mean(size);
  std::vector<double> roundings(size);
  matrix.resize(size * size);
  double grid = 0;
  for (size_t i = 0; i < size; ++i) {
    const Moments moments = Moments::of(&background.total.of(0)[features[i].slot]);
    mean[i] = moments.sum / (moments.count + 1e-9);
    roundings[i] = rounding_variance(schema.scale_of(features[i]), features[i].logarithm, mean[i]);
    matrix[i * (size + 1)] =
        mass * (std::max(moments.scatter(), 0.0) / (moments.count + 1e-9) + roundings[i] + mean[i] * mean[i]);
    for (size_t j = 0; j < i; ++j) matrix[i * size + j] = mass * mean[i] * mean[j];
    grid = std::max(grid, 8 * background.rounding.real[numbers[i]]);
  }
  degrees = mass;
  for (int pass = 0; pass < (incomplete > 0 ? kFillingPasses : 1); ++pass) {
    if (incomplete > 0) {
      fill_mean_ = mean;
      fill_matrix_ = matrix;
      add_outer_products(mean, size, -mass, fill_matrix_);
      for (double& value : fill_matrix_) value /= degrees;
      fill_ = std::make_shared<Covariance>(fill_matrix_, size);
    }
    Summing summing(background.rounding);
    summing.own_slots = 1 + products_size(size + 1);
    summing.own = {
        {0, std::make_shared<TotalSummer>(features, fill_mean_, fill_.get(), grid, background.rounding.counts)}};
    const Statistics sums = rows.count({}, 1, summing);
    const double* products = &sums.of(0)[schema.slots() + 1];
    for (size_t i = 0; i < size; ++i) {
      std::copy_n(products + product_place(i, 0), i + 1, &matrix[i * size]);
      matrix[i * (size + 1)] += mass * roundings[i];
      mean[i] = products[product_place(size, i)] / mass;
    }
    choose_prior(mass, mean);
    nats -= products[-1];
  }
}

// The prior's scatter is diagonal: the variance of each column given the others, times its degrees.
void TotalScatter::choose_prior(double mass, std::span<const double> mean) {
  constexpr double kNatsForAVariance = 3;
  const size_t size = features.size();
  const auto columns = static_cast<double>(size);
  std::vector<double> ridged = matrix;
  for (size_t i = 0; i < size; ++i)
    ridged[i * (size + 1)] +=
        (ridged[i * (size + 1)] - mass * mean[i] * mean[i]) * std::pow(columns / (mass + columns), 2);
  std::vector<double> variances = Covariance(ridged, size).precision_diagonal();
  for (double& variance : variances) variance = 1 / (variance * std::max(mass - columns, mass / 2));

  const std::vector<double> products = std::move(matrix);
  double shortest = INFINITY;
  for (const double strength :
       size > kMostColumnsForALadder ? std::vector{columns} : std::vector{2.0, columns, 4 * columns}) {
    const double prior_degrees = strength + columns - 1;
    std::vector<double> sum = products;
    double constant = wishart_size_nats(prior_degrees, mass, size) + kNatsForAVariance * (columns + 1);
    for (size_t i = 0; i < size; ++i) {
      sum[i * (size + 1)] += prior_degrees * variances[i];
      constant -= prior_degrees / 2 * std::log(prior_degrees * variances[i]);
    }
    Cholesky trial = sturdy_cholesky(sum, size);
    const double length = constant + (prior_degrees + mass) / 2 * trial.log_determinant();
    if (length >= shortest) break;
    shortest = length;
    matrix = std::move(sum);
    factor = std::move(trial);
    degrees = prior_degrees + mass;
    nats = constant;
  }
}

TotalScatter::TotalScatter(const Schema& schema, const Record& record) {
  set_features(schema, recorded_numbers(record, "features", schema.real().size()));
  const size_t size = features.size();
  matrix = recorded(record, "scatter", size * size);
  degrees = recorded(record, "degrees", 1)[0];
  nats = recorded(record, "nats", 1)[0];
  incomplete = recorded(record, "incomplete", 1)[0];
  if (size == 0 || degrees < static_cast<double>(size)) throw InputError("its shared covariance is not valid");
  factor = sturdy_cholesky(matrix, size);
  fill_mean_ = recorded(record, "fill_mean", incomplete > 0 ? size : 0);
  fill_matrix_ = recorded(record, "fill_covariance", fill_mean_.size() * size);
  if (incomplete > 0) fill_ = std::make_shared<Covariance>(fill_matrix_, size);
}

Record TotalScatter::save() const {
  return {{"features", {numbers.begin(), numbers.end()}},
          {"scatter", matrix},
          {"degrees", {degrees}},
          {"nats", {nats}},
          {"incomplete", {incomplete}},
          {"fill_mean", fill_mean_},
          {"fill_covariance", fill_matrix_}};
}

const JointTile& TotalScatter::filled_tile(const Block& block, size_t start) const {
  JointTile& tile = JointTile::of(block, start, features);
  for (size_t row = 0; row < kTileRows; ++row) {
    if (!tile.incomplete[row]) continue;
    std::vector<double> values = tile.row(row);
    if (fill_) fill_->fill(fill_mean_, fill_->gap_in(values), values);
    // The rows that it was summed on had no gaps, so this one is of other rows, and the centre will do.
    std::replace_if(
        values.begin(), values.end(), [](double value) { return std::isnan(value); }, 0.0);
    tile.set_row(row, values);
  }
  return tile;
}

}  // namespace sortal
