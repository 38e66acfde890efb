#include "kernels/components/gaussian/shared_gaussian.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/gaussian/total_scatter.h"
#include "kernels/components/residuals.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

// With fewer columns, a covariance for each class is as quick, and can be made to share one.
constexpr size_t kFewestSharedColumns = 9;
constexpr double kStrongestSharedMean = 8;

double dot(std::span<const double> a, const double* b) { return std::inner_product(a.begin(), a.end(), b, 0.0); }

// A class's own sums are its rows, and then each feature's sum.
class MeansSummer final : public TileSummer {
 public:
  MeansSummer(std::shared_ptr<const TotalScatter> total, double grid) : total_(std::move(total)), grid_(grid) {}

  void add(const TileClasses& tile) const override {
    const JointTile& joint = total_->filled_tile(tile.block, tile.start);
    const size_t width = whole_panels(joint.size + 1);
    thread_local std::vector<double> room;
    room.resize((kTileRows + 1) * width);
    turn_cells(joint.cells.data(), joint.size, 1, room.data());
    double* sums = &room[kTileRows * width];
    for (const TileClasses::Class& own : tile.classes) {
      std::fill_n(sums, width, 0.0);
      add_weighted_rows(room.data(), width, own.rows, grid_, sums);
      for (const TileWeight& row : own.rows) own.own[0] += row.weight;
      for (size_t i = 0; i < joint.size; ++i) own.own[1 + i] += sums[i];
    }
  }

 private:
  std::shared_ptr<const TotalScatter> total_;
  double grid_;
};

// Under one covariance, the differences between classes are linear in the row.
class LinearScorer final : public TileScorer {
 public:
  LinearScorer(std::shared_ptr<const TotalScatter> total, Projection directions)
      : total_(std::move(total)), directions_(std::move(directions)) {}

  void add(const Block& block, size_t start, size_t rows, size_t /*lanes*/, float* scores) const override {
    thread_local std::vector<float> projected;
    projected.resize(whole_panels(directions_.outputs) * kTileRows);
    project(directions_, total_->filled_tile(block, start).cells.data(), rows, projected.data());
    for (size_t k = 0; k < directions_.outputs; ++k) {
      for (size_t row = 0; row < rows; ++row) scores[k * kTileRows + row] += projected[k * kTileRows + row];
    }
  }
  bool by_class() const override { return true; }

 private:
  std::shared_ptr<const TotalScatter> total_;
  Projection directions_;
};

// The scatter within classes is A = T - B, where T = L L' is the total and B that of the means. The length has
// ln det A, which is concave in B, so its tangent at the classes of the last refit is a bound that adds up over
// classes.
class SharedGaussian final : public Component {
 public:
  // `spread` has a vector for each of those classes, and B is the sum of their outer products.
  SharedGaussian(const Schema& schema, std::shared_ptr<const TotalScatter> total, double mean_strength,
                 std::vector<double> spread)
      : Component(schema), total_(std::move(total)), mean_strength_(mean_strength), spread_(std::move(spread)) {
    add_real_codes(total_->numbers, "normal", "log-normal");
    const size_t count = spread_.size() / size();
    std::vector<double> white = spread_;
    total_->factor.solve_lower(white);
    // The inverse of I - Z Z' comes from the smaller of two matrices: by Woodbury's identity, or as it is.
    const size_t side = std::min(count, size());
    woodbury_ = count < size();
    std::vector<double> rest(side * side);
    for (size_t i = 0; i < side; ++i) rest[i * (side + 1)] = 1;
    std::vector<double> across = transposed(white, size());
    add_outer_products(woodbury_ ? across : white, side, -1, rest);
    const Cholesky factor = sturdy_cholesky(rest, side);
    if (woodbury_) factor.solve_lower(across);
    lift_ = woodbury_ ? transposed(across, side) : factor.whitening();
    const double trace = dot(lift_, lift_.data()) - (woodbury_ ? 0 : static_cast<double>(size()));
    tangent_nats_ = total_->degrees / 2 * (total_->factor.log_determinant() + factor.log_determinant() + trace);
  }

  const char* family() const override { return kSharedCovariance; }
  bool joint() const override { return true; }
  Record save() const override {
    Record record = total_->save();
    record.insert({{"mean_strength", {mean_strength_}}, {"spread", spread_}});
    return record;
  }

