// How each numeric column is spread in each class, in the sample of rows.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/html/group_charts.h"
#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

constexpr size_t kMostDistributions = 12;
constexpr size_t kMostDescribedDistributions = 3;
constexpr double kHistogramBins = 36;
constexpr double kTailLeftOut = 0.01;  // Of each class, at each end, if the axis would have to grow for it.

class SortedCells {
 public:
  SortedCells(const Block& block, size_t column, std::span<const uint32_t> rows) {
    for (const uint32_t row : rows) {
      const double number = number_in_cell(block, column, row);
      if (std::isnan(number)) continue;
      cells_.emplace_back(number, block.weight(row));
      mass_ += block.weight(row);
    }
    std::sort(cells_.begin(), cells_.end());
  }

  bool empty() const { return cells_.empty(); }

  double quantile(double share) const {
    double below = 0;
    for (const auto& [number, weight] : cells_) {
      if ((below += weight) >= share * mass_) return number;
    }
    return cells_.back().first;
  }

  std::vector<double> histogram(std::span<const double> edges) const {
    std::vector<double> bins(edges.size() - 1);
    size_t bin = 0;
    for (const auto& [number, weight] : cells_) {
      while (bin + 1 < bins.size() && number >= edges[bin + 1]) ++bin;
      if (number >= edges.front() && number <= edges.back()) bins[bin] += weight;
    }
    return bins;
  }

 private:
  std::vector<std::pair<double, double>> cells_;  // With their weights.
  double mass_ = 0;
};

// Each bin is a whole number of the column's steps, or some bins would hold more possible values than others.
std::vector<double> linear_edges(const Axis& axis, const NumericRange& range) {
  const double low = axis.ticks().front();
  const double length = axis.ticks().back() - low;
  const double width = std::ceil(length / kHistogramBins / range.precision) * range.precision;
  const double first = range.low - range.precision / 2 + std::floor((low - range.low) / width) * width;
  std::vector<double> edges(static_cast<size_t>(std::ceil(length / width)) + 3);
  for (size_t bin = 0; bin < edges.size(); ++bin) edges[bin] = first + bin * width;
  return edges;
}

std::vector<double> logarithmic_edges(const Axis& axis) {
  const double shift = axis.ticks().front() == 0 ? 1 : 0;
  const double low = axis.ticks().front() + shift;
  const double ratio = (axis.ticks().back() + shift) / low;
  std::vector<double> edges;
  for (int bin = 0; bin <= kHistogramBins; ++bin) edges.push_back(low * std::pow(ratio, bin / kHistogramBins) - shift);
  return edges;
}

std::string column_distributions(const ReportSubject& subject, const ColumnInfo& column) {
  const Block& block = subject.result.sample.block(column.use);
  const NumericScale& scale = *block.schema().columns()[column.number].scale;
  std::vector<SortedCells> classes;
  double low = INFINITY;
  double high = -INFINITY;
  for (size_t place = 0; place < subject.coloured; ++place) {
    const SortedCells& cells = classes.emplace_back(block, column.number, subject.sampled[place]);
    if (cells.empty()) continue;
    low = std::min(low, cells.quantile(kTailLeftOut));
    high = std::max(high, cells.quantile(1 - kTailLeftOut));
  }
  if (!(low <= high && high - low < 1e300)) return "";
  // Cells are stored as floats, and an axis would grow by a whole step for the error.
  for (double* end : {&low, &high}) {
    *end = scale.range.low + std::round((*end - scale.range.low) / scale.range.precision) * scale.range.precision;
  }
  const bool logarithmic = is_skewed(scale) && high > 100 * (low > 0 ? low : 1);
  const Axis axis(!logarithmic ? AxisScale::kLinear : low > 0 ? AxisScale::kLog : AxisScale::kLogFromZero, low, high);
  std::string title = printable(column.name);
  if (!column.unit.empty()) title += ", " + printable(column.unit);
  if (logarithmic) title += " (log scale)";
  if (column.use == ColumnUse::kDescribed) title += " (described)";
  DistributionChart chart{title, axis, logarithmic ? logarithmic_edges(axis) : linear_edges(axis, scale.range), {}};
  if (chart.edges.size() < 2) return "";
  for (size_t place = 0; place < classes.size(); ++place) {
    const SortedCells& cells = classes[place];
    DistributionChart::Group& group = chart.groups.emplace_back();
    if (subject.model.classes() > 1) group.name = subject.name_at(place);
    if (cells.empty()) continue;
    group.bins = cells.histogram(chart.edges);
    group.quartiles = {cells.quantile(0.25), cells.quantile(0.5), cells.quantile(0.75)};
  }
  return distribution_chart(chart);
}

}  // namespace

std::string distributions_html(const ReportSubject& subject) {
  const auto categorical = [](const ColumnInfo* column) { return column->type == ColumnType::kCategorical; };
  std::vector<const ColumnInfo*> columns = subject.ranking;
  std::vector<const ColumnInfo*> described = columns_used_as(subject.model.columns, ColumnUse::kDescribed);
  std::erase_if(columns, categorical);
  std::erase_if(described, categorical);
  std::erase_if(described, [](const ColumnInfo* column) { return column->outcome; });
  const size_t numeric = columns.size() + described.size();
  columns.resize(
      std::min(columns.size(), kMostDistributions - std::min(described.size(), kMostDescribedDistributions)));
  columns.insert(columns.end(), described.begin(), described.end());
  columns.resize(std::min(columns.size(), kMostDistributions));
  std::sort(columns.begin(), columns.end());
  std::string charts;
  for (const ColumnInfo* column : columns) charts += column_distributions(subject, *column);
  if (charts.empty()) return "";
  std::string note = subject.model.classes() > 1 ? "A histogram for each class. " : "";
  note += "The bar covers the middle half of the rows, and the dot is the median.";
  if (subject.result.sample.labels.size() < subject.data.total_rows)
    note += " They are drawn from a sample of the rows.";
  if (subject.coloured < subject.classes.main.size())
    note += fmt::format(" These are the {} largest classes.", subject.coloured);
  if (columns.size() < numeric) {
    note += fmt::format(" These are {} of the {} numeric columns.", columns.size(), grouped(numeric));
  }
  return html_note(note) + "<div class=\"grid small\">" + charts + "</div>\n";
}

}  // namespace sortal
