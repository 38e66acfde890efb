#include "kernels/components/gaussian/gaussians.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/base/special_functions.h"
#include "kernels/components/gaussian/ellipsoid.h"
#include "kernels/components/gaussian/shared_gaussian.h"
#include "kernels/components/gaussian/wishart.h"
#include "kernels/components/normal_prior.h"
#include "kernels/components/residuals.h"
#include "kernels/components/tails.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

// A class's own sums: these, and then the products of the features and a last constant 1, weighted by hidden scales.
enum GaussianSlot : uint8_t { kRowCount, kRowLogScales, kRowNats, kFirstProduct };

// Whether estimates are under the prior, or are the likeliest: with a covariance for each class, or with one for all.
enum class Likeliest : uint8_t { kNo, kByClass, kPooled };

class GaussianSummer final : public TileSummer {
 public:
  // `guess` is called, once, only if the sums need one.
  GaussianSummer(std::vector<RealFeature> features, std::function<std::vector<Ellipsoid>()> guess, double freedom,
                 double grid, double counts_grid)
      : features_(std::move(features)),
        make_guess_(std::move(guess)),
        freedom_(freedom),
        grid_(grid),
        nats_grid_(counts_grid * 0x1p12) {
    for (size_t known = 0; known <= features_.size() && !std::isinf(freedom); ++known)
      scales_.emplace_back(freedom, known);
  }

  void add(const TileClasses& tile) const override {
    const size_t size = features_.size();
    const size_t width = whole_panels(size + 1);
    const JointTile& joint = JointTile::of(tile.block, tile.start, features_);
    const bool gaps = std::count(joint.incomplete, joint.incomplete + kTileRows, true) > 0;
    // The tile's rows, and then room for as many filled ones.
    thread_local std::vector<double> room;
    thread_local ScaledRows scaled;
    room.resize(2 * kTileRows * width);
    turn_cells(joint.cells.data(), size, kTieBreaker, room.data());
    if (!scales_.empty()) find_scales(joint, tile, scaled);
    size_t first = 0;
    for (const TileClasses::Class& own : tile.classes) {
      const double* vectors[kTileRows];
      double weights[kTileRows];
      double count = 0;
      for (size_t at = 0; at < own.rows.size(); ++at) {
        count += weights[at] = own.rows[at].weight;
        vectors[at] = &room[own.rows[at].row * width];
      }
      own.own[kRowCount] += count;
      for (size_t at = 0; gaps && at < own.rows.size(); ++at) {
        if (!joint.incomplete[own.rows[at].row]) continue;
        double* filled = &room[(kTileRows + at) * width];
        std::copy_n(vectors[at], width, filled);
        vectors[at] = filled;
        fill_gaps(joint, own.rows[at], own.own, filled, scaled, first + at);
      }
      if (!scales_.empty()) add_scales(scaled, first, own);
      add_products({vectors, own.rows.size()}, scales_.empty() ? weights : &scaled.scales[first], size + 1, grid_,
                   own.own + kFirstProduct);
      first += own.rows.size();
    }
  }

 private:
  struct Guess {
    Ellipsoid ellipsoid;
    std::vector<float> centre;
    const Projection* whitening;
  };

  const std::vector<Guess>& guesses() const {
    std::call_once(has_guess_, [&] {
      for (const Ellipsoid& one : make_guess_())
        guesses_.push_back({one, {one.mean.begin(), one.mean.end()}, &one.covariance->whitening()});
    });
    return guesses_;
  }

  // Those of incomplete rows are meaningless, until fill_gaps() mends them.
  void find_scales(const JointTile& joint, const TileClasses& tile, ScaledRows& scaled) const {
    constexpr size_t kFewColumns = 6;
    thread_local std::vector<float> cells;
    cells.resize(joint.cells.size());
    scaled.make_room(tile.pairs.size());
    const std::vector<Guess>& all = guesses();
    float squares[kTileRows] = {};
    size_t place = 0;
    for (const TileClasses::Class& own : tile.classes) {
      const Guess& guess = all[own.label];
      const size_t count = own.rows.size();
      // Measuring all the tile's rows may be quicker than gathering the class's.
      const bool gathers = count <= (joint.size <= kFewColumns ? kTileRows / 8 : kTileRows / 2);
      for (size_t i = 0; gathers && i < joint.size; ++i) {
        for (size_t at = 0; at < count; ++at) cells[i * kTileRows + at] = joint.cells[i * kTileRows + own.rows[at].row];
      }
      squared_lengths(guess.whitening, gathers ? cells.data() : joint.cells.data(), guess.centre,
                      gathers ? count : kTileRows, squares);
      const auto doubt = static_cast<float>(guess.ellipsoid.doubt);
      for (size_t at = 0; at < count; ++at, ++place) {
        scaled.squares[place] = squares[gathers ? at : own.rows[at].row] + doubt;
        scaled.weights[place] = own.rows[at].weight;
      }
    }
    expect_scales(scales_.back().term(), place, nats_grid_, scaled);
  }

