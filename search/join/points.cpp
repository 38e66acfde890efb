#include "search/join/points.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>

#include "kernels/base/cholesky.h"
#include "kernels/base/random.h"
#include "search/tuning.h"

namespace sortal {

namespace {

// The features that stand for the columns which depend on the class.
struct Features {
  explicit Features(const Structure& structure) {
    const Schema& schema = structure.schema();
    for (size_t number = 0; number < schema.columns().size(); ++number) {
      if (structure.roles[number] == kBackground) continue;
      const Column& column = schema.columns()[number];
      const uint32_t read = structure.code(structure.roles[number]).real;
      if (column.scale) {
        real.push_back(schema.real()[read == Column::kNone ? column.linear : read]);
        ++coordinates;
      } else if (std::string_view(structure.code(structure.roles[number]).name) == "ordinal") {
        ordered.push_back(&column);
        ++coordinates;
      } else {
        categorical.push_back(schema.categorical()[column.categories]);
        coordinates += categorical.back().values;
      }
    }
  }

  std::vector<RealFeature> real;
  std::vector<const Column*> ordered;
  std::vector<CategoricalFeature> categorical;
  size_t coordinates = 0;
};

// From 0 to 1: the correlation of a flag with its share in the row's part.
template <class Flag>
double dependence(const Block& block, std::span<const Label> parts, const Flag& flag) {
  std::vector<std::pair<double, double>> sums(*std::ranges::max_element(parts) + 1);  // Flagged, and all.
  for (size_t row = 0; row < parts.size(); ++row) {
    sums[parts[row]].first += flag(row) ? block.weight(row) : 0;
    sums[parts[row]].second += block.weight(row);
  }
  double flagged = 0;
  double mass = 0;
  double within = 0;
  for (const auto& [own, all] : sums) {
    flagged += own;
    mass += all;
    within += own > 0 ? own * (1 - own / all) : 0;
  }
  const double total = flagged * (1 - flagged / mass);
  return total > within ? std::sqrt(1 - within / total) : 0;
}

// [row][number]: the real and ordered features in standard units.
class Numbers {
 public:
  Numbers(const Block& block, const Features& features, std::span<const Label> parts)
      : block_(block), width_(features.real.size() + features.ordered.size()), cells_(block.rows() * width_) {
    size_t number = 0;
    for (const RealFeature& feature : features.real) {
      const Column& column = block.schema().columns()[feature.column];
      const NumericScale& scale = column.scale.value();
      if (!scale.spike) {
        standardise(number++, [&](size_t row) { return block.number(feature, row); });
        continue;
      }
      const CategoricalFeature& flag = block.schema().categorical()[column.flag];
      const auto is_spike = [&](size_t row) { return block.code(flag, row) == 1; };
      const double spike = feature.logarithm ? scale.standard_logarithm(*scale.spike) : scale.standard(*scale.spike);
      // A spike that falls on all parts alike says no more than a missing cell, and lies at the centre.
      const double place = spike * dependence(block, parts, is_spike);
      standardise(number++, [&](size_t row) { return is_spike(row) ? place : block.number(feature, row); });
    }
    for (const Column* column : features.ordered) {
      const CategoricalFeature& feature = block.schema().categorical()[column->categories];
      std::vector<float> rank(feature.values + 1, NAN);
      for (size_t place = 0; place < column->ranks.size(); ++place)
        rank[column->ranks[place]] = static_cast<float>(place);
      standardise(number++, [&](size_t row) { return rank[block.code(feature, row)]; });
    }
  }

  size_t width() const { return width_; }
  double at(size_t row, size_t number) const { return cells_[row * width_ + number]; }

