#include "engine/inference/uncertainty.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>

#include "engine/inference/scaled_inverse.h"
#include "engine/inference/sums_of_products.h"

namespace sortal {
namespace {

constexpr double kFaintestMembership = 1e-9;
// Beyond so many products, the sums are taken over a sample of at least 100 rows for each parameter.
constexpr double kMostScoreProducts = 2e10;
// A variance that the other parameters inflate so much belongs to a direction in which the likelihood is flat.
constexpr double kMostInflation = 1e6;
// About what a prior adds to the information on the log of some odds.
constexpr double kPriorInformation = 0.25;

// Those whose covariates are ordinary, and those with a far or a rare value, on which a coefficient may rest.
std::array<std::vector<uint32_t>, 2> rows_by_leverage(const FittedRows& rows) {
  constexpr double kFarTerm = 4;
  const Terms& terms = rows.model.regression.value().terms;
  const Table& described = rows.data.described;
  std::array<std::vector<uint32_t>, 2> strata;
  std::vector<double> own(terms.size());
  size_t block = 0;
  for (const uint32_t row : rows.rows) {
    while (row >= described.first_row(block + 1)) ++block;
    terms.of_row(described.blocks()[block], row - described.first_row(block), own);
    strata[std::ranges::any_of(own, [](double term) { return std::abs(term) > kFarTerm; }) ? 1 : 0].push_back(row);
  }
  return strata;
}

// One pass over the rows. With a the own scores of class k, g its gate's, and r its probability, a row's score is the
// sum over k of r (a, g).
class ScoreSums {
 public:
  ScoreSums(const FittedRows& rows, const ParameterScores& scores)
      : rows_(rows),
        scores_(scores),
        classes_(rows.model.classes()),
        size_(scores.parameters()),
        gate_(scores.gate_size()),
        class_size_(scores.own_size() + gate_),
        observed_(rows.model.shaping.likelihood && (rows.sampled || !rows.model.shaping.schema().real().empty())) {
    const auto take = [&](size_t count) { return std::exchange(slots_, slots_ + count); };
    squares_at_ = take(Products::slots(size_));
    noise_at_ = take(rows.sampled ? Products::slots(size_) : 0);
    within_at_ = take(observed_ ? classes_ * Products::slots(class_size_) : 0);
    precisions_at_ = take(observed_ ? classes_ * Products::slots(scores.precision_size()) : 0);
    gate_at_ = take(observed_ ? Products::slots(gate_) : 0);
    shares_at_ = take(classes_ * (gate_ + 1));
    for (size_t k = 0; k < classes_; ++k) shares_.push_back(rows.model.shaping.statistics.mass(k) / rows.model.mass());

    const auto parameters = static_cast<double>(size_);
    const auto most =
        static_cast<uint64_t>(std::max(kMostScoreProducts / (parameters * parameters + 1), 100 * parameters));
    sums_.resize(slots_);
    if (rows.rows.size() <= most || !rows.model.regression) {
      add_stratum(rows.rows, most);
      return;
    }
    for (const std::vector<uint32_t>& stratum : rows_by_leverage(rows)) add_stratum(stratum, most);
  }

  std::vector<double> squares() const { return Products::matrix(sums_.data() + squares_at_, size_); }
  std::vector<double> noise() const {
    return Products::matrix(sums_.data() + (rows_.sampled ? noise_at_ : squares_at_), size_);
  }
  // Of the class's mass with respect to the gate, and then the variance that the covariates give that mass.
  std::span<const double> share(size_t k) const { return {&sums_[shares_at_ + k * (gate_ + 1)], gate_ + 1}; }

  // By Louis (1982), it is the squares less the sum of r f''/f, for the probability f of the row and class k. Between
  // groups, f''/f is the product of the scores. The gate's is g g' less its mean under the prior.
  std::optional<std::vector<double>> observed_information() const {
    if (!observed_) return {};
    std::vector<double> matrix = squares();
    const std::vector<double> gate = Products::matrix(sums_.data() + gate_at_, gate_);
    for (size_t at = 0; at < gate.size(); ++at) matrix[at / gate_ * size_ + at % gate_] += gate[at];
    for (size_t k = 0; k < classes_; ++k) {
      std::vector<size_t> places(scores_.places(k).begin(), scores_.places(k).end());
      for (size_t i = 0; i < gate_; ++i) places.push_back(i);
      const std::vector<double> within = class_curvature(k);
      for (size_t i = 0; i < class_size_; ++i) {
        for (size_t j = 0; j < class_size_; ++j) {
          if (std::max(places[i], places[j]) != ParameterScores::kFixed)
            matrix[places[i] * size_ + places[j]] -= within[i * class_size_ + j];
        }
      }
    }
    return matrix;
  }