  static void add_scales(const ScaledRows& scaled, size_t first, const TileClasses::Class& own) {
    double log_scales = 0;
    double nats = 0;
    for (size_t at = first; at < first + own.rows.size(); ++at) {
      log_scales += scaled.log_scales[at];
      nats += scaled.nats[at];
    }
    own.own[kRowLogScales] += log_scales;
    own.own[kRowNats] += nats;
  }

  // Missing values count by their conditional mean and covariance, less their entropy.
  void fill_gaps(const JointTile& joint, const TileWeight& pair, double* sums, double* filled, ScaledRows& scaled,
                 size_t place) const {
    const Ellipsoid& ellipsoid = guesses()[pair.label].ellipsoid;
    std::vector<double> values = joint.row(pair.row);
    const Covariance::Gap gap = ellipsoid.covariance->gap_in(values);
    ellipsoid.covariance->fill(ellipsoid.mean, gap, values);
    add_gap_products(gap, pair.weight, grid_, sums + kFirstProduct);
    sums[kRowNats] -= Rounding::to_grid(pair.weight * gap.entropy(), nats_grid_);
    for (const size_t i : gap.missing) filled[i] = kTieBreaker * values[i];
    if (scales_.empty()) return;
    const double square = ellipsoid.covariance->square(ellipsoid.mean, values) + ellipsoid.doubt;
    const HiddenScale::Expected hidden =
        scales_[joint.size - gap.missing.size()].at(square, std::log1p(square / freedom_));
    scaled.scales[place] = pair.weight * hidden.scale;
    scaled.log_scales[place] = Rounding::to_grid(pair.weight * hidden.log_scale, nats_grid_);
    scaled.nats[place] = Rounding::to_grid(pair.weight * hidden.nats, nats_grid_);
  }

  std::vector<RealFeature> features_;
  std::function<std::vector<Ellipsoid>()> make_guess_;
  double freedom_, grid_, nats_grid_;
  std::vector<HiddenScale> scales_;  // By the number of known values; none under the normal.
  mutable std::once_flag has_guess_;
  mutable std::vector<Guess> guesses_;
};

class Gaussians final : public Component {
 public:
  Gaussians(const Schema& schema, std::span<const uint32_t> features, double freedom, WishartPrior prior,
            double incomplete = 0)
      : Component(schema), freedom_(freedom), prior_(std::move(prior)), incomplete_(incomplete) {
    add_real_codes(features, normal() ? "normal" : "student-t", normal() ? "log-normal" : "log-student-t");
    for (const uint32_t feature : features) features_.push_back(schema.real()[feature]);
    metric_ = std::make_shared<Covariance>(prior_.scatter, size());
  }

  const char* family() const override { return kCovariance; }
  bool joint() const override { return true; }
  Record save() const override {
    return {{"features", saved_features()},      {"freedom", {normal() ? 0 : freedom_}},
            {"strength", {prior_.strength}},     {"mean_strength", {prior_.mean_strength}},
            {"full", {prior_.full ? 1.0 : 0.0}}, {"scatter", prior_.scatter},
            {"incomplete", {incomplete_}},       {"likeliest", {static_cast<double>(likeliest)}}};
  }
  double freedom() const { return freedom_; }
  const WishartPrior& prior() const { return prior_; }

