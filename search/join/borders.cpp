#include "search/join/borders.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/rows/sample.h"
#include "search/join/points.h"
#include "search/tuning.h"

namespace sortal {

namespace {

// The sampled rows of one part.
struct Cloud {
  void describe(const Points& points, std::span<const double> weights) {
    mean.assign(points.dimensions(), 0);
    scatter.assign(points.dimensions(), 0);
    for (const uint32_t row : rows) mass += weights[row];
    for (size_t d = 0; d < points.dimensions(); ++d) {
      for (const uint32_t row : rows) mean[d] += weights[row] / mass * points.at(row, d);
      for (const uint32_t row : rows) scatter[d] += weights[row] * std::pow(points.at(row, d) - mean[d], 2);
    }
  }

  std::vector<uint32_t> rows;
  double mass = 0;
  std::vector<double> mean, scatter;
};

// A cloud's rows along a line.
struct Shadow {
  Shadow(const Cloud& cloud, std::span<const double> line, const Points& points, std::span<const double> weights) {
    const double mean = std::inner_product(line.begin(), line.end(), cloud.mean.begin(), 0.0);
    for (const uint32_t row : cloud.rows) {
      double place = 0;
      for (size_t d = 0; d < line.size(); ++d) place += line[d] * points.at(row, d);
      places.emplace_back(place, weights[row]);
      scatter += weights[row] * (place - mean) * (place - mean);
    }
    std::sort(places.begin(), places.end());
    double below = 0;
    for (auto at = places.begin(); at != places.end() && below < cloud.mass / 2; below += at++->second)
      median = at->first;
  }

  double density(double at, double width) const {
    double sum = 0;
    for (const auto& [place, weight] : places) sum += weight * std::exp(-0.5 * std::pow((place - at) / width, 2));
    return sum;
  }