 private:
  struct Row {
    double weight;
    std::span<const double> posterior, prior, terms;
    const double* own;  // The scores of class 0. Each next class's are a tile further.
  };

  // The sum of r f''/f. Within a group it is that of the squares, less the information that known members would give;
  // for categories, these are equal at the maximum.
  std::vector<double> class_curvature(size_t k) const {
    std::vector<double> within =
        Products::matrix(sums_.data() + within_at_ + k * Products::slots(class_size_), class_size_);
    const size_t size = scores_.precision_size();
    const std::vector<double> precisions =
        Products::matrix(sums_.data() + precisions_at_ + k * Products::slots(size), size);
    for (const ParameterScores::Group& group : scores_.groups()) {
      const bool numeric = group.kind != ParameterScores::Group::Kind::kCategories;
      const std::vector<double> known =
          numeric ? scores_.complete_information(group, k, precisions) : std::vector<double>();
      for (size_t at = 0; at < group.size * group.size; ++at) {
        double& entry = within[(group.first + at / group.size) * class_size_ + group.first + at % group.size];
        entry = numeric ? entry - known[at] : 0;
      }
    }
    return within;
  }

  void add_stratum(std::span<const uint32_t> stratum, size_t most) {
    const std::vector<uint32_t> numbers = some_rows(stratum, most);
    const std::vector<double> own =
        rows_.sum(numbers, slots_, [&](const RowBeliefs& some, double* sums) { add(some, sums); });
    for (size_t i = 0; i < slots_ && !numbers.empty(); ++i)
      sums_[i] += own[i] * static_cast<double>(stratum.size()) / static_cast<double>(numbers.size());
  }

  const double* own_of(const Row& row, size_t k) const { return row.own + k * kTileRows * scores_.own_size(); }

  // The gate's score for a row that is in class k, if classes have these probabilities.
  static void gate_scores(size_t k, std::span<const double> shares, std::span<const double> terms, double* scores) {
    for (size_t other = 1; other < shares.size(); ++other) {
      for (const double term : terms) *scores++ = ((other == k ? 1 : 0) - shares[other]) * term;
    }
  }

  void add_own(const Row& row, size_t k, double factor, double* parameters) const {
    const double* own = own_of(row, k);
    for (const size_t place : scores_.places(k)) {
      if (place != ParameterScores::kFixed) parameters[place] += factor * *own;
      ++own;
    }
  }

  void score(const Row& row, std::span<double> score) const {
    std::ranges::fill(score, 0.0);
    for (size_t k = 0; k < classes_; ++k) {
      if (row.posterior[k] > kFaintestMembership) add_own(row, k, row.posterior[k], score.data());
      for (size_t term = 0; k > 0 && term < row.terms.size(); ++term)
        score[(k - 1) * row.terms.size() + term] = (row.posterior[k] - row.prior[k]) * row.terms[term];
    }
  }

  void add_shares(const Row& row, double* sums) const {
    for (size_t k = 0; k < classes_; ++k) {
      for (size_t other = 1; other < classes_; ++other) {
        const double slope = row.weight * row.prior[k] * ((other == k ? 1 : 0) - row.prior[other]);
        for (const double term : row.terms) *sums++ += slope * term;
      }
      *sums++ += rows_.noise_weight(row.weight) * (row.prior[k] - shares_[k]) * (row.prior[k] - shares_[k]);
    }
  }

  void add_curvature(const Row& row, std::deque<Products>& within, Products& gate) const {
    for (size_t k = 0; k < classes_; ++k) {
      gate_scores(k, row.prior, row.terms, gate.add(row.weight * row.prior[k]).data());
      if (row.posterior[k] <= kFaintestMembership) continue;
      double* vector = within[k].add(row.weight * row.posterior[k]).data();
      gate_scores(k, row.prior, row.terms, std::copy_n(own_of(row, k), scores_.own_size(), vector));
    }
  }

