#include "kernels/components/sparse/sites.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "kernels/base/special_functions.h"
#include "kernels/components/sparse/site_scores.h"

namespace sortal {
namespace {

// The prior of every pattern, for a strength of 1. The consensus has 1. The other values together have one of a few
// amounts, which is the pattern's bucket, so that all the sites where a class has only the consensus cost a few terms.
class SiteShares {
 public:
  SiteShares(const SparseLayout& layout, size_t lean) : items(layout.items(), 1), copies_(&layout.copies) {
    std::array<double, UINT8_MAX + 1> by_level{};
    for (size_t level = 0; level < by_level.size(); ++level)
      by_level[level] = std::exp2(-0.5 * static_cast<double>(lean * level));
    std::map<double, uint32_t> buckets;
    for (size_t pattern = 0; pattern < layout.patterns(); ++pattern) {
      const uint32_t first = layout.first_items[pattern] + 1;
      const uint32_t end = layout.first_items[pattern + 1];
      double sum = 0;
      for (uint32_t item = first; item < end; ++item) sum += by_level[layout.levels[item]];
      const double others = lean == 0 ? sum : std::ldexp(1.0, std::ilogb(sum * std::numbers::sqrt2));
      for (uint32_t item = first; item < end; ++item) items[item] = by_level[layout.levels[item]] * others / sum;
      const auto [bucket, is_new] = buckets.try_emplace(others, totals.size());
      if (is_new) totals.push_back(1 + others);
      bucket_of.push_back(bucket->second);
    }
    std::vector<double> sites(totals.size());
    for (size_t pattern = 0; pattern <= layout.patterns(); ++pattern) {
      if (pattern % kStep == 0) sites_before_.insert(sites_before_.end(), sites.begin(), sites.end());
      if (pattern < layout.patterns()) sites[bucket_of[pattern]] += layout.copies[pattern];
    }
  }

  // Calls visit(bucket, sites) for parts that make up these patterns.
  template <class Visit>
  void for_buckets(size_t first, size_t end, Visit visit) const {
    const size_t low = (first + kStep - 1) / kStep;
    const size_t high = end / kStep;
    if (high > low && (high - low) * kStep > totals.size()) {
      for (; first < low * kStep; ++first) visit(bucket_of[first], (*copies_)[first]);
      for (size_t bucket = 0; bucket < totals.size(); ++bucket)
        visit(bucket, sites_before_[high * totals.size() + bucket] - sites_before_[low * totals.size() + bucket]);
      first = high * kStep;
    }
    for (; first < end; ++first) visit(bucket_of[first], (*copies_)[first]);
  }

  std::vector<double> items;
  std::vector<double> totals;  // By bucket.
  std::vector<uint32_t> bucket_of;

 private:
  static constexpr size_t kStep = 16;

  const std::vector<uint32_t>* copies_;
  std::vector<double> sites_before_;  // [pattern / kStep][bucket]
};

// A weighted sum of log-gammas, which are taken many at a time.
class LogGammaSum {
 public:
  void add(double weight, double count, double prior) {
    weights_[size_] = weight;
    counts_[size_] = count;
    priors_[size_] = prior;
    if (++size_ == kBatch) take();
  }
  double take() { return sum_ += weighted_log_gamma(counts_, priors_, {weights_, std::exchange(size_, 0)}); }

 private:
  static constexpr size_t kBatch = 256;

  double weights_[kBatch];
  double counts_[kBatch];
  double priors_[kBatch];
  size_t size_ = 0;
  double sum_ = 0;
};

class Sites final : public ItemComponent {
 public:
  explicit Sites(const Schema& schema) : ItemComponent(schema, "categorical") {
    std::vector<double> counts(UINT8_MAX + 1);
    for (uint32_t item = 0; item < layout().items(); ++item) {
      const uint32_t pattern = layout().pattern_of[item];
      if (item != layout().first_items[pattern]) counts[layout().levels[item]] += layout().copies[pattern];
    }
    price_levels(std::move(counts));
    set_prior({});
  }

  std::shared_ptr<const ItemComponent> with_prior(ItemPrior prior) const override {
    auto changed = std::make_shared<Sites>(*this);
    changed->set_prior(prior);
    return changed;
  }

  void compile(const Classes& classes, CodeList /*codes*/, ClassTables& tables) const override {
    compile_sites(layout(), pseudocounts_, classes, tables);
  }
  void locate(ClassSums sums, CodeList /*codes*/, std::vector<float>& point) const override {
    point.resize(point.size() + kCoordinates);
    const auto varied = [&](const PatternSums& own) {
      const double scale = std::sqrt(layout().copies[own.pattern]) / std::max(own.present, kTrace);
      for (const ItemSum one : own.others)
        add_coordinate(one.item, scale * one.sum, &point[point.size() - kCoordinates]);
    };
    walk_patterns(layout(), sums, varied, [](uint32_t /*first*/, uint32_t /*end*/, double /*present*/) {});
  }
  double parameters(CodeList /*codes*/) const override { return layout().cells_in_a_row; }
  ComponentWork work() const override {
    const double cells = layout().cells_in_a_row;
    return {.score = 0.2 + 0.08 * cells, .sum = 20 + 2 * cells, .fit = 6 * static_cast<double>(layout().items())};
  }

  std::vector<double> pseudocounts() const override { return pseudocounts_.items; }

 private:
  static constexpr int64_t kKnownCounts = 256;