  size_t slots() const override { return 1 + size(); }
  std::shared_ptr<const TileSummer> summer(const Classes& /*guess*/, const Rounding& rounding) const override {
    return std::make_shared<MeansSummer>(total_, products_grid(rounding, codes_));
  }
  bool may_extrapolate(ClassSums now, ClassSums ahead) const override { return ahead.own[0] > now.own[0] / 4; }

  void add_costs(ClassSums sums, CodeList /*codes*/, double* costs) const override {
    const std::vector<double> white = whitened(mean(sums));
    costs[0] += (static_cast<double>(size()) * std::log(strength(sums) / mean_strength_) -
                 strength(sums) * dot(white, white.data())) /
                2;
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    costs[0] += total_->nats + tangent_nats_;
    return Component::close(background, classes, costs) + background.flag_nats[size()];
  }
  ComponentPtr refit(const Background& /*background*/, const Classes& classes, Refit /*depth*/) const override {
    double squares = 0;
    for (size_t k = 0; k < classes.size(); ++k) {
      const std::vector<double> white = whitened(mean(classes[k]));
      squares += dot(white, white.data()) + static_cast<double>(size()) / strength(classes[k]);
    }
    const double next = std::min(static_cast<double>(classes.size() * size()) / squares, kStrongestSharedMean);
    std::vector<double> spread;
    for (size_t k = 0; k < classes.size(); ++k) {
      const double* own = classes[k].own;
      for (size_t i = 0; i < size(); ++i) spread.push_back(own[1 + i] / std::sqrt(std::max(own[0], 0.0) + next));
    }
    return std::make_shared<SharedGaussian>(schema(), total_, next, std::move(spread));
  }
  ComponentPtr for_rows(const Shards& rows) const override {
    return std::make_shared<SharedGaussian>(schema(), std::make_shared<TotalScatter>(rows, total_->numbers),
                                            mean_strength_, std::vector<double>());
  }

  void compile(const Classes& classes, CodeList /*codes*/, ClassTables& tables) const override {
    for (size_t k = 0; k < classes.size(); ++k)
      tables.discount_own(k, static_cast<double>(size()) / strength(classes[k]));
    if (tables.scoring.fits)
      return tables.scorers.push_back(ellipsoid_scorer(total_->features, ellipsoids(classes), INFINITY));
    std::vector<double> directions;
    for (size_t k = 0; k < classes.size(); ++k) {
      const std::vector<double> white = whitened(mean(classes[k]));
      tables.base[k] -=
          static_cast<float>((dot(white, white.data()) + static_cast<double>(size()) / strength(classes[k])) / 2);
      const size_t first = directions.size();
      const size_t plain = woodbury_ ? size() : 0;
      directions.resize(first + size());
      std::copy_n(white.begin(), plain, &directions[first]);
      for (size_t row = 0; plain + row < white.size(); ++row) {
        for (size_t i = 0; i < size(); ++i) directions[first + i] += white[plain + row] * lift_[row * size() + i];
      }
    }
    for (double& value : directions) value *= std::sqrt(total_->degrees);
    total_->factor.solve_upper(directions);
    tables.scorers.push_back(std::make_shared<LinearScorer>(total_, Projection(directions, size(), false)));
  }
  void locate(ClassSums sums, CodeList /*codes*/, std::vector<float>& point) const override {
    for (const double value : whitened(mean(sums))) point.push_back(static_cast<float>(value / std::numbers::sqrt2));
  }
  double parameters(CodeList /*codes*/) const override { return static_cast<double>(size()); }
  ComponentWork work() const override {
    const auto columns = static_cast<double>(size());
    const double gaps = total_->incomplete * (300 + 0.05 * columns * columns);
    return {0.2 + 0.03 * columns + gaps / 8, 0.4 * columns + gaps, 1000 + 0.3 * columns * columns};
  }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    double scatter = total_->matrix[code * (size() + 1)];
    for (size_t at = code; at < spread_.size(); at += size()) scatter -= spread_[at] * spread_[at];
    return {{},
            bell_shape(scale_of(code), real_of(code).logarithm,
                       {sums.own[1 + code] / strength(sums), std::sqrt(scatter / predictive_degrees())})};
  }
  std::unique_ptr<const Conditionals> conditionals(const Classes& classes) const override {
    return ellipsoid_conditionals(schema(), total_->features, ellipsoids(classes), INFINITY);
  }

 private:
  static std::vector<double> transposed(const std::vector<double>& matrix, size_t width) {
    std::vector<double> turned(matrix.size());
    for (size_t at = 0; at < matrix.size(); ++at)
      turned[at % width * (matrix.size() / width) + at / width] = matrix[at];
    return turned;
  }

  size_t size() const { return total_->features.size(); }
  double predictive_degrees() const { return total_->degrees - static_cast<double>(size()) + 1; }
  double strength(ClassSums sums) const { return std::max(sums.own[0], 0.0) + mean_strength_; }
  std::vector<double> mean(ClassSums sums) const {
    std::vector<double> values(sums.own + 1, sums.own + 1 + size());
    for (double& value : values) value /= strength(sums);
    return values;
  }
  // Its squared length is that of the vector under the expected precision.
  std::vector<double> whitened(std::vector<double> values) const {
    total_->factor.solve_lower(values);
    for (double& value : values) value *= std::sqrt(total_->degrees);
    std::vector<double> white = woodbury_ ? values : std::vector<double>();
    for (size_t at = 0; at < lift_.size(); at += size()) white.push_back(dot(values, &lift_[at]));
    return white;
  }

  std::vector<Ellipsoid> ellipsoids(const Classes& classes) const {
    std::call_once(has_within_, [&] {
      std::vector<double> matrix = total_->matrix;
      add_outer_products(spread_, size(), -1, matrix);
      for (double& value : matrix) value /= predictive_degrees();
      within_ = std::make_shared<Covariance>(matrix, size());
    });
    std::vector<Ellipsoid> all;
    for (size_t k = 0; k < classes.size(); ++k)
      all.push_back({mean(classes[k]), within_, -within_->factor().log_determinant() / 2});
    return all;
  }

  std::shared_ptr<const TotalScatter> total_;
  double mean_strength_;
  std::vector<double> spread_;
  // The inverse of L^-1 A L'^-1 is U'U, plus the identity if `woodbury_`. This holds the rows of U.
  std::vector<double> lift_;
  bool woodbury_;
  double tangent_nats_;
  mutable std::once_flag has_within_;
  mutable std::shared_ptr<const Covariance> within_;
};

