#include "engine/predict/anomaly.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/components/sparse/item_component.h"
#include "kernels/simd/passes.h"

namespace sortal {
namespace {

// The shares of the table that count as a row's neighbours, rising. The score is the geometric mean over them.
constexpr std::array kNeighbourShares = {0.05, 0.1, 0.2};
// A number's unit is the variance of the median part plus this share of the table's, so that ties do not make it 0.
constexpr double kTableVarianceShare = 0.02;
// A part's shares of a column's values are mixed with the table's, so that a rare value is far from every part.
constexpr double kTableValueShare = 0.3;
constexpr size_t kDistancesHeld = size_t{1} << 18;

struct Neighbour {
  double distance = 0;
  double share = 0;
  bool operator>(const Neighbour& other) const { return distance > other.distance; }
};

// Of a column's standard values, with those at its spike.
struct ColumnMoments {
  ColumnMoments(const Schema& schema, const Column& column, std::span<const double> sums) {
    const double* own = &sums[schema.real()[column.linear].slot];
    const NumericScale& scale = column.scale.value();
    const double at_spike = scale.spike ? sums[schema.categorical()[column.flag].slot + 1] : 0;
    const double spike = scale.spike ? scale.standard(*scale.spike) : 0;
    count = own[0] + at_spike;
    if (!(count > 0)) return;
    mean = (own[1] + at_spike * spike) / count;
    variance = std::max((own[2] + at_spike * spike * spike) / count - mean * mean, 0.0);
  }