  void set_prior(ItemPrior prior) {
    if (!shares_ || prior.lean != prior_.lean) shares_ = std::make_shared<SiteShares>(layout(), prior.lean);
    prior_ = prior;
    pseudocounts_ = {shares_->items, {}};
    for (double& count : pseudocounts_.items) count *= prior.strength;
    for (const uint32_t bucket : shares_->bucket_of)
      pseudocounts_.patterns.push_back(prior.strength * shares_->totals[bucket]);
    log_gammas_.assign(layout().items(), 0);
    map_sum(Function::kLogGamma, log_gammas_.data(), pseudocounts_.items.data(), log_gammas_);
    std::vector<double> priors;
    known_.clear();
    for (int64_t count = 0; count < kKnownCounts; ++count) {
      for (const double total : shares_->totals) priors.push_back(prior.strength * total);
      priors.push_back(prior.strength);
      known_.resize(priors.size(), static_cast<double>(count));
    }
    map_sum(Function::kLogGamma, known_.data(), priors.data(), known_);
    empty_nats_ = 0;
    const double nothing = 0;
    empty_nats_ = Sites::class_nats({&nothing, nullptr});
  }

  // As if every row that is present had the consensus; and then what the other values change.
  double class_nats(ClassSums sums) const override {
    const double strength = prior_.strength;
    const size_t buckets = shares_->totals.size();
    LogGammaSum terms;
    double nats = -empty_nats_;
    double varied_sites = 0;
    const auto varied = [&](const PatternSums& own) {
      const double copies = layout().copies[own.pattern];
      varied_sites += copies;
      if (const double* known = known_line(own.consensus)) {
        nats -= copies * known[buckets];
      } else {
        terms.add(-copies, own.consensus, strength);
      }
      for (const ItemSum one : own.others) {
        terms.add(-copies, std::max(one.sum, 0.0), pseudocounts_.items[one.item]);
        nats += copies * log_gammas_[one.item];
      }
    };
    const auto stretch = [&](uint32_t first, uint32_t end, double present) {
      double all_sites = 0;
      double sum = 0;
      const double* known = known_line(present);
      shares_->for_buckets(first, end, [&](size_t bucket, double sites) {
        if (known != nullptr) sum += sites * known[bucket];
        if (known == nullptr) terms.add(sites, present, strength * shares_->totals[bucket]);
        all_sites += sites;
      });
      nats += sum;
      terms.add(std::exchange(varied_sites, 0) - all_sites, present, strength);
    };
    walk_patterns(layout(), sums, varied, stretch);
    return nats + terms.take();
  }

  // Null unless the count is small and whole, as nearly all are.
  const double* known_line(double count) const {
    const auto whole = static_cast<int64_t>(count);
    return whole < kKnownCounts && static_cast<double>(whole) == count ? &known_[whole * (shares_->totals.size() + 1)]
                                                                       : nullptr;
  }

  std::shared_ptr<const SiteShares> shares_;
  SitePseudocounts pseudocounts_;
  std::vector<double> log_gammas_;  // Of the items' pseudocounts.
  // [count][bucket]: the log-gamma of the count plus the pseudocounts of a pattern, and last plus that of the
  // consensus.
  std::vector<double> known_;
  double empty_nats_ = 0;
};

}  // namespace

std::shared_ptr<const ItemComponent> sites(const Schema& schema) { return std::make_shared<Sites>(schema); }

void SiteCounts::assign(const SparseLayout& layout, ClassSums sums) {
  items.assign(layout.items(), 0);
  present.resize(layout.patterns());
  const auto varied = [&](const PatternSums& own) {
    items[layout.first_items[own.pattern]] = own.consensus - own.present;
    for (const ItemSum one : own.others) items[one.item] = std::max(one.sum, 0.0);
  };
  const auto stretch = [&](uint32_t first, uint32_t end, double mass) {
    for (uint32_t pattern = first; pattern < end; ++pattern) {
      present[pattern] = mass;
      items[layout.first_items[pattern]] += mass;
    }
  };
  walk_patterns(layout, sums, varied, stretch);
}

void add_paper_site_nats(const SparseLayout& layout, ClassSums sums, double factor, std::span<double> nats) {
  // Whole masses repeat, and most patterns have one of a few.
  const auto log_gamma_of_halves = [](double halves) {
    static const std::vector<double> known = [] {
      constexpr size_t kHalvesKept = 8192;
      std::vector<double> values(kHalvesKept);
      for (size_t i = 1; i < values.size(); ++i) values[i] = log_gamma(0.5 * static_cast<double>(i));
      return values;
    }();
    const auto whole = static_cast<size_t>(halves);
    return static_cast<double>(whole) == halves && whole < known.size() ? known[whole] : log_gamma(halves / 2);
  };
  const auto varied = [&](const PatternSums& own) {
    double change = log_gamma_of_halves(2 * own.present + 1) - log_gamma_of_halves(2 * own.consensus + 1);
    for (const ItemSum one : own.others) change += log_gamma_of_halves(1) - log_gamma_of_halves(2 * one.sum + 1);
    nats[own.pattern] += factor * layout.copies[own.pattern] * change;
  };
  const auto stretch = [&](uint32_t first, uint32_t end, double present) {
    const double consensus = log_gamma_of_halves(1) - log_gamma_of_halves(2 * present + 1);
    double known_values = 0;
    double unvaried = 0;
    for (uint32_t pattern = first; pattern < end; ++pattern) {
      const double values = layout.first_items[pattern + 1] - layout.first_items[pattern];
      if (std::exchange(known_values, values) != values)
        unvaried = consensus + log_gamma_of_halves(2 * present + values) - log_gamma_of_halves(values);
      nats[pattern] += factor * layout.copies[pattern] * unvaried;
    }
  };
  walk_patterns(layout, sums, varied, stretch);
}

}  // namespace sortal
