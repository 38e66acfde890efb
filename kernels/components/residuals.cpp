#include "kernels/components/residuals.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>

#include "kernels/components/normal_prior.h"
#include "kernels/rows/shards.h"
#include "kernels/simd/quadratic.h"

namespace sortal {
namespace {

constexpr size_t kResidualRows = 2048;
// In standard units. A group this wide has wild values, and the column's own centre and spread describe it better.
constexpr double kWildVariance = 100;
constexpr double kLeastPresentShare = 0.3;
constexpr double kMostSpikeShare = 0.3;       // A joint component takes a spike for a missing cell, and those are slow.
constexpr double kLogarithmNatsACell = 0.01;  // One logarithm among plain values spoils their correlations.
// Classes that overlap this much may be pieces of one correlated cloud, or a core and its tails.
constexpr double kPiecesEntropy = 0.04;
constexpr size_t kMostColumnsByClass = 64;
constexpr size_t kMostColumnsTiled = 4;

}  // namespace

Residuals::Residuals(const Evidence& evidence) : evidence_(evidence) {
  const Structure& structure = evidence.structure;
  const Schema& schema = structure.schema();
  const Background& background = evidence.rows.background();
  const std::span<const double> total = background.total.of(0);
  const size_t normals = structure.first_code(structure.find("normal").value());
  for (size_t number = 0; number < schema.columns().size(); ++number) {
    const Column& column = schema.columns()[number];
    if (!column.scale) continue;
    const double cells = total[schema.real()[column.linear].slot];
    const double spikes = column.flag == Column::kNone ? 0 : total[schema.categorical()[column.flag].slot + 1];
    const int32_t joint = structure.joint_code(number);
    const std::string_view family =
        joint == kBackground ? "" : structure.components()[structure.place(joint).component]->family();
    // A multinomial that was found unasked may stand for no more than a common factor.
    const bool taken = !family.empty() && !family.ends_with("covariance") &&
                       (family != "multinomial" || !evidence.choices.counts_of.empty());
    if (taken || cells < kLeastPresentShare * total[0] || spikes > kMostSpikeShare * total[0]) continue;
    const std::vector<double>& nats = evidence.lengths.nats;
    const bool logarithm =
        column.logarithm != Column::kNone &&
        nats[normals + column.logarithm] + kLogarithmNatsACell * cells < nats[normals + column.linear];
    const uint32_t feature = logarithm ? column.logarithm : column.linear;
    const double best =
        std::min(nats[evidence.lengths.best_choice(structure, number)], background.columns[number].nats);
    // Wild values make a normal code dear only until a class of their own holds them.
    const bool wild = total[schema.real()[feature].slot + 2] > kWildVariance * cells;
    candidates_.push_back({feature, wild ? 0 : nats[normals + feature] - best});
  }
  if (candidates_.empty()) return;

  // Each row goes to one class, drawn by its responsibilities, so that no border is cut straight.
  const Block& block = evidence.rows.local().blocks()[0];
  const size_t step = (block.rows() - 1) / kResidualRows + 1;
  std::vector<float> left(block.rows());
  for (size_t row = 0; row < left.size(); row += step) left[row] = static_cast<float>(Random(row).uniform());
  const std::vector<std::vector<Member>>& members = evidence.members();
  for (size_t k = 0; k < members.size(); ++k) {
    for (const Member& member : members[k]) {
      if (left[member.row] <= 0 || (left[member.row] -= member.share) > 0) continue;
      rows_.push_back(member.row);
      labels_.push_back(k);
    }
  }
}

std::vector<double> Residuals::standardised(const Statistics& groups, bool one_group, double limit) const {
  const Schema& schema = evidence_.structure.schema();
  const Block& block = evidence_.rows.local().blocks()[0];
  const size_t width = whole_panels(candidates_.size());
  std::vector<double> values(rows_.size() * width);
  for (size_t i = 0; i < candidates_.size(); ++i) {
    const RealFeature& feature = schema.real()[candidates_[i].feature];
    double mean = 0;
    double inverse = 0;
    for (size_t at = 0; at < rows_.size(); ++at) {
      if (at == 0 || (!one_group && labels_[at] != labels_[at - 1])) {
        const double* sums = &groups.of(one_group ? 0 : labels_[at])[feature.slot];
        mean = sums[1] / (sums[0] + 1e-9);
        double variance = std::max(sums[2] / (sums[0] + 1e-9) - mean * mean, 0.0);
        if (variance > kWildVariance) {
          mean = 0;
          variance = 1;
        }
        inverse = 1 / std::sqrt(variance + rounding_variance(schema.scale_of(feature), feature.logarithm, mean));
      }
      const double z = block.number(feature, rows_[at]);
      values[at * width + i] = std::isnan(z) ? 0 : std::clamp((z - mean) * inverse, -limit, limit);
    }
  }
  evidence_.add_work(4 * static_cast<double>(values.size()));
  return values;
}

std::vector<uint32_t> Residuals::heavy_tailed() const {
  const Schema& schema = evidence_.structure.schema();
  const size_t width = whole_panels(candidates_.size());
  const std::vector<double> values = standardised(evidence_.statistics, false, 8);
  std::vector<uint32_t> heavy;
  for (size_t i = 0; i < candidates_.size(); ++i) {
    // Tails show within the classes, unless wide classes have been added to hold them.
    const size_t slot = schema.real()[candidates_[i].feature].slot;
    double moments[2][2] = {};
    double count = 0;
    for (size_t at = 0; at < rows_.size(); ++at) {
      const double* sums = &evidence_.statistics.of(labels_[at])[slot];
      const double own = std::pow(values[at * width + i], 2);
      const double common = own * (sums[2] * sums[0] - sums[1] * sums[1]) / (sums[0] * sums[0] + 1e-9);
      count += own > 0 ? 1 : 0;
      for (size_t kind = 0; kind < 2; ++kind) {
        moments[kind][0] += kind == 0 ? own : common;
        moments[kind][1] += kind == 0 ? own * own : common * common;
      }
    }
    const auto excess = [&](size_t kind) {
      return count * moments[kind][1] / (moments[kind][0] * moments[kind][0] + 1e-300) - 3;
    };
    const double chance = 0.3 + 4 * std::sqrt(24 / (count + 1));
    if (excess(0) > chance || (evidence_.entropy > kPiecesEntropy && excess(1) > 2 * chance))
      heavy.push_back(candidates_[i].feature);
  }
  return heavy;
}

// Adds for each column about the nats that its correlations would save, beyond what chance gives among so many pairs.
void Residuals::add_evidence(bool one_group, std::vector<double>& nats) const {
  const size_t count = candidates_.size();
  const size_t width = whole_panels(count);
  // Values are cut off, so that one outlier cannot make a correlation.
  const std::vector<double> values =
      standardised(one_group ? evidence_.rows.background().total : evidence_.statistics, one_group, 3);
  std::vector<const double*> vectors(rows_.size());
  for (size_t at = 0; at < vectors.size(); ++at) vectors[at] = &values[at * width];
  const std::vector<double> ones(rows_.size(), 1);

  // For each pair: the sum of products, and the sum over groups of n r^2.
  std::vector<double> pooled(products_size(count));
  std::vector<double> squares(pooled.size());
  std::vector<double> own;
  double groups = 0;
  for (size_t first = 0, end = 0; first < rows_.size(); first = end) {
    const bool together = one_group || count > kMostColumnsByClass;
    while (end < rows_.size() && (together || labels_[end] == labels_[first])) ++end;
    if (end - first < 4) continue;
    own.assign(pooled.size(), 0);
    add_products(std::span(vectors).subspan(first, end - first), ones.data(), count,
                 Rounding::grid(9 * static_cast<double>(rows_.size())), own.data());
    for (size_t at = 0; at < own.size(); ++at) {
      pooled[at] += own[at];
      squares[at] += own[at] * own[at] / static_cast<double>(end - first - 1);
    }
    groups += 1;
  }
  evidence_.add_work(0.06 * static_cast<double>(rows_.size() * pooled.size()));

  const auto rows = static_cast<double>(rows_.size());
  const auto others = static_cast<double>(count - 1);
  const double chance = std::log(others * static_cast<double>(count) / 2) + 4;
  std::vector<double> strong(count);
  std::vector<double> all(count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const double square =
          std::pow(pooled[product_place(i, j)], 2) / (pooled[product_place(i, i)] * pooled[product_place(j, j)] + 1e-9);
      const double together = -(rows - groups) / 2 * std::log1p(-std::min(square, 0.999));
      const double apart = (squares[product_place(i, j)] - groups) / 2 - std::sqrt(groups * chance);
      for (const size_t column : {i, j}) {
        strong[column] += std::max(std::max(together, apart) - chance, 0.0);
        all[column] += together;
      }
    }
  }
  for (size_t i = 0; i < count; ++i) {
    const double diffuse = all[i] - others / 2 - std::sqrt(others * chance) - chance;
    nats[i] += std::max(strong[i], diffuse) * evidence_.statistics.total_mass() / rows;
  }
}