  size_t slots() const override { return kFirstProduct + products_size(size() + 1); }
  bool needs_guess(const Background& background) const override {
    return !normal() || missing_share(background, features_) > 0;
  }
  std::shared_ptr<const TileSummer> summer(const Classes& guess, const Rounding& rounding) const override {
    const auto make_guess = [self = *this, statistics = guess.statistics, slot = guess.first_slot] {
      return self.ellipsoids({statistics, slot}, Estimate::kVariational);
    };
    return std::make_shared<GaussianSummer>(features_, make_guess, freedom_, products_grid(rounding, codes_),
                                            rounding.counts);
  }
  bool may_extrapolate(ClassSums now, ClassSums ahead) const override {
    const Scatter before = scatter(now);
    const Scatter after = scatter(ahead);
    std::vector<double> margin = prior_.posterior(after);
    for (size_t i = 0; i < margin.size(); ++i) margin[i] -= (before.matrix[i] + prior_.scatter[i]) / 4;
    return after.weight > before.weight / 4 && Cholesky(margin, size()).positive_definite();
  }

  void add_costs(ClassSums sums, CodeList /*codes*/, double* costs) const override {
    costs[0] += prior_.nats(scatter(sums)) + sums.own[kRowNats] + (normal() ? 0 : scale_sums(sums).nats(freedom_));
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    const double mass = background.total.mass(0);
    costs[0] += prior_.price(classes, mass) + (normal() ? 0 : freedom_nats(mass));
    return Component::close(background, classes, costs) + background.flag_nats[size()];
  }
  ComponentPtr refit(const Background& background, const Classes& classes, Refit depth) const override {
    if (depth == Refit::kStep && normal()) return nullptr;
    auto fitted = std::make_shared<Gaussians>(*this);
    fitted->incomplete_ = missing_share(background, features_);
    ScaleSums scales;
    std::vector<Scatter> all;
    for (size_t k = 0; k < classes.size(); ++k) {
      const ScaleSums own = scale_sums(classes[k]);
      scales = {scales.count + own.count, scales.scales + own.scales, scales.log_scales + own.log_scales};
      if (depth != Refit::kStep) all.push_back(scatter(classes[k]));
    }
    if (!normal()) fitted->freedom_ = scales.best_freedom();
    if (depth == Refit::kStep) return fitted;
    fitted->prior_ = prior_.refitted(all, depth);
    fitted->metric_ = std::make_shared<Covariance>(fitted->prior_.scatter, size());
    return fitted;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    const bool seeds = tables.scoring.lean > 0;
    tables.scorers.push_back(ellipsoid_scorer(features_,
                                              seeds ? seed_ellipsoids(classes, tables.scoring.lean)
                                                    : ellipsoids(classes, tables.scoring.estimate, tables.workers),
                                              freedom_));
    for (size_t k = 0; k < classes.size(); ++k) {
      const double mass = classes[k].mass();
      tables.discount_own(k, static_cast<double>(size()) / (mass + 1) + parameters(codes) / (mass + prior_.degrees()));
    }
  }
  void locate(ClassSums sums, CodeList /*codes*/, std::vector<float>& point) const override {
    const Scatter one = scatter(sums);
    std::vector<double> white = one.mean;
    metric_->factor().solve_lower(white);
    for (size_t i = 0; i < size(); ++i) {
      point.push_back(static_cast<float>(white[i] * std::sqrt(prior_.degrees() / 2)));
      point.push_back(static_cast<float>(std::log(variance(one, i)) / 2));
    }
  }
  double parameters(CodeList /*codes*/) const override { return static_cast<double>(size() * (size() + 3)) / 2; }
  ComponentWork work() const override {
    const auto columns = static_cast<double>(size());
    const double square = columns * columns;
    const double gaps = incomplete_ * (300 + 10 * columns + 0.3 * square);
    // Under heavy tails in few columns, many classes have a share of each row.
    const double tails = normal() ? 0 : 1 + 3 / columns;
    return {0.3 + 0.15 * columns + 0.011 * square + tails + gaps / 2,
            3 + 1.2 * columns + 0.025 * square + 5 * gaps + (normal() ? 0 : 5 + 0.5 * columns + 0.015 * square),
            800 + 6 * square + 0.05 * square * columns};
  }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    if (likeliest != Likeliest::kNo) {
      // A model then has its estimates in the table's sums.
      const Moments fitted = Moments::of(sums.table + features_[code].slot);
      const double count = fitted.count + kTrace;
      const double deviation = std::sqrt(std::max(fitted.scatter() / count, rounding(code, 0)));
      return {{}, bell_shape(scale_of(code), features_[code].logarithm, {fitted.sum / count, deviation})};
    }
    const Scatter one = scatter(sums);
    return {{},
            bell_shape(scale_of(code), features_[code].logarithm,
                       {one.mean[code], std::sqrt(variance(one, code)), freedom_})};
  }
  std::unique_ptr<const Conditionals> conditionals(const Classes& classes) const override {
    return ellipsoid_conditionals(schema(), features_, ellipsoids(classes, Estimate::kPredictive), freedom_);
  }

  void state(double mass, std::span<const double> mean, std::span<const double> covariance,
             std::span<double> own) const {
    double* products = &own[kFirstProduct];
    own[kRowCount] = products[product_place(size(), size())] = mass;
    const double strength = mass + prior_.mean_strength;
    for (size_t i = 0; i < size(); ++i) {
      products[product_place(size(), i)] = strength * mean[i];
      for (size_t j = 0; j <= i; ++j) {
        products[product_place(i, j)] = covariance[i * size() + j] / predictive_factor({mass, mass, {}, {}}) -
                                        prior_.scatter[i * size() + j] + strength * mean[i] * mean[j];
      }
      products[product_place(i, i)] -= mass * rounding(i, mean[i]);
    }
  }

  Likeliest likeliest = Likeliest::kNo;

 private:
  size_t size() const { return features_.size(); }
  bool normal() const { return std::isinf(freedom_); }
  double rounding(size_t i, double mean) const { return rounding_variance(scale_of(i), features_[i].logarithm, mean); }
  ScaleSums scale_sums(ClassSums sums) const {
    return {sums.own[kRowCount], sums.own[kFirstProduct + product_place(size(), size())], sums.own[kRowLogScales]};
  }
  double predictive_factor(const Scatter& one) const {
    return (1 + 1 / (prior_.mean_strength + one.weight)) / (prior_.strength + one.count);
  }
  double variance(const Scatter& one, size_t i) const {
    return (one.matrix[i * (size() + 1)] + prior_.scatter[i * (size() + 1)]) * predictive_factor(one);
  }

  // Each value's rounding is added to its square, so that neither ties nor exact relations can collapse a covariance.
  Scatter scatter(ClassSums sums) const {
    const double* products = sums.own + kFirstProduct;
    Scatter one{std::max(sums.own[kRowCount], 0.0), std::max(products[product_place(size(), size())], 0.0),
                std::vector<double>(size()), std::vector<double>(size() * size())};
    if (one.count == 0) return independent_scatter(sums, std::move(one));
    const double* linear = products + product_place(size(), 0);
    for (size_t i = 0; i < size(); ++i) {
      one.mean[i] = linear[i] / (one.weight + prior_.mean_strength);
      const double* row = products + product_place(i, 0);
      for (size_t j = 0; j <= i; ++j) one.matrix[i * size() + j] = row[j] - one.mean[i] * linear[j];
      one.matrix[i * (size() + 1)] += one.weight * rounding(i, one.mean[i]);
    }
    return one;
  }
  Scatter independent_scatter(ClassSums sums, Scatter one) const {
    one.count = one.weight = std::max(sums.mass(), 0.0);
    for (size_t i = 0; i < size(); ++i) {
      const Moments moments = Moments::of(sums.table + features_[i].slot);
      if (moments.count <= 0) continue;
      one.mean[i] = moments.sum / (moments.count + prior_.mean_strength);
      one.matrix[i * (size() + 1)] =
          one.count * (std::max(moments.scatter(), 0.0) / moments.count + rounding(i, one.mean[i]));
    }
    return one;
  }

  Ellipsoid ellipsoid(ClassSums sums, Estimate estimate) const {
    Scatter one = scatter(sums);
    std::vector<double> matrix = prior_.posterior(one);
    const double degrees = prior_.degrees() + one.count;
    const bool variational = estimate == Estimate::kVariational;
    for (double& value : matrix) value *= variational ? 1 / degrees : predictive_factor(one);
    Ellipsoid found{std::move(one.mean), std::make_shared<Covariance>(matrix, size())};
    found.log_scale = -found.covariance->factor().log_determinant() / 2;
    if (!variational) return found;
    found.doubt = static_cast<double>(size()) / (prior_.mean_strength + one.weight);
    const std::vector<double>& precisions = found.covariance->precision_diagonal();
    for (size_t i = 0; i < size(); ++i) {
      found.log_scale += (digamma((degrees - static_cast<double>(i)) / 2) - std::log(degrees / 2)) / 2;
      found.doubt += precisions[i] * rounding(i, found.mean[i]);
    }
    return found;
  }
  std::vector<Ellipsoid> ellipsoids(const Classes& classes, Estimate estimate, const Workers& workers = {}) const {
    if (likeliest != Likeliest::kNo) return likeliest_ellipsoids(classes);
    std::vector<Ellipsoid> all(classes.size());
    workers.for_items(all.size() * static_cast<size_t>(work().fit)).for_runs(all.size(), [&](size_t first, size_t end) {
      for (size_t k = first; k < end; ++k) all[k] = ellipsoid(classes[k], estimate);
    });
    return all;
  }
  Scatter plain_scatter(ClassSums sums) const {
    Scatter one = scatter(sums);
    if (sums.own[kRowCount] <= 0) return one;
    const double* products = sums.own + kFirstProduct;
    const double* linear = products + product_place(size(), 0);
    for (size_t i = 0; i < size(); ++i) {
      one.mean[i] = linear[i] / (one.weight + kTrace);
      for (size_t j = 0; j <= i; ++j)
        one.matrix[i * size() + j] = products[product_place(i, j)] - one.mean[i] * linear[j];
    }
    return one;
  }
  // A class that is thinner than the rounding of its values has an unbounded likelihood, and is given some width.
  std::shared_ptr<const Covariance> likeliest_covariance(Scatter one) const {
    for (double& value : one.matrix) value /= one.count + kTrace;
    const auto least = [&](size_t i) { return std::max(rounding(i, one.mean[i]), 1e-8); };
    std::vector<double> margin = one.matrix;
    for (size_t i = 0; i < size(); ++i) margin[i * (size() + 1)] -= least(i);
    const bool thin = !Cholesky(margin, size()).positive_definite();
    for (size_t i = 0; i < size() && thin; ++i) one.matrix[i * (size() + 1)] += least(i);
    return std::make_shared<Covariance>(one.matrix, size());
  }
  std::vector<Ellipsoid> likeliest_ellipsoids(const Classes& classes) const {
    Scatter pooled{0, 0, std::vector<double>(size()), std::vector<double>(size() * size())};
    std::vector<Ellipsoid> all;
    for (size_t k = 0; k < classes.size(); ++k) {
      const Scatter one = plain_scatter(classes[k]);
      pooled.count += one.count;
      std::ranges::transform(pooled.matrix, one.matrix, pooled.matrix.begin(), std::plus());
      all.push_back({one.mean, likeliest == Likeliest::kPooled ? nullptr : likeliest_covariance(one)});
    }
    const auto common = likeliest == Likeliest::kPooled ? likeliest_covariance(std::move(pooled)) : nullptr;
    for (Ellipsoid& one : all) {
      if (common) one.covariance = common;
      one.log_scale = -one.covariance->factor().log_determinant() / 2;
    }
    return all;
  }
  std::vector<Ellipsoid> seed_ellipsoids(const Classes& classes, double lean) const {
    const Statistics pooled = classes.statistics.pooled();
    const Ellipsoid whole = ellipsoid(Classes{pooled, classes.first_slot}[0], Estimate::kPredictive);
    std::vector<Ellipsoid> all(classes.size(), whole);
    for (size_t k = 0; k < all.size(); ++k) {
      const double* linear = classes[k].own + kFirstProduct + product_place(size(), 0);
      for (size_t i = 0; i < size() && linear[size()] > 0; ++i)
        all[k].mean[i] += (linear[i] / linear[size()] - whole.mean[i]) / lean;
    }
    return all;
  }

  std::vector<RealFeature> features_;
  double freedom_;
  WishartPrior prior_;
  std::shared_ptr<const Covariance> metric_;  // Of the prior's scatter.
  double incomplete_;                         // The share of the rows that miss a value, for work() alone.
};

