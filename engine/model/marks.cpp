#include "engine/model/marks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/model/item_marks.h"
#include "engine/model/means.h"
#include "engine/model/odd_classes.h"

namespace sortal {
namespace {

constexpr double kFaintestNats = 1e-3;
constexpr double kFaintestGap = 0.1;  // A smaller difference in shares does not help a reader.
// These two bound the work for a class. A fit numbers its classes by size, so those compared are of like size.
constexpr size_t kClassesCompared = 256;
constexpr size_t kNeighboursMeasured = 16;

// One column in one class, or in the whole table. A numeric column is seen through its bins, so that it ranks fairly
// among categorical ones.
class ColumnShares {
 public:
  ColumnShares(const ColumnSet& set, const ColumnInfo& column, std::optional<size_t> k) {
    const CategoricalFeature& feature = set.schema().categorical()[set.schema().columns()[column.number].categories];
    const std::span<const double> sums = set.sums(k);
    counts_ = sums.subspan(feature.slot, feature.values);
    filled_ = sums[feature.slot + feature.values];
    mass_ = sums[0];
    const std::optional<NumericScale>& scale = set.schema().columns()[column.number].scale;
    if (!scale || !scale->spike) return;
    spike_place_ =
        std::upper_bound(scale->cuts.begin(), scale->cuts.end(), scale->standard(*scale->spike)) - scale->cuts.begin();
    if (*scale->spike >= scale->range.high) spike_place_ = size() - 1;
  }

  size_t size() const { return counts_.size(); }
  // Bins go from low to high, with the spike in its place among them.
  double operator[](size_t value) const {
    return counts_[value < spike_place_ ? value : value == spike_place_ ? size() - 1 : value - 1] / filled_;
  }
  // A column that is mostly missing in a class says little about its rows.
  double filled_share() const { return filled_ > 0 ? filled_ / mass_ : 0; }

 private:
  std::span<const double> counts_;
  double filled_ = 0;
  double mass_ = 0;
  size_t spike_place_ = SIZE_MAX;
};

// How two distributions over a numeric column's bins differ, by the gaps between their cumulative shares.
struct BinGaps {
  BinGaps(const ColumnShares& a, const ColumnShares& b) {
    constexpr double kLeastShift = 0.05;
    double gap = 0;
    double net = 0;
    double gross = 0;
    for (size_t bin = 0; bin < a.size(); ++bin) {
      gap += a[bin] - b[bin];
      widest = std::max(widest, std::abs(gap));
      net += gap;
      gross += std::abs(gap);
    }
    shift = gross > 0 ? std::max(std::pow(net / gross, 2), kLeastShift) : 0;
  }

  double widest = 0;  // Kolmogorov's distance.
  // 1 if one lies above the other throughout, and near 0 if they differ only in spread, which a mean does not show.
  double shift = 0;
};

struct Telltale {
  const ColumnInfo* column = nullptr;
  std::optional<size_t> value;
  double strength = 0;
};

double divergence_term(double p, double q) { return p > 0 && q > 0 ? p * std::log(p / q) : 0; }

class MarkChooser {
 public:
  MarkChooser(const Model& model, const ColumnSet& set, size_t k, ColumnUse use) : model_(model), set_(set), k_(k) {
    for (const ColumnInfo& column : model.columns) {
      if (column.use == use && !column.covariate && !column.outcome && set.by_class(column.number))
        columns_.push_back(&column);
    }
    // Of two classes, each is told from the other by whatever tells it from the table.
    if (use != ColumnUse::kShapes || model.classes() <= 2) return;
    const size_t count = std::min(model.classes(), kClassesCompared);
    const size_t first = std::min(k - std::min(k, count / 2), model.classes() - count);
    for (size_t other = first; other < first + count; ++other) {
      if (other != k && !is_handful(model, other)) alike_.push_back(other);
    }
  }

  std::vector<Mark> choose(size_t most) {
    const std::vector<Telltale> strongest = against_table(2 * most);
    auto next = strongest.begin();
    for (size_t tries = 0; marks_.size() < most; ++tries) {
      if (!marks_.empty() && !alike_.empty() && tries < 2 * most) {
        tell_from_nearest();
        continue;
      }
      next = std::find_if(next, strongest.end(), [&](const Telltale& one) { return !is_marked(one.column); });
      if (next == strongest.end()) break;
      add(*next, {});
    }
    return std::move(marks_);
  }

 private:
  bool is_numeric(const ColumnInfo& column) const { return set_.schema().columns()[column.number].scale.has_value(); }
  bool is_marked(const ColumnInfo* column) const {
    return std::any_of(marks_.begin(), marks_.end(), [&](const Mark& mark) { return mark.column == column; });
  }

