#include "search/join/points.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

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
      } else {
        categorical.push_back(schema.categorical()[column.categories]);
        coordinates += categorical.back().values;
      }
      if (column.flag != Column::kNone) {
        categorical.push_back(schema.categorical()[column.flag]);
        coordinates += 2;
      }
    }
  }

  std::vector<RealFeature> real;
  std::vector<CategoricalFeature> categorical;
  size_t coordinates = 0;
};

}  // namespace

size_t Points::dimensions_for(const Structure& structure) {
  return std::min(Features(structure).coordinates, tuning::kMostCoordinates);
}

Points::Points(const Table& sample, const Structure& structure)
    : size_(sample.rows()),
      dimensions_(dimensions_for(structure)),
      cells_((size_ + kPointsAtOnce - 1) / kPointsAtOnce * kPointsAtOnce * dimensions_) {
  const Features features(structure);
  size_t coordinate = 0;
  for (const RealFeature& feature : features.real) add_numbers(sample.blocks()[0], feature, coordinate++);
  for (const CategoricalFeature& feature : features.categorical) {
    add_categories(sample.blocks()[0], feature, coordinate);
    coordinate += feature.values;
  }
}

void Points::add(size_t point, size_t coordinate, double value) {
  const bool turned = coordinate >= dimensions_ && Random(coordinate).below(2) == 0;
  cells_[place(point, coordinate % dimensions_)] += static_cast<float>(turned ? -value : value);
}

void Points::add_numbers(const Block& block, const RealFeature& feature, size_t coordinate) {
  double mass = 0;
  double sum = 0;
  double squares = 0;
  for (size_t row = 0; row < size_; ++row) {
    const double number = block.number(feature, row);
    if (std::isnan(number)) continue;
    mass += block.weight(row);
    sum += block.weight(row) * number;
    squares += block.weight(row) * number * number;
  }
  const double mean = sum / mass;
  const double deviation = std::sqrt(squares / mass - mean * mean);
  for (size_t row = 0; row < size_; ++row) {
    const double standard = (block.number(feature, row) - mean) / deviation;
    if (std::isfinite(standard)) add(row, coordinate, std::clamp(standard, -tuning::kFarthest, tuning::kFarthest));
  }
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

std::vector<uint32_t> Points::nearest(size_t count, const Workers& workers) const {
  std::vector<uint32_t> found(size_ * count);
  workers.for_items(size_ * size_).for_runs(size_, [&](size_t first, size_t end) {
    std::vector<std::pair<float, uint32_t>> best;
    std::array<float, kPointsAtOnce> distances{};
    for (size_t point = first; point < end; ++point) {
      best.assign(count, {std::numeric_limits<float>::infinity(), 0});
      for (size_t run = 0; run < size_; run += kPointsAtOnce) {
        squared_distances(&cells_[place(point, 0)], &cells_[place(run, 0)], dimensions_, distances.data());
        for (size_t other = run; other < std::min(size_, run + kPointsAtOnce); ++other) {
          if (distances[other - run] >= best.back().first || other == point) continue;
          const std::pair<float, uint32_t> entry(distances[other - run], other);
          best.pop_back();
          best.insert(std::upper_bound(best.begin(), best.end(), entry), entry);
        }
      }
      for (size_t rank = 0; rank < count; ++rank) found[point * count + rank] = best[rank].second;
    }
  });
  return found;
}

}  // namespace sortal