ComponentPtr load_gaussians(const Schema& schema, const Record& record) {
  const std::vector<uint32_t> features = recorded_numbers(record, "features", schema.real().size());
  const auto number = [&](const char* key) { return recorded(record, key, 1)[0]; };
  WishartPrior prior{features.size(), number("strength"), number("mean_strength"), number("full") != 0};
  if (features.empty() || prior.strength <= 0 || prior.mean_strength <= 0 || number("freedom") < 0)
    throw InputError("the prior of its covariance is not valid");
  prior.set_scatter(recorded(record, "scatter", prior.size * prior.size));
  auto loaded = std::make_shared<Gaussians>(schema, features, number("freedom") == 0 ? INFINITY : number("freedom"),
                                            std::move(prior), number("incomplete"));
  if (record.contains("likeliest") && number("likeliest") != 0)
    loaded->likeliest = static_cast<Likeliest>(recorded_numbers(record, "likeliest", 3)[0]);
  return loaded;
}

std::vector<Proposal> propose_gaussians(const Evidence& evidence) {
  if (!evidence.choices.covariance) return {};
  const Structure& structure = evidence.structure;
  const Residuals residuals(evidence);
  const std::vector<uint32_t> correlated = residuals.correlated();
  const std::vector<uint32_t> heavy = residuals.heavy_tailed();
  // Columns whose tails are heavy in the same rows are not independent, even if they are not correlated.
  std::vector<uint32_t> both;
  std::set_union(correlated.begin(), correlated.end(), heavy.begin(), heavy.end(), std::back_inserter(both));

  std::vector<uint32_t> present;
  double freedom = 0;
  if (const std::optional<size_t> place = structure.find(kCovariance)) {
    const auto& component = dynamic_cast<const Gaussians&>(*structure.components()[*place]);
    for (const Code& code : component.codes()) present.push_back(code.real);
    freedom = component.freedom();
  }
  std::vector<Proposal> proposals;
  const auto propose = [&](const char* name, const std::vector<uint32_t>& features, double tails) {
    const bool same = features == present && std::isinf(tails) == std::isinf(freedom);
    if (same || features.size() < 2 || features.size() > kMostColumnsWithOwnCovariance) return;
    // A class needs more rows than columns before its own covariance can say anything.
    if (structure.find(kSharedCovariance) &&
        evidence.statistics.total_mass() < static_cast<double>(evidence.statistics.classes() * features.size()))
      return;
    proposals.push_back(
        {name, structure.with(gaussians(structure.schema(), features, tails, evidence.statistics)), present.empty()});
  };
  const bool tails = present.empty() ? 3 * heavy.size() > both.size()
                                     : !heavy.empty() && (std::isinf(freedom) || freedom < kMostFreedom / 2);
  if (tails) propose("joint heavy tails", both, kFirstFreedom);
  if (!tails || heavy.size() < 2) propose("covariance", correlated.empty() ? present : correlated, INFINITY);
  return proposals;
}

}  // namespace