  void add(const RowBeliefs& some, double* sums) const {
    static constexpr double kConstant[] = {1};
    Products squares(size_, sums + squares_at_);
    Products noise(rows_.sampled ? size_ : 0, sums + noise_at_);
    Products gate(observed_ ? gate_ : 0, sums + gate_at_);
    std::deque<Products> within;
    for (size_t k = 0; k < classes_ && observed_; ++k)
      within.emplace_back(class_size_, sums + within_at_ + k * Products::slots(class_size_));
    std::deque<Products> precisions;
    for (size_t k = 0, size = scores_.precision_size(); k < classes_ && observed_ && size > 0; ++k)
      precisions.emplace_back(size, sums + precisions_at_ + k * Products::slots(size));
    const size_t tile_size = kTileRows * scores_.own_size();
    std::vector<double> own(classes_ * tile_size);
    for (size_t at = 0; at < some.size(); ++at) {
      for (size_t k = 0; k < classes_ && at % kTileRows == 0; ++k)
        scores_.own_scores(some.cells(), at, std::min(kTileRows, some.size() - at), k, own.data() + k * tile_size);
      const bool gated = some.term_count > 0;
      const Row row{some.cells().weight(at), some.posterior(at), gated ? some.prior(at) : std::span(shares_),
                    gated ? some.terms_of(at) : std::span<const double>(kConstant),
                    own.data() + at % kTileRows * scores_.own_size()};
      const std::span<double> vector = squares.add(row.weight);
      score(row, vector);
      add_shares(row, sums + shares_at_);
      if (rows_.sampled) std::ranges::copy(vector, noise.add(rows_.noise_weight(row.weight)).begin());
      if (observed_) add_curvature(row, within, gate);
      for (size_t k = 0; k < precisions.size(); ++k) {
        if (row.posterior[k] > kFaintestMembership)
          scores_.precision_terms(some.cells(), at, k, precisions[k].add(row.weight * row.posterior[k]).data());
      }
    }
  }

  const FittedRows& rows_;
  const ParameterScores& scores_;
  size_t classes_, size_, gate_, class_size_;
  bool observed_;
  size_t slots_ = 0;
  size_t squares_at_ = 0, noise_at_ = 0, within_at_ = 0, precisions_at_ = 0, gate_at_ = 0, shares_at_ = 0;
  std::vector<double> shares_;
  std::vector<double> sums_;
};

}  // namespace

Uncertainty::Uncertainty(const FittedRows& rows) : scores_(rows.model) {
  const size_t size = scores_.parameters();
  const size_t classes = rows.model.classes();
  if (size == 0 || std::max(size, scores_.own_size()) > kMostParametersWithErrors) return;
  const ScoreSums sums(rows, scores_);

  std::vector<double> squares = sums.squares();
  for (size_t i = 0; i < size && !rows.model.shaping.likelihood; ++i) squares[i * (size + 1)] += kPriorInformation;
  ScaledInverse bread(squares, size);
  for (size_t i = 0; i < size; ++i) adrift_.push_back(bread.inflation[i] > kMostInflation ? 1 : 0);
  const std::optional<std::vector<double>> observed = sums.observed_information();
  if (observed && identified()) {
    if (ScaledInverse better(*observed, size); better.positive_definite) bread = std::move(better);
  }
  covariance_ = rows.sampled || observed ? sandwich(bread.matrix, sums.noise(), size) : std::move(bread.matrix);
  for (double& value : covariance_) value *= rows.inflation;

  const double mass = rows.model.mass();
  for (size_t k = 0; k < classes; ++k) {
    Gradient& gradient = share_gradients_.emplace_back();
    for (size_t i = 0; i < scores_.gate_size(); ++i) gradient.emplace_back(i, sums.share(k)[i] / mass);
    share_noise_.push_back(sums.share(k).back() / (mass * mass));
  }
}

bool Uncertainty::identified() const { return std::ranges::count(adrift_, 1) == 0; }

double Uncertainty::covariance(const Gradient& first, const Gradient& second) const {
  if (!known()) return NAN;
  double sum = 0;
  for (const auto& [i, left] : first) {
    for (const auto& [j, right] : second) {
      if (std::max(i, j) == ParameterScores::kFixed) continue;
      if (adrift_[i] != 0 || adrift_[j] != 0) return NAN;
      sum += left * right * covariance_[i * adrift_.size() + j];
    }
  }
  return sum;
}

// For V = L L', the vector V L'^-1 z has the covariance V.
std::vector<double> Uncertainty::draw_errors(size_t draws, Random random) const {
  const size_t size = scores_.parameters();
  std::vector<double> noise(draws * size);
  for (double& value : noise) value = standard_normal(random);
  sturdy_cholesky(covariance_, size).solve_upper(noise);
  return matrix_product(noise, covariance_, size);
}

double Uncertainty::share_variance(size_t k) const {
  return known() ? covariance(share_gradients_[k], share_gradients_[k]) + share_noise_[k] : NAN;
}

}  // namespace sortal