  std::vector<std::pair<double, double>> places;  // With their weights.
  double scatter = 0;
  double median = 0;
};

// The line is Fisher's with no covariance, and in more dimensions with the variances drawn towards their mean.
double valley_height(const Cloud& a, const Cloud& b, const Points& points, std::span<const double> weights) {
  const double usual = (std::accumulate(a.scatter.begin(), a.scatter.end(), 0.0) +
                        std::accumulate(b.scatter.begin(), b.scatter.end(), 0.0)) /
                       points.dimensions();
  if (usual == 0) return 0;
  const double caution = std::min(std::pow(points.dimensions() / 5.0, 2), 1.0);
  std::vector<double> line(points.dimensions());
  for (size_t d = 0; d < line.size(); ++d)
    line[d] = (b.mean[d] - a.mean[d]) / ((a.scatter[d] + b.scatter[d]) / usual + caution);
  const Shadow from(a, line, points, weights);
  const Shadow to(b, line, points, weights);
  const double mass = a.mass + b.mass;
  const double width = std::sqrt((from.scatter + to.scatter) / mass) * std::max(0.25, std::pow(mass, -0.2)) + 1e-9;

  std::array<double, 15> density{};
  for (size_t step = 0; step < density.size(); ++step) {
    const double at = std::lerp(from.median, to.median, step / (density.size() - 1.0));
    density[step] = from.density(at, width) + to.density(at, width) + 1e-9;
  }
  double height = 1;
  for (auto at = density.begin(); at != density.end(); ++at) {
    const double lower_peak =
        std::min(*std::max_element(density.begin(), at + 1), *std::max_element(at, density.end()));
    height = std::min(height, *at / lower_peak);
  }
  // A part of few rows was chosen for lying apart, so its valley is doubtful.
  const double few = std::min(tuning::kDoubtfulRows, tuning::kDoubtfulShare * static_cast<double>(points.size()));
  const double doubt = few / (few + std::min(a.mass, b.mass));
  return std::max(height, std::lerp(height, tuning::kDoubtfulHeight, doubt));
}

// In units such that the sample has no more rows than a full one, and no fewer than its distinct rows.
std::vector<double> weights_of(const Block& block) {
  std::vector<double> weights(block.rows());
  for (size_t row = 0; row < weights.size(); ++row) weights[row] = block.weight(row);
  const double mass = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double unit = std::max(std::min(1.0, mass / weights.size()),
                               mass / static_cast<double>(std::max<size_t>(tuning::kJoiningRows, weights.size())));
  for (double& weight : weights) weight /= unit;
  return weights;
}

// A row that stands for several is its own nearest.
void count_links(const Points& points, std::span<const double> weights, std::span<const Label> labels,
                 const Workers& workers, std::vector<Region>& regions) {
  const size_t count = std::min(tuning::kNeighbours, points.size() - 1);
  const std::vector<NearPoint> nearest = count == 0 ? std::vector<NearPoint>() : points.nearest(count, workers);
  std::vector<std::pair<double, double>> rooms(regions.size());  // Their sum, and the rows.
  for (size_t row = 0; row < points.size(); ++row) {
    const double room = count == 0 ? 0 : std::log(nearest[(row + 1) * count - 1].square + 1e-12);
    rooms[labels[row]].first += room;
    rooms[labels[row]].second += 1;
    double left = tuning::kNeighbours;
    const auto link = [&](Label to, double weight) {
      const double taken = std::clamp(weight, 0.0, left);
      left -= taken;
      const Label from = labels[row];
      const double links = weights[row] * taken;
      regions[from].links += links;
      regions[to].links += links;

      if (from == to || links == 0) return;
      regions[from].borders[to].add({.links_out = links, .weighted_room = links * room});
      regions[to].borders[from].add({.links_in = links, .weighted_room = links * room});
    };
    link(labels[row], weights[row] - 1);
    for (const NearPoint& other : std::span(nearest).subspan(row * count, count))
      link(labels[other.point], weights[other.point]);
  }
  for (size_t part = 0; part < regions.size(); ++part) {
    if (const auto [sum, rows] = rooms[part]; rows > tuning::kNeighbours) regions[part].least_room = sum / rows;
  }
}

}  // namespace

std::vector<Region> survey_parts(const Shards& rows, const Structure& structure, const Statistics& parts,
                                 uint64_t most_rows, uint64_t seed) {
  std::vector<Region> regions(parts.classes());
  for (size_t part = 0; part < regions.size(); ++part) regions[part].mass = parts.mass(part);
  const size_t dimensions = Points::dimensions_for(structure);
  if (dimensions == 0) return regions;
  const auto count = std::min<uint64_t>(most_rows, std::sqrt(tuning::kJoiningTerms / dimensions));
  const Sample sample(rows, draw_rows(rows.rows(), count, Random(seed)), 0);
  if (sample.table().rows() == 0) return regions;

  const std::vector<double> weights = weights_of(sample.table().blocks()[0]);
  std::vector<Label> labels(sample.table().rows());
  best_classes(sample.table(), structure.tables(parts, {Estimate::kPredictive, false}), labels, rows.workers());
  const Points points(sample.table(), structure, labels);
  count_links(points, weights, labels, rows.workers(), regions);

  std::vector<Cloud> clouds(regions.size());
  for (uint32_t row = 0; row < labels.size(); ++row) clouds[labels[row]].rows.push_back(row);
  for (Cloud& cloud : clouds) cloud.describe(points, weights);
  rows.workers().for_runs(regions.size(), 1, [&](size_t part, size_t /*end*/) {
    regions[part].centre = clouds[part].mean;
    for (auto& [other, border] : regions[part].borders) {
      if (other < part) continue;
      border.weighted_height = border.links() * valley_height(clouds[part], clouds[other], points, weights);
      regions[other].borders.at(part).weighted_height = border.weighted_height;
    }
  });
  return regions;
}

}  // namespace sortal