  double count = 0;
  double mean = 0;
  double variance = 0;
};

// That of the part which holds the middle row, when the parts are put in order of variance.
double median_variance(std::vector<ColumnMoments> parts) {
  std::sort(parts.begin(), parts.end(), [](auto& a, auto& b) { return a.variance < b.variance; });
  double left = 0;
  for (const ColumnMoments& part : parts) left += part.count / 2;
  for (const ColumnMoments& part : parts) {
    if ((left -= part.count) <= 0) return part.variance;
  }
  return parts.back().variance;
}

// Spoils the parts.
double distance_to_nearest(std::span<Neighbour> parts) {
  std::make_heap(parts.begin(), parts.end(), std::greater());
  Neighbour next;
  double reached = 0;
  double sum = 0;
  double product = 1;
  for (const double wanted : kNeighbourShares) {
    while (reached + next.share < wanted && !parts.empty()) {
      reached += next.share;
      sum += next.share * next.distance;
      std::pop_heap(parts.begin(), parts.end(), std::greater());
      next = parts.back();
      parts = parts.first(parts.size() - 1);
    }
    product *= (sum + (wanted - reached) * next.distance) / wanted;
  }
  return std::pow(product, 1.0 / kNeighbourShares.size());
}

}  // namespace

AnomalyScorer::AnomalyScorer(const Model& model) : model_(&model), tables_(model.part_count()) {
  const Schema& schema = model.shaping.schema();
  Statistics parts(0, schema.slots());
  for (const ColumnSet& set : model.mixtures()) {
    for (size_t k = 0; k < set.statistics.classes(); ++k) parts.append(set.statistics.of(k).first(schema.slots()));
  }
  const double mass = parts.total_mass();
  for (size_t k = 0; k < parts.classes(); ++k) shares_.push_back(parts.mass(k) / mass);
  if (schema.sparse() != nullptr) {
    tables_ = model.mixtures()[0].tables();
    return;
  }
  std::fill(tables_.base.begin() + std::ssize(shares_), tables_.base.end(), ClassTables::kNever);
  // The finest power of two at which no row's sum can overflow 31 bits.
  const auto look_ups = static_cast<double>(schema.columns().size() + 1);
  tables_.unit = std::ldexp(1.0, std::ilogb(-ClassTables::kLowestEntry * look_ups) - 30);
  tables_.entries.resize(schema.slots() * tables_.lanes);
  for (const Column& column : schema.columns())
    column.scale ? add_numbers(parts, column) : add_categories(parts, column);
}

// A value's distance from a part is minus the log of its share there.
void AnomalyScorer::add_categories(const Statistics& parts, const Column& column) {
  const CategoricalFeature& feature = model_->shaping.schema().categorical()[column.categories];
  const double* all = &model_->shaping.sums({})[feature.slot];
  const double per_count = 1 / (all[feature.values] + 0.5 * feature.values);
  double sum = 0;
  double cells = 0;
  for (size_t value = 0; value < feature.values; ++value) {
    const double overall = (all[value] + 0.5) * per_count;
    for (size_t k = 0; k < parts.classes(); ++k) {
      const double* own = &parts.of(k)[feature.slot];
      const double score =
          std::log(std::lerp((own[value] + overall) / (own[feature.values] + 1), overall, kTableValueShare));
      tables_.entries[(feature.slot + value) * tables_.lanes + k] = tables_.entry(score);
      sum -= own[value] * score;
      cells += own[value];
    }
  }
  tables_.features.push_back(column.categories);
  usual_.push_back(cells > 0 ? sum / cells : 0);
  unseen_ = std::max(unseen_, -std::log(kTableValueShare * 0.5 * per_count));
}

// A number's distance from a part is half its mean squared difference from the part's numbers. No part counts as
// tighter than the median one.
void AnomalyScorer::add_numbers(const Statistics& parts, const Column& column) {
  constexpr double kLeastVariance = 1e-12;
  const Schema& schema = model_->shaping.schema();
  const NumericScale& scale = column.scale.value();
  const ColumnMoments all(schema, column, model_->shaping.sums({}));
  std::vector<ColumnMoments> moments;
  for (size_t k = 0; k < parts.classes(); ++k) moments.emplace_back(schema, column, parts.of(k));
  const double median = median_variance(moments);
  const double factor = 0.5 / std::max(median + kTableVarianceShare * all.variance, kLeastVariance);

  ClassTables::RealTerm& term = tables_.add_real(column.linear, true);
  double usual = 0;
  for (size_t k = 0; k < moments.size(); ++k) {
    const ColumnMoments& own = moments[k].count > 0.5 ? moments[k] : all;
    const double floor = factor * std::max(own.variance, median);
    const auto distance = [&](double value) { return floor + factor * std::pow(scale.standard(value) - own.mean, 2); };
    term.slope[k] = static_cast<float>(std::sqrt(factor));
    term.shift[k] = static_cast<float>(-own.mean * std::sqrt(factor));
    term.constant[k] = static_cast<float>(-floor);
    if (scale.spike) {
      const size_t slot = schema.categorical()[column.flag].slot + 1;
      tables_.entries[slot * tables_.lanes + k] = tables_.entry(-distance(*scale.spike));
    }
    usual += shares_[k] * (floor + factor * own.variance);
    unseen_ = std::max({unseen_, distance(scale.range.low), distance(scale.range.high)});
  }
  if (scale.spike) tables_.features.push_back(column.flag);
  usual_.push_back(usual);
}

std::vector<double> AnomalyScorer::absent_distances(const Batch& batch) const {
  const Block& block = batch.table.blocks()[0];
  const Schema& schema = block.schema();
  std::vector<double> distances(block.rows());
  for (size_t column = 0; column < usual_.size(); ++column) {
    const uint32_t number = schema.columns()[column].categories;
    if (!block.has_missing(number)) continue;
    const CategoricalFeature& feature = schema.categorical()[number];
    for (size_t row = 0; row < distances.size(); ++row)
      distances[row] += block.code(feature, row) == feature.values ? usual_[column] : 0;
  }
  for (const auto& [place, row] : batch.unseen) {
    if (model_->columns[place].use == ColumnUse::kShapes) distances[row] += unseen_;
  }
  return distances;
}

// The nats that the row's cells take, for each item counted or each site present.
std::vector<double> AnomalyScorer::sparse_scores(const Table& table) const {
  const SparseLayout& layout = *table.schema().sparse();
  std::vector<float> fits(table.rows());
  label_rows(table, tables_, {.fit = fits});
  std::vector<double> sites_from(layout.patterns() + 1);
  for (size_t pattern = layout.patterns(); pattern-- > 0;)
    sites_from[pattern] = sites_from[pattern + 1] + layout.copies[pattern];
  std::vector<double> anomalies(table.rows());
  const Block& block = table.blocks()[0];
  item_component_of(model_->mixtures()[0].structure).add_common_parts({}, block, anomalies);
  for (size_t row = 0; row < anomalies.size(); ++row) {
    double size = sites_from[0];
    for (const SparseCell cell : block.sparse()[row]) {
      if (layout.patterns() == 0) {
        size += cell.count;
      } else if (const uint32_t pattern = layout.pattern_of[cell.item]; cell.item == layout.first_items[pattern]) {
        size -= cell.count * sites_from[pattern];
      }
    }
    anomalies[row] = -(anomalies[row] + fits[row]) / std::max(size, 1.0);
  }
  return anomalies;
}

std::vector<double> AnomalyScorer::score(const Batch& batch) const {
  if (batch.table.schema().sparse() != nullptr) return sparse_scores(batch.table);
  const Table& table = batch.table;
  const size_t parts = shares_.size();
  const size_t step = std::max(kDistancesHeld / parts, 4 * kTileRows);
  std::vector<double> anomalies = absent_distances(batch);
  std::vector<float> scores(std::min(step, table.rows()) * parts);
  std::vector<Neighbour> neighbours(parts);
  for (size_t first = 0; first < table.rows(); first += step) {
    std::vector<uint32_t> rows(std::min(step, table.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    Table some(table.shared_schema());
    if (rows.size() < table.rows()) some.append(table.gather(rows));
    score_rows(rows.size() < table.rows() ? some : table, tables_, scores);
    for (size_t i = 0; i < rows.size(); ++i) {
      double& anomaly = anomalies[first + i];
      for (size_t k = 0; k < parts; ++k) neighbours[k] = {anomaly - scores[i * parts + k], shares_[k]};
      anomaly = distance_to_nearest(neighbours);
    }
  }
  return anomalies;
}

}  // namespace sortal