ComponentPtr load_shared_gaussian(const Schema& schema, const Record& record) {
  auto total = std::make_shared<TotalScatter>(schema, record);
  const double strength = recorded(record, "mean_strength", 1)[0];
  const std::vector<double>& spread = recorded(record, "spread");
  if (strength <= 0 || spread.size() % total->features.size() != 0)
    throw InputError("its shared covariance is not valid");
  return std::make_shared<SharedGaussian>(schema, std::move(total), strength, spread);
}

std::vector<Proposal> propose_shared_gaussian(const Evidence& evidence) {
  const Structure& structure = evidence.structure;
  if (!evidence.choices.covariance || structure.schema().real().size() < kFewestSharedColumns) return {};
  std::vector<uint32_t> features = Residuals(evidence).correlated();
  features.resize(std::min(features.size(), kMostJointColumns));
  const std::optional<size_t> present = structure.find(kSharedCovariance);
  const auto known = [](uint32_t feature, const Code& code) { return feature == code.real; };
  if (features.size() < kFewestSharedColumns ||
      (present && std::ranges::equal(features, structure.components()[*present]->codes(), known)))
    return {};
  // Classes that have been seen to differ in their covariances will not come to share one.
  const std::optional<size_t> own = structure.find(kCovariance);
  if (own && !shares_covariance(*structure.components()[*own], evidence.statistics)) return {};
  evidence.add_work(std::pow(static_cast<double>(features.size()), 2) *
                    (0.06 * static_cast<double>(evidence.rows.rows()) + 0.3 * static_cast<double>(features.size())));
  return {{"shared covariance", structure.with(shared_gaussian(evidence.rows, features)), !present && !own}};
}

}  // namespace

ComponentPtr shared_gaussian(const Shards& rows, std::span<const uint32_t> features) {
  return std::make_shared<SharedGaussian>(rows.schema(), std::make_shared<TotalScatter>(rows, features), 1,
                                          std::vector<double>());
}

Family shared_gaussian_family() { return {kSharedCovariance, load_shared_gaussian, propose_shared_gaussian}; }

}  // namespace sortal
