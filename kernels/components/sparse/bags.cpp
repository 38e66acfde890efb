// With pseudocounts a_i that sum to A, a class with the sums n_i and the total T gives a row of counts x_i and total t
// the score
//   sum of x_i ln(1 + n_i / a_i) - t ln(A + T),
// apart from what is the same in all classes. So only the items that both the row and the class have cost time.
#include "kernels/components/sparse/bags.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/base/buffer.h"
#include "kernels/base/special_functions.h"
#include "kernels/simd/item_lines.h"

namespace sortal {
namespace {

using LevelTable = std::array<double, UINT8_MAX + 1>;

double total_of(std::span<const ItemSum> sums) {
  return std::transform_reduce(sums.begin(), sums.end(), 0.0, std::plus(), [](ItemSum one) { return one.sum; });
}

// A total is sent as if it were geometric.
double row_nats_apart_from_items(SparseRow row, const SparseLayout& layout) {
  double total = 0;
  double nats = 0;
  for (const SparseCell cell : row) {
    total += cell.count;
    if (cell.count > 1) nats += log_gamma(cell.count + 1.0);
  }
  return nats - log_gamma(total + 1) + std::log1p(layout.mean_total) + total * std::log1p(1 / layout.mean_total);
}

// For each item, the classes that have it. One that many have gets a line of the table instead, with a lane for each.
class BagScores final : public TileScorer {
 public:
  BagScores(const SparseLayout& layout, const LevelTable& pseudocounts, double prior_total, const Classes& classes,
            const ClassTables& tables)
      : layout_(&layout), pseudocounts_(pseudocounts), lanes_(tables.lanes), places_(layout.items()) {
    const Estimate estimate = tables.scoring.estimate;
    const bool variational = estimate == Estimate::kVariational;
    const double weakening = estimate == Estimate::kLikelihood ? kTrace : 1;
    place_items(classes);
    LevelTable unseen;
    for (size_t level = 0; level < unseen.size(); ++level) {
      const double count = pseudocounts_[level] *= weakening;
      unseen[level] = variational ? std::max(digamma(count), std::log(count) - kMostSurprise) : std::log(count);
    }
    std::vector<double> logs;
    std::vector<double> priors;
    for (uint32_t k = 0; k < classes.size(); ++k) {
      const std::span<const ItemSum> sums = classes[k].items;
      logs.resize(sums.size());
      priors.resize(sums.size());
      for (size_t i = 0; i < sums.size(); ++i) {
        logs[i] = std::max(sums[i].sum, 0.0);
        priors[i] = pseudocounts_[layout.levels[sums[i].item]];
      }
      map_sum(variational ? Function::kDigamma : Function::kLog, logs.data(), priors.data(), logs);
      for (size_t i = 0; i < sums.size(); ++i) {
        const auto score = static_cast<float>(std::max(logs[i] - unseen[layout.levels[sums[i].item]], 0.0));
        Place& place = places_[sums[i].item];
        if (place.count == kLine) {
          lines_[place.first * lanes_ + k] = score;
        } else {
          postings_[place.first + place.count++] = {k, score};
        }
      }
      const double total = totals_.emplace_back(weakening * prior_total + total_of(sums));
      lines_[k] = static_cast<float>(variational ? -digamma(total) : -std::log(total));
    }
    if (variational && tables.scoring.fits) {
      for (size_t level = 0; level < unseen.size(); ++level)
        unseen_shifts_.push_back(static_cast<float>(unseen[level] - std::log(pseudocounts_[level])));
    }
  }

  void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const override {
    std::vector<SparseCell> lined;
    for (size_t row = start; row < start + rows; ++row, scores += lanes) {
      if (row + 1 < start + rows) {
        for (const SparseCell cell : block.sparse()[row + 1]) __builtin_prefetch(&places_[cell.item]);
      }
      lined.assign(1, {});
      float shift = 0;
      for (const SparseCell cell : block.sparse()[row]) {
        lined[0].count += cell.count;
        const Place place = places_[cell.item];
        if (place.count == kLine) {
          lined.push_back({place.first, cell.count});
        } else {
          __builtin_prefetch(postings_.data() + place.first);
        }
        if (!unseen_shifts_.empty()) shift += cell.count * unseen_shifts_[layout_->levels[cell.item]];
      }
      add_item_lines(lined, lines_.data(), lanes, scores);
      for (const SparseCell cell : block.sparse()[row]) {
        for (const Posting posting : postings_of(cell.item)) scores[posting.k] += cell.count * posting.score;
      }
      for (size_t k = 0; shift != 0 && k < totals_.size(); ++k) scores[k] += shift;
    }
  }