std::vector<uint32_t> Residuals::correlated() const {
  if (candidates_.size() < 2 || rows_.empty()) return {};
  const Schema& schema = evidence_.structure.schema();
  const auto classes = static_cast<double>(evidence_.statistics.classes());
  std::vector<double> nats(candidates_.size());
  add_evidence(false, nats);
  const bool within = std::any_of(nats.begin(), nats.end(), [](double gain) { return gain > 0; });
  if (classes > 1 && (within || evidence_.entropy > kPiecesEntropy)) add_evidence(true, nats);
  // Round pieces can tile clouds that are tilted opposite ways, and then no correlation shows within them or over all.
  const bool tiled = classes > 2 && evidence_.entropy > kPiecesEntropy && nats.size() <= kMostColumnsTiled;
  // Each class pays about ln n for a column's mean and variance, but fewer classes will then be needed.
  const double allowance = classes * std::log1p(evidence_.statistics.total_mass());
  std::vector<uint32_t> features;
  for (size_t i = 0; i < nats.size(); ++i) {
    const bool by_class = evidence_.structure.roles[schema.real()[candidates_[i].feature].column] != kBackground;
    if ((nats[i] > 0 || (tiled && by_class)) && nats[i] + allowance > candidates_[i].handicap)
      features.push_back(candidates_[i].feature);
  }
  return features.size() > 1 ? features : std::vector<uint32_t>();
}

}  // namespace sortal
