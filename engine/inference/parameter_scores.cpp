#include "engine/inference/parameter_scores.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/model/dependencies.h"
#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/normal_prior.h"

namespace sortal {
namespace {

using GroupKind = ParameterScores::Group::Kind;

// An estimate that rests on less of a row than this is on the boundary, where the likelihood has no peak.
constexpr double kBoundaryCount = 0.01;

}  // namespace

ParameterScores::ParameterScores(const Model& model)
    : set_(&model.shaping), terms_(model.regression ? model.regression->terms.size() : 1), parameters_(gate_size()) {
  find_groups();
  for (size_t k = 0; k < model.classes(); ++k) {
    for (const Group& group : groups_) {
      add_estimates(group, k);
      add_places(group, k);
    }
  }
}

void ParameterScores::add_group(GroupKind kind, uint32_t column, uint32_t feature, size_t size) {
  groups_.push_back({kind, column, feature, own_size_, size});
  own_size_ += size;
}

void ParameterScores::find_groups() {
  const Schema& schema = set_->schema();
  const Dependencies dependencies(*set_);
  shared_ = set_->likelihood ? is_shared(*set_->likelihood) : dependencies.shared_covariance;
  if (dependencies.gaussian != nullptr && dependencies.gaussian->codes().size() <= kMostColumnsWithOwnCovariance) {
    for (const Code& code : dependencies.gaussian->codes()) joint_.push_back(schema.real()[code.real]);
    ellipsoids_ = ellipsoids_of(
        *dependencies.gaussian->conditionals(set_->structure.classes(dependencies.gaussian_place, set_->statistics)));
  }
  for (uint32_t column = 0; column < schema.columns().size(); ++column) {
    if (!set_->by_class(column)) continue;
    const Column& layout = schema.columns()[column];
    const Code& code = set_->structure.code(set_->structure.roles[column]);
    const uint32_t counted = code.real == Column::kNone ? layout.categories : layout.flag;
    if (counted != Column::kNone)
      add_group(GroupKind::kCategories, column, counted, schema.categorical()[counted].values);
    if (code.real == Column::kNone || std::ranges::count(joint_, column, &RealFeature::column) > 0) continue;
    const bool poisson = code.name == std::string_view("poisson");
    add_group(poisson ? GroupKind::kPoisson : GroupKind::kNormal, column, code.real, poisson ? 1 : 2);
  }
  if (!joint_.empty()) add_group(GroupKind::kJoint, 0, 0, joint_.size() * (joint_.size() + 3) / 2);
}

void ParameterScores::add_estimates(const Group& group, size_t k) {
  const Schema& schema = set_->schema();
  const double* sums = set_->statistics.of(k).data();
  if (group.kind == GroupKind::kCategories) {
    const double* counts = sums + schema.categorical()[group.feature].slot;
    for (size_t value = 0; value < group.size; ++value)
      estimates_.push_back(counts[value] / (counts[group.size] + kTrace));
  } else if (group.kind == GroupKind::kJoint) {
    const Ellipsoid& ellipsoid = ellipsoids_[k];
    const std::vector<double> covariance = sturdy_cholesky(ellipsoid.covariance->precision(), joint_.size()).inverse();
    estimates_.insert(estimates_.end(), ellipsoid.mean.begin(), ellipsoid.mean.end());
    for (size_t i = 0; i < joint_.size(); ++i)
      estimates_.insert(estimates_.end(), &covariance[i * joint_.size()], &covariance[i * joint_.size() + i] + 1);
  } else {
    const RealFeature& feature = schema.real()[group.feature];
    const Moments moments = Moments::of(sums + feature.slot);
    const double mean = moments.sum / (moments.count + kTrace);
    estimates_.push_back(mean);
    if (group.kind == GroupKind::kPoisson) return;
    estimates_.push_back(std::max(moments.scatter() / (moments.count + kTrace),
                                  2 * rounding_variance(schema.scale_of(feature), feature.logarithm, mean)));
  }
}

void ParameterScores::add_places(const Group& group, size_t k) {
  const Schema& schema = set_->schema();
  const double* sums = set_->statistics.of(k).data();
  if (group.kind == GroupKind::kCategories) {
    const double* counts = sums + schema.categorical()[group.feature].slot;
    const double* commonest = std::max_element(counts, counts + group.size);
    for (const double& count : std::span(counts, group.size))
      places_.push_back(&count == commonest || count < kBoundaryCount ? kFixed : parameters_++);
    return;
  }
  const bool joint = group.kind == GroupKind::kJoint;
  const RealFeature& feature = joint ? joint_[0] : schema.real()[group.feature];
  double evidence = joint ? sums[0] : sums[feature.slot];
  if (group.kind == GroupKind::kPoisson) evidence *= schema.scale_of(feature).value_of(estimates_.back());
  const size_t means = joint ? joint_.size() : 1;
  for (size_t i = 0; i < group.size; ++i) {
    const bool common = i >= means && k > 0 && shared_ && (joint || set_->likelihood);
    places_.push_back(common ? places_[group.first + i] : evidence < kBoundaryCount ? kFixed : parameters_++);
  }
}

// With missing cells, the precision is that of the known ones: P less P_.m (P_mm)^-1 P_m. has it, and zeros elsewhere.
const double* ParameterScores::known_precision(const Block& block, size_t row, size_t k,
                                               std::vector<double>& cells) const {
  const size_t size = joint_.size();
  const Ellipsoid& ellipsoid = ellipsoids_[k];
  thread_local std::vector<double> reduced;
  cells.resize(size);
  for (size_t i = 0; i < size; ++i) cells[i] = block.number(joint_[i], row);
  const double* precision = ellipsoid.covariance->precision().data();
  if (std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); })) {
    const Covariance::Gap gap = ellipsoid.covariance->gap_in(cells);
    std::vector<double> pulls;
    for (size_t i = 0; i < size; ++i) {
      for (const size_t missing : gap.missing) pulls.push_back(precision[i * size + missing]);
    }
    gap.precision.solve_lower(pulls);
    const size_t count = gap.missing.size();
    reduced.assign(precision, precision + size * size);
    for (size_t at = 0; at < reduced.size(); ++at) {
      const double* left = &pulls[at / size * count];
      reduced[at] -= std::inner_product(left, left + count, &pulls[at % size * count], 0.0);
    }
    precision = reduced.data();
  }
  return precision;
}