  // A score s stands for the sum a (e^s - 1), and without the row's count x it falls by ln(1 - x / (a e^s)).
  double own_change(const Block& block, size_t row, Label k) const override {
    double change = 0;
    double product = 1;  // Of the cells that count 1, to save their logarithms.
    double total = 0;
    for (const SparseCell cell : block.sparse()[row]) {
      const float score = score_of(cell.item, k);
      const float unseen = std::exp(-score);
      const float left = 1 - cell.count * unseen / static_cast<float>(pseudocounts_[layout_->levels[cell.item]]);
      if (left <= unseen + kScoreError) {
        change -= cell.count * score;
      } else if (cell.count == 1 && product > kTrace) {
        product *= left;
      } else {
        change += cell.count * std::log(left);
      }
      total += cell.count;
    }
    return change + std::log(product) - total * std::log(std::max(1 - total / totals_[k], kTrace));
  }

 private:
  static constexpr uint32_t kLine = UINT32_MAX;
  static constexpr float kScoreError = 1e-5F;
  // Under a weak prior, digamma would all but rule out an item that a class has not seen.
  static constexpr double kMostSurprise = 30;
  // A posting takes about as long as so many lanes of a line.
  static constexpr size_t kLanesForAPosting = 12;

  struct Place {
    uint32_t first = 0;  // Among the postings, or else the number of its line.
    uint32_t count = 0;
  };
  struct Posting {
    uint32_t k = 0;
    float score = 0;
  };

  // Line 0 is for the row's total.
  void place_items(const Classes& classes) {
    for (size_t k = 0; k < classes.size(); ++k) {
      for (const ItemSum one : classes[k].items) ++places_[one.item].count;
    }
    uint32_t lines = 1;
    uint32_t postings = 0;
    for (Place& place : places_) {
      const uint32_t count = place.count;
      const bool lined = count > 2 && count * kLanesForAPosting > lanes_;
      place = lined ? Place{lines++, kLine} : Place{postings, 0};
      postings += lined ? 0 : count;
    }
    lines_ = Buffer<float>(lines * lanes_);
    std::fill_n(lines_.data(), lines * lanes_, 0.0F);
    postings_.resize(postings);
  }

  std::span<const Posting> postings_of(uint32_t item) const {
    const Place place = places_[item];
    return place.count == kLine ? std::span<const Posting>() : std::span(postings_).subspan(place.first, place.count);
  }

  float score_of(uint32_t item, Label k) const {
    if (places_[item].count == kLine) return lines_[places_[item].first * lanes_ + k];
    const std::span<const Posting> postings = postings_of(item);
    const auto found = std::ranges::lower_bound(postings, uint32_t{k}, {}, &Posting::k);
    return found != postings.end() && found->k == k ? found->score : 0;
  }

  const SparseLayout* layout_;
  LevelTable pseudocounts_;
  size_t lanes_;
  std::vector<Place> places_;
  Buffer<float> lines_{0};
  std::vector<Posting> postings_;
  std::vector<double> totals_;        // With the prior's.
  std::vector<float> unseen_shifts_;  // By level: what digamma takes from all classes alike, if that matters.
};

class Bags final : public ItemComponent {
 public:
  explicit Bags(const Schema& schema) : ItemComponent(schema, "multinomial") {
    for (const uint8_t level : layout().levels) ++level_counts_[level];
    price_levels({level_counts_.begin(), level_counts_.end()});
    set_prior({});
  }

  std::shared_ptr<const ItemComponent> with_prior(ItemPrior prior) const override {
    auto changed = std::make_shared<Bags>(*this);
    changed->set_prior(prior);
    return changed;
  }