ComponentPtr gaussians(const Schema& schema, std::span<const uint32_t> features, double freedom,
                       const Statistics& classes) {
  WishartPrior prior{features.size()};
  std::vector<double> scatter(prior.size * prior.size);
  for (size_t i = 0; i < prior.size; ++i) {
    const RealFeature& feature = schema.real()[features[i]];
    double squares = 0;
    for (size_t k = 0; k < classes.classes(); ++k)
      squares += std::max(Moments::of(&classes.of(k)[feature.slot]).scatter(), 0.0);
    scatter[i * (prior.size + 1)] =
        prior.strength *
        (squares / (classes.total_mass() + 1) + rounding_variance(schema.scale_of(feature), feature.logarithm, 0));
  }
  prior.set_scatter(std::move(scatter));
  return std::make_shared<Gaussians>(schema, features, freedom, std::move(prior));
}

ComponentPtr likeliest_gaussians(const Schema& schema, std::span<const uint32_t> features, bool pooled,
                                 const Statistics& classes) {
  auto made =
      std::make_shared<Gaussians>(dynamic_cast<const Gaussians&>(*gaussians(schema, features, INFINITY, classes)));
  made->likeliest = pooled ? Likeliest::kPooled : Likeliest::kByClass;
  return made;
}

void state_gaussian(const Component& component, double mass, std::span<const double> mean,
                    std::span<const double> covariance, std::span<double> own) {
  dynamic_cast<const Gaussians&>(component).state(mass, mean, covariance, own);
}

bool shares_covariance(const Component& component, const Statistics& classes) {
  const auto& own = dynamic_cast<const Gaussians&>(component);
  if (own.likeliest != Likeliest::kNo) return own.likeliest == Likeliest::kPooled;
  return own.prior().strength * static_cast<double>(classes.classes()) > classes.total_mass();
}

Family gaussians_family() { return {kCovariance, load_gaussians, propose_gaussians}; }

}  // namespace sortal
