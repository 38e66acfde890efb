// A sample of the rows as dots, coloured by class. It has no numbers on its axes, and so quotes no cell.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/html/group_charts.h"
#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/projection.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

// The first features stand alone. Each further one is added to a sum for the class in which it stands out most.
constexpr size_t kLoneFeatures = 32;
constexpr size_t kMostFeatureCells = 250000;
constexpr size_t kMostValuesMapped = 6;    // Of one column.
constexpr double kRarestMapped = 0.01;     // The share of a value.
constexpr double kFarthestMapped = 6;      // In spreads, so that no outlier takes an axis for itself.
constexpr double kLeastCorrelation = 0.3;  // For a feature to be named at the end of an axis.

// What a high and a low value of a feature mean. Either may be empty.
struct FeatureWords {
  std::string high;
  std::string low;
};

// The sample as numbers: a standard value for each numeric or ordered column, and an indicator for each other value.
class MapFeatures {
 public:
  explicit MapFeatures(const ReportSubject& subject)
      : set_(subject.model.shaping), block_(subject.result.sample.block(ColumnUse::kShapes)) {
    for (size_t group = 0; group < subject.sampled.size(); ++group) {
      for (const uint32_t row : subject.sampled[group]) {
        rows_.push_back(row);
        groups.push_back(group);
        weights.push_back(block_.weight(row));
      }
    }
    total_ = std::reduce(weights.begin(), weights.end());
    sums_.resize(subject.sampled.size());
    // A few columns in the background give the map its second direction, if those by class do not.
    const size_t columns = subject.by_class >= 2 ? subject.by_class : subject.ranking.size();
    for (size_t i = 0; i < columns && !rows_.empty() && cells_seen_ < kMostFeatureCells; ++i) add(*subject.ranking[i]);
    for (std::vector<double>& sum : sums_) {
      if (!sum.empty() && standardise(sum)) features.push_back(std::move(sum));
    }
  }

  // One row after another.
  std::vector<double> cells() const {
    std::vector<double> all(rows_.size() * features.size());
    for (size_t j = 0; j < features.size(); ++j) {
      for (size_t row = 0; row < rows_.size(); ++row) all[row * features.size() + j] = features[j][row];
    }
    return all;
  }

  std::vector<size_t> groups;
  std::vector<double> weights;
  std::vector<std::vector<double>> features;
  std::vector<FeatureWords> words;  // Of those that stand alone, which come first.