  void compile(const Classes& classes, CodeList /*codes*/, ClassTables& tables) const override {
    tables.scorers.push_back(std::make_shared<BagScores>(layout(), pseudocounts_, prior_total_, classes, tables));
  }
  // Hellinger's distance.
  void locate(ClassSums sums, CodeList /*codes*/, std::vector<float>& point) const override {
    point.resize(point.size() + kCoordinates);
    const double scale = 2 * layout().mean_total / total_of(sums.items);
    for (const ItemSum one : sums.items)
      add_coordinate(one.item, std::sqrt(std::abs(scale * one.sum)), &point[point.size() - kCoordinates]);
  }
  double parameters(CodeList /*codes*/) const override { return layout().cells_in_a_row; }
  ComponentWork work() const override {
    const double cells = layout().cells_in_a_row;
    return {.score = 0.1 + 0.03 * cells, .sum = 20 + 8 * cells, .fit = 200 * cells};
  }

  std::vector<double> pseudocounts() const override {
    std::vector<double> counts;
    counts.reserve(layout().items());
    for (const uint8_t level : layout().levels) counts.push_back(pseudocounts_[level]);
    return counts;
  }
  void add_common_parts(CodeList /*codes*/, const Block& block, std::span<double> log_probabilities) const override {
    for (size_t row = 0; row < block.rows(); ++row) {
      log_probabilities[row] -= row_nats_apart_from_items(block.sparse()[row], layout());
      for (const SparseCell cell : block.sparse()[row])
        log_probabilities[row] += cell.count * log_pseudocounts_[layout().levels[cell.item]];
    }
  }

 private:
  // The strength is the mean pseudocount.
  void set_prior(ItemPrior prior) {
    prior_ = prior;
    double sum = 0;
    pseudocounts_.fill(1);
    for (size_t level = 0; level < pseudocounts_.size(); ++level) {
      if (level_counts_[level] == 0) continue;
      pseudocounts_[level] = std::exp2(0.5 * static_cast<double>(prior.lean * level));
      sum += level_counts_[level] * pseudocounts_[level];
    }
    prior_total_ = prior.strength * static_cast<double>(layout().items());
    for (size_t level = 0; level < pseudocounts_.size(); ++level) {
      if (level_counts_[level] == 0) continue;
      pseudocounts_[level] *= prior_total_ / sum;
      log_pseudocounts_[level] = std::log(pseudocounts_[level]);
      log_gammas_[level] = log_gamma(pseudocounts_[level]);
    }
  }

  double class_nats(ClassSums sums) const override {
    constexpr size_t kBatch = 256;
    double total = 0;
    double nats = 0;
    for (size_t first = 0; first < sums.items.size(); first += kBatch) {
      const size_t count = std::min(kBatch, sums.items.size() - first);
      double values[kBatch];
      double priors[kBatch];
      for (size_t i = 0; i < count; ++i) {
        const uint8_t level = layout().levels[sums.items[first + i].item];
        total += values[i] = std::max(sums.items[first + i].sum, 0.0);
        priors[i] = pseudocounts_[level];
        nats += log_gammas_[level];
      }
      map_sum(Function::kLogGamma, values, priors, {values, count});
      nats -= std::accumulate(values, values + count, 0.0);
    }
    return nats + log_gamma(prior_total_ + total) - log_gamma(prior_total_);
  }

  LevelTable level_counts_{};
  LevelTable pseudocounts_{};
  LevelTable log_pseudocounts_{};
  LevelTable log_gammas_{};
  double prior_total_ = 0;
};

}  // namespace

std::shared_ptr<const ItemComponent> bags(const Schema& schema) { return std::make_shared<Bags>(schema); }

double row_total_nats(const Table& table, const Rounding& rounding, Collective& processes) {
  const SparseLayout* layout = table.schema().sparse();
  if (layout == nullptr || layout->kind != SparseLayout::Kind::kCounts) return 0;
  const double grid = std::ldexp(rounding.counts, 6 + std::ilogb(1 + layout->mean_total));
  double nats = 0;
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row)
      nats += Rounding::to_grid(block.weight(row) * row_nats_apart_from_items(block.sparse()[row], *layout), grid);
  }
  processes.sum({&nats, 1});
  return nats;
}

}  // namespace sortal