void ParameterScores::precision_terms(const Block& block, size_t row, size_t k, double* terms) const {
  thread_local std::vector<double> cells;
  const double* precision = known_precision(block, row, k, cells);
  for (size_t i = 0; i < joint_.size(); ++i) terms = std::copy_n(precision + i * joint_.size(), i + 1, terms);
  *terms = 1;
}

// For the precision P, a row's information is P on the means, and P_ac P_bd + P_ad P_bc on the covariances ab and cd,
// halved for each of them that is a variance.
std::vector<double> ParameterScores::complete_information(const Group& group, size_t k,
                                                          std::span<const double> precisions) const {
  if (group.kind != GroupKind::kJoint) {
    const RealFeature& feature = set_->schema().real()[group.feature];
    const double count = set_->statistics.of(k)[feature.slot];
    const double last = estimates(k)[group.first + group.size - 1];
    if (group.kind == GroupKind::kPoisson) return {count * set_->schema().scale_of(feature).value_of(last)};
    return {count / last, 0, 0, count / (2 * last * last)};
  }
  const size_t size = joint_.size();
  const auto place = [](size_t a, size_t b) { return std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b); };
  const auto sum = [&](size_t first, size_t second) { return precisions[first * precision_size() + second]; };
  std::vector<double> matrix(group.size * group.size);
  for (size_t ab = 0; ab < size * size; ++ab) {
    const size_t a = ab / size;
    const size_t b = ab % size;
    matrix[a * group.size + b] = sum(place(a, b), precision_size() - 1);
    for (size_t cd = 0; cd < size * size; ++cd) {
      matrix[(size + place(a, b)) * group.size + size + place(cd / size, cd % size)] +=
          sum(place(a, cd / size), place(b, cd % size)) / 2;
    }
  }
  return matrix;
}

void ParameterScores::joint_scores(const Block& block, size_t row, size_t k, double* scores) const {
  const size_t size = joint_.size();
  const Ellipsoid& ellipsoid = ellipsoids_[k];
  thread_local std::vector<double> cells;
  const double* precision = known_precision(block, row, k, cells);
  for (size_t i = 0; i < size; ++i) cells[i] = std::isnan(cells[i]) ? 0 : cells[i] - ellipsoid.mean[i];
  for (size_t i = 0; i < size; ++i)
    scores[i] = std::inner_product(cells.begin(), cells.end(), precision + i * size, 0.0);
  double* next = scores + size;
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) *next++ = (scores[i] * scores[j] - precision[i * size + j]) / (i == j ? 2 : 1);
  }
}

void ParameterScores::own_scores(const Block& block, size_t start, size_t rows, size_t k, double* scores) const {
  const Schema& schema = set_->schema();
  for (size_t row = 0; row < rows; ++row) std::ranges::transform(estimates(k), scores + row * own_size_, std::negate());
  for (const Group& group : groups_) {
    const double* estimate = &estimates(k)[group.first];
    const auto for_rows = [&](auto score) {
      for (size_t row = 0; row < rows; ++row) {
        double* own = scores + row * own_size_ + group.first;
        if (!score(start + row, own)) std::fill_n(own, group.size, 0.0);
      }
    };
    if (group.kind == GroupKind::kCategories) {
      const CategoricalFeature feature = schema.categorical()[group.feature];
      for_rows([&](size_t row, double* own) {
        const uint32_t code = block.code(feature, row);
        if (code < feature.values) own[code] += 1;
        return code < feature.values;
      });
    } else if (group.kind == GroupKind::kJoint) {
      for (size_t row = 0; row < rows; ++row)
        joint_scores(block, start + row, k, scores + row * own_size_ + group.first);
    } else {
      const RealFeature feature = schema.real()[group.feature];
      const bool normal = group.kind == GroupKind::kNormal;
      const double factor = normal ? 1 / estimate[1] : schema.scale_of(feature).spread;
      for_rows([&](size_t row, double* own) {
        own[0] = (block.number(feature, row) - estimate[0]) * factor;
        if (normal) own[1] = (own[0] * own[0] - factor) / 2;
        return !std::isnan(own[0]);
      });
    }
  }
}

}  // namespace sortal