  // NaN without a filled cell.
  double figure(const Telltale& telltale, std::optional<size_t> k) const {
    const ColumnShares shares(set_, *telltale.column, k);
    if (shares.filled_share() == 0) return NAN;
    return telltale.value ? shares[*telltale.value] : column_mean(set_, telltale.column->number, k);
  }

  // Strength is the divergence from the whole table, in nats a row: of the bins, or of "this value or another".
  std::vector<Telltale> against_table(size_t most) const {
    std::vector<Telltale> found;
    for (const ColumnInfo* column : columns_) {
      const ColumnShares own(set_, *column, k_);
      const ColumnShares all(set_, *column, {});
      if (own.filled_share() == 0) continue;
      const bool numeric = is_numeric(*column);
      Telltale best{column, {}};
      for (size_t value = 0; value < own.size(); ++value) {
        const double p = own[value];
        const double q = all[value];
        if (numeric) {
          best.strength += divergence_term(p, q);
        } else if (p > q) {
          const double nats = divergence_term(p, q) + divergence_term(1 - p, 1 - q);
          if (nats > best.strength) best = {column, value, nats};
        }
      }
      best.strength *= own.filled_share() * (numeric ? BinGaps(own, all).shift : 1);
      if (best.strength > kFaintestNats) found.push_back(best);
    }
    const auto end = found.begin() + static_cast<ptrdiff_t>(std::min(most, found.size()));
    std::partial_sort(found.begin(), end, found.end(), [](const Telltale& a, const Telltale& b) {
      return a.strength != b.strength ? a.strength > b.strength : a.column < b.column;
    });
    found.erase(end, found.end());
    return found;
  }

  // Strength is the greatest gap in the share of one value, or of the bins below one cut.
  Telltale against_class(const ColumnInfo& column, size_t other) const {
    const ColumnShares own(set_, column, k_);
    const ColumnShares theirs(set_, column, other);
    const double filled = std::min(own.filled_share(), theirs.filled_share());
    Telltale best{&column, {}};
    if (filled == 0) return best;
    if (is_numeric(column)) {
      const BinGaps gaps(own, theirs);
      return {&column, {}, gaps.widest * gaps.shift * filled};
    }
    for (size_t value = 0; value < own.size(); ++value) {
      const double gap = (own[value] - theirs[value]) * filled;
      if (gap > best.strength) best = {&column, value, gap};
    }
    return best;
  }

  void tell_from_nearest() {
    size_t nearest = alike_[0];
    double least = INFINITY;
    Telltale telltale;
    for (const size_t other : std::span(alike_).first(std::min(alike_.size(), kNeighboursMeasured))) {
      double distance = 0;
      Telltale best;
      for (const ColumnInfo* column : columns_) {
        const Telltale one = against_class(*column, other);
        distance += one.strength * one.strength;
        if (one.strength > best.strength) best = one;
      }
      if (distance >= least) continue;
      least = distance;
      nearest = other;
      telltale = best;
    }
    std::erase(alike_, nearest);
    if (telltale.strength >= kFaintestGap) add(telltale, nearest);
  }

  void add(const Telltale& telltale, std::optional<size_t> neighbour) {
    Mark mark{telltale.column, {}, figure(telltale, k_), figure(telltale, {})};
    if (telltale.value) mark.value = telltale.column->values[*telltale.value];
    const double base = figure(telltale, neighbour);
    if (neighbour) mark.unlike = {*neighbour, model_.class_name(*neighbour), base};
    // A mark is true of a class that has gone more than half as far from the base, in the same direction.
    std::erase_if(alike_, [&](size_t other) {
      return !((figure(telltale, other) - std::midpoint(base, mark.in_class)) * (mark.in_class - base) > 0);
    });
    const auto same = std::find_if(marks_.begin(), marks_.end(), [&](const Mark& earlier) {
      return earlier.column == mark.column && earlier.value == mark.value;
    });
    if (same == marks_.end()) {
      marks_.push_back(std::move(mark));
    } else if (!same->unlike) {
      same->unlike = std::move(mark.unlike);
    }
  }

  const Model& model_;
  const ColumnSet& set_;
  size_t k_;
  std::vector<const ColumnInfo*> columns_;
  std::vector<size_t> alike_;  // The other classes of which every mark so far is true.
  std::vector<Mark> marks_;
};

}  // namespace

std::vector<Mark> class_marks(const Model& model, size_t k, size_t most, ColumnUse use) {
  if (use == ColumnUse::kShapes && find_matrix_column(model.columns) != nullptr) return ItemMarks(model).of(k, most);
  if (use == ColumnUse::kShapes) return MarkChooser(model, model.shaping, k, use).choose(most);
  return model.described ? MarkChooser(model, *model.described, k, use).choose(most) : std::vector<Mark>();
}

}  // namespace sortal