 private:
  void add(const ColumnInfo& column) {
    const Column& layout = set_.schema().columns()[column.number];
    const std::string name = printable(column.name);
    std::vector<double> cells(rows_.size());
    if (layout.scale) {
      const NumericScale& scale = *layout.scale;
      const bool skewed = is_skewed(scale);
      for (size_t i = 0; i < rows_.size(); ++i) {
        const double number = number_in_cell(block_, column.number, rows_[i]);
        const double standard =
            skewed && !std::isnan(number) ? scale.standard_logarithm(number) : (number - scale.centre) / scale.spread;
        const double excess = std::abs(standard) - kFarthestMapped;
        cells[i] = excess > 0 ? std::copysign(kFarthestMapped + std::log1p(std::min(excess, 1e6)), standard) : standard;
      }
      return add_feature(std::move(cells), {"high " + name, "low " + name});
    }
    const CategoricalFeature& feature = set_.schema().categorical()[layout.categories];
    const auto add_coded = [&](const auto& number_of, FeatureWords meaning) {
      for (size_t i = 0; i < rows_.size(); ++i) {
        const uint32_t code = block_.code(feature, rows_[i]);
        cells[i] = code == feature.values ? NAN : static_cast<double>(number_of(code));
      }
      add_feature(cells, std::move(meaning));
    };
    if (!layout.ranks.empty()) {
      return add_coded([&](uint32_t code) { return layout.ranks[code]; }, {"high " + name, "low " + name});
    }
    const std::span<const double> counts = set_.sums({}).subspan(feature.slot, feature.values + 1);
    std::vector<uint32_t> values(feature.values);
    std::iota(values.begin(), values.end(), 0);
    std::stable_sort(values.begin(), values.end(), [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
    const auto named = [&](uint32_t value) { return name + "=" + printable(column.values[value]); };
    const bool binary = values.size() == 2;
    for (const uint32_t value : std::span(values).first(binary ? 1 : std::min(values.size(), kMostValuesMapped))) {
      if (counts[value] < kRarestMapped * counts.back()) break;
      add_coded([value](uint32_t code) { return code == value; }, {named(value), binary ? named(values[1]) : ""});
    }
  }

  // To mean 0, which a missing cell takes too, and variance 1. Returns false if all cells are alike.
  bool standardise(std::vector<double>& cells) const {
    double filled = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (std::isnan(cells[i])) continue;
      filled += weights[i];
      sum += weights[i] * cells[i];
      squares += weights[i] * cells[i] * cells[i];
    }
    const double mean = sum / filled;
    const double variance = squares / filled - mean * mean;
    if (!(variance > 1e-12)) return false;
    const double inverse = 1 / std::sqrt(variance);
    for (double& cell : cells) cell = std::isnan(cell) ? 0 : (cell - mean) * inverse;
    return true;
  }

  void add_feature(std::vector<double> cells, FeatureWords meaning) {
    cells_seen_ += cells.size();
    if (!standardise(cells)) return;
    if (features.size() < kLoneFeatures) {
      features.push_back(std::move(cells));
      words.push_back(std::move(meaning));
      return;
    }
    if (sums_.size() == 1) return;
    size_t best = 0;
    double best_gap = 0;  // Its square is the variance that the group's mean explains.
    for (size_t i = 0; i < cells.size();) {
      const size_t group = groups[i];
      double mass = 0;
      double sum = 0;
      for (; i < cells.size() && groups[i] == group; ++i) {
        mass += weights[i];
        sum += weights[i] * cells[i];
      }
      const double gap = sum / std::sqrt(mass * total_);
      if (std::abs(gap) <= std::abs(best_gap)) continue;
      best = group;
      best_gap = gap;
    }
    sums_[best].resize(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) sums_[best][i] += best_gap * cells[i];
  }

  const ColumnSet& set_;
  const Block& block_;
  std::vector<uint32_t> rows_;  // By group.
  double total_ = 0;
  size_t cells_seen_ = 0;
  std::vector<std::vector<double>> sums_;
};

// For each end, the feature that rises most towards it, or else the one that falls most.
ScatterChart::AxisWords axis_words(const MapProjection& axis, const std::vector<FeatureWords>& words) {
  ScatterChart::AxisWords ends;
  std::vector<size_t> order(words.size());
  std::iota(order.begin(), order.end(), 0);
  const auto strength = [&](size_t j) { return std::abs(axis.correlations[j]); };
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return strength(a) > strength(b); });
  std::erase_if(order, [&](size_t j) { return strength(j) < kLeastCorrelation; });
  for (const bool high : {true, false}) {
    for (const size_t j : order) {
      std::string& end = ends[(axis.correlations[j] > 0) == high ? 2 : 0];
      if (end.empty()) end = high ? words[j].high : words[j].low;
    }
  }
  return ends;
}

}  // namespace

std::string row_map_html(const ReportSubject& subject) {
  const MapFeatures sample(subject);
  if (sample.features.size() < 2) return "";
  const bool plain = sample.features.size() == 2 && sample.words.size() == 2;
  std::vector<MapProjection> axes = {{false, sample.features[0], {1, 0}}, {false, sample.features[1], {0, 1}}};
  if (!plain) axes = project_rows(sample.cells(), sample.groups, sample.weights, 4);
  if (axes.size() < 2) return "";
  // With three axes, the second view shows the third against the first.
  if (axes.size() == 3) axes.insert(axes.begin() + 2, MapProjection(axes[0]));

  const std::vector<std::string> names = subject.coloured_names();
  std::string charts;
  for (size_t first = 0; first < axes.size(); first += 2) {
    const MapProjection& x = axes[first];
    const MapProjection& y = axes[first + 1];
    const char* title = first > 0        ? "The same rows, from another side"
                        : x.discriminant ? "The view that best separates the classes"
                        : plain          ? "The rows"
                                         : "The view in which the rows spread most";
    ScatterChart chart{title, axis_words(x, sample.words), axis_words(y, sample.words), names, {}};
    chart.dots.reserve(sample.groups.size());
    for (size_t i = 0; i < sample.groups.size(); ++i) {
      chart.dots.push_back({x.places[i], y.places[i], sample.weights[i], sample.groups[i]});
    }
    charts += scatter_chart(chart);
  }
  std::string note = "Each dot is a row, and a larger dot is several. ";
  if (subject.result.sample.labels.size() < subject.data.total_rows) {
    note += fmt::format("This is a sample of {}{}. ", counted(subject.result.sample.labels.size(), "row"),
                        subject.model.classes() > 1 ? ", in which small classes have more than their share" : "");
  }
  if (!plain) {
    note +=
        axes[0].discriminant
            ? "The axes blend the columns (discriminant axes), so classes that overlap here may still differ in others."
            : "The axes blend the columns (principal components).";
  }
  const char* rest = subject.coloured < subject.classes.main.size() ? "Smaller classes"
                     : subject.classes.odd.empty()                  ? ""
                                                                    : "Odd rows";
  const std::string legend = subject.model.classes() > 1 ? group_legend(subject.coloured_names("Class "), rest) : "";
  return html_note(note) + legend + "<div class=\"grid\">" + charts + "</div>\n";
}

}  // namespace sortal