  // By the covariance within the parts, with a ridge. The sum of squares stays as it was.
  void whiten(std::span<const Label> parts) {
    const size_t count = *std::ranges::max_element(parts) + 1;
    std::vector<double> means(count * width_);
    std::vector<double> masses(count);
    for (size_t row = 0; row < parts.size(); ++row) {
      const double share = block_.weight(row) / (masses[parts[row]] += block_.weight(row));
      double* mean = &means[parts[row] * width_];
      for (size_t i = 0; i < width_; ++i) mean[i] += share * (at(row, i) - mean[i]);
    }
    std::vector<double> residuals(cells_.size());
    for (size_t row = 0; row < parts.size(); ++row) {
      for (size_t i = 0; i < width_; ++i)
        residuals[row * width_ + i] = std::sqrt(block_.weight(row)) * (at(row, i) - means[parts[row] * width_ + i]);
    }
    std::vector<double> scatter(width_ * width_);
    add_outer_products(residuals, width_, 1, scatter);
    const double ridge = tuning::kRidge * squares(residuals) / static_cast<double>(width_);
    for (size_t i = 0; i < width_; ++i) scatter[i * (width_ + 1)] += ridge;
    const Cholesky factor(scatter, width_);
    if (!factor.positive_definite()) return;  // Every part is one point.
    const double before = squares(cells_);
    factor.solve_lower(cells_);
    const double scale = std::sqrt(before / squares(cells_));
    for (double& cell : cells_) cell *= scale;
  }

 private:
  static double squares(std::span<const double> values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  }

  template <class Cell>
  void standardise(size_t number, const Cell& cell) {
    double mass = 0;
    double sum = 0;
    double squares = 0;
    for (size_t row = 0; row < block_.rows(); ++row) {
      const double value = cell(row);
      if (std::isnan(value)) continue;
      mass += block_.weight(row);
      sum += block_.weight(row) * value;
      squares += block_.weight(row) * value * value;
    }
    const double mean = sum / mass;
    const double deviation = std::sqrt(squares / mass - mean * mean);
    for (size_t row = 0; row < block_.rows(); ++row) {
      const double standard = (cell(row) - mean) / deviation;
      if (std::isfinite(standard))
        cells_[row * width_ + number] = std::clamp(standard, -tuning::kFarthest, tuning::kFarthest);
    }
  }

  const Block& block_;
  size_t width_;
  std::vector<double> cells_;
};

}  // namespace

size_t Points::dimensions_for(const Structure& structure) {
  return std::min(Features(structure).coordinates, tuning::kMostCoordinates);
}

Points::Points(const Table& sample, const Structure& structure, std::span<const Label> parts)
    : size_(sample.rows()),
      dimensions_(dimensions_for(structure)),
      cells_((size_ + kPointsAtOnce - 1) / kPointsAtOnce * kPointsAtOnce * dimensions_) {
  const Features features(structure);
  Numbers numbers(sample.blocks()[0], features, parts);
  if (numbers.width() > 1 && numbers.width() <= tuning::kMostCoordinates) numbers.whiten(parts);
  for (size_t row = 0; row < size_; ++row) {
    for (size_t number = 0; number < numbers.width(); ++number) add(row, number, numbers.at(row, number));
  }
  size_t coordinate = numbers.width();
  for (const CategoricalFeature& feature : features.categorical) {
    add_categories(sample.blocks()[0], feature, coordinate);
    coordinate += feature.values;
  }
}

void Points::add(size_t point, size_t coordinate, double value) {
  const bool turned = coordinate >= dimensions_ && Random(coordinate).below(2) == 0;
  cells_[place(point, coordinate % dimensions_)] += static_cast<float>(turned ? -value : value);
}

void Points::add_categories(const Block& block, const CategoricalFeature& feature, size_t first_coordinate) {
  std::vector<double> counts(feature.values + 1);
  double known = 0;
  for (size_t row = 0; row < size_; ++row) {
    const uint32_t code = block.code(feature, row);
    counts[code] += block.weight(row);
    known += code < feature.values ? block.weight(row) : 0;
  }
  std::vector<uint32_t> seen;
  for (uint32_t code = 0; code < feature.values; ++code) {
    if (counts[code] > 0) seen.push_back(code);
  }
  for (size_t row = 0; row < size_; ++row) {
    if (const uint32_t code = block.code(feature, row); code < feature.values) {
      add(row, first_coordinate + code, 1);
    } else {
      for (const uint32_t value : seen) add(row, first_coordinate + value, counts[value] / known);
    }
  }
}

std::vector<NearPoint> Points::nearest(size_t count, const Workers& workers) const {
  std::vector<NearPoint> found(size_ * count);
  workers.for_items(size_ * size_).for_runs(size_, [&](size_t first, size_t end) {
    for (size_t point = first; point < end; ++point)
      find_nearest(cells_.data(), size_, dimensions_, point, std::span(found).subspan(point * count, count));
  });
  return found;
}

}  // namespace sortal
