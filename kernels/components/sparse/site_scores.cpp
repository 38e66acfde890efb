#include "kernels/components/sparse/site_scores.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/buffer.h"
#include "kernels/base/special_functions.h"
#include "kernels/components/sparse/sites.h"
#include "kernels/simd/item_lines.h"

namespace sortal {
namespace {

class SiteScores final : public TileScorer {
 public:
  SiteScores(size_t item_count, const ClassTables& tables)
      : items(item_count),
        lines(items * tables.lanes),
        own_lines(tables.own_base.empty() ? 0 : items * tables.classes) {}

  void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const override {
    for (size_t row = 0; row < rows; ++row)
      add_item_lines(block.sparse()[start + row], lines.data(), lanes, scores + row * lanes);
  }

  double own_change(const Block& block, size_t row, Label k) const override {
    const float* own = own_lines.data() + k * items;
    const SparseRow cells = block.sparse()[row];
    float sums[4] = {};
    size_t at = 0;
    for (; at + std::size(sums) <= cells.size(); at += std::size(sums)) {
      for (size_t i = 0; i < std::size(sums); ++i) sums[i] += cells[at + i].count * own[cells[at + i].item];
    }
    for (; at < cells.size(); ++at) sums[0] += cells[at].count * own[cells[at].item];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  size_t items;
  Buffer<float> lines;      // [item][lane]
  Buffer<float> own_lines;  // [class][item]: what leaving a row out adds to those.
};

// Works out the scores of one class at a time.
class SiteScoreMaker {
 public:
  SiteScoreMaker(const SparseLayout& layout, const SitePseudocounts& prior, Estimate estimate)
      : layout_(layout),
        prior_(prior),
        function_(estimate == Estimate::kVariational ? Function::kDigamma : Function::kLog),
        unseen_(layout.items()),
        totals_(layout.patterns()) {
    // Under a weak prior, digamma would all but rule out a value that a class has not seen.
    constexpr double kMostSurprise = 30;
    if (estimate == Estimate::kLikelihood) {
      for (double& count : prior_.items) count *= kTrace;
      for (double& count : prior_.patterns) count *= kTrace;
    }
    std::vector<double> logs(unseen_.size());
    map_sum(Function::kLog, logs.data(), prior_.items.data(), logs);
    map_sum(function_, unseen_.data(), prior_.items.data(), unseen_);
    for (size_t item = 0; item < logs.size(); ++item)
      unseen_[item] = std::max(unseen_[item], logs[item] - kMostSurprise);
  }

  // Sets a score for each item, with `less` taken from every count. Returns that of the consensus of all patterns.
  // A gap leaves out the consensus from its pattern on, and its end, whose count is -1, brings the rest back.
  double make(ClassSums sums, double less, float* scores) {
    counts_.clear();
    priors_.clear();
    stretches_.clear();
    varied_.clear();
    const auto note = [&](double count, double prior) {
      counts_.push_back(std::max(count - less, 0.0));
      priors_.push_back(prior);
    };
    const auto varied = [&](const PatternSums& own) {
      varied_.push_back({own, counts_.size()});
      note(own.consensus, prior_.items[0]);
      for (const ItemSum one : own.others) note(one.sum, prior_.items[one.item]);
    };
    const auto stretch = [&](uint32_t first, uint32_t end, double present) {
      stretches_.push_back({first, end, counts_.size()});
      note(present, prior_.items[0]);
      std::fill(totals_.begin() + first, totals_.begin() + end, std::max(present - less, 0.0));
    };
    walk_patterns(layout_, sums, varied, stretch);
    map_sum(function_, counts_.data(), priors_.data(), counts_);
    map_sum(function_, totals_.data(), prior_.patterns.data(), totals_);

    double rest = 0;
    auto next = varied_.rbegin();
    for (auto run = stretches_.rbegin(); run != stretches_.rend(); ++run) {
      for (uint32_t pattern = run->end; pattern-- > run->first;) {
        const bool is_varied = next != varied_.rend() && next->sums.pattern == pattern;
        const double copies = layout_.copies[pattern];
        const double consensus = std::max(counts_[is_varied ? next->place : run->place], unseen_[0]);
        const uint32_t first = layout_.first_items[pattern];
        rest += copies * (consensus - std::max(totals_[pattern], unseen_[0]));
        scores[first] = static_cast<float>(-rest);
        for (uint32_t item = first + 1; item < layout_.first_items[pattern + 1]; ++item)
          scores[item] = static_cast<float>(copies * (unseen_[item] - consensus));
        if (!is_varied) continue;
        size_t place = next->place;
        for (const ItemSum one : (next++)->sums.others)
          scores[one.item] = static_cast<float>(copies * (std::max(counts_[++place], unseen_[one.item]) - consensus));
      }
    }
    return rest;
  }

 private:
  // Places are among `counts_`.
  struct Varied {
    PatternSums sums;
    size_t place;
  };
  struct Stretch {
    uint32_t first;
    uint32_t end;
    size_t place;
  };

  const SparseLayout& layout_;
  SitePseudocounts prior_;
  Function function_;
  std::vector<double> unseen_;  // For each item: the function of its pseudocount alone.
  std::vector<double> totals_;
  std::vector<double> counts_;
  std::vector<double> priors_;
  std::vector<Varied> varied_;
  std::vector<Stretch> stretches_;
};

}  // namespace

void compile_sites(const SparseLayout& layout, const SitePseudocounts& prior, const Classes& classes,
                   ClassTables& tables) {
  const size_t items = layout.items();
  const auto scorer = std::make_shared<SiteScores>(items, tables);
  // The lanes of a cache line are made together, and then turned.
  const size_t width = std::min<size_t>(tables.lanes, 16);
  tables.workers.for_items(items * tables.lanes).for_runs(tables.lanes / width, [&](size_t first_run, size_t end_run) {
    SiteScoreMaker maker(layout, prior, tables.scoring.estimate);
    std::vector<float> scores(width * items);
    for (size_t first = first_run * width; first < end_run * width; first += width) {
      for (size_t k = first; k < first + width; ++k) {
        float* made = &scores[(k - first) * items];
        if (k >= classes.size()) {
          std::fill_n(made, items, 0.0F);
          continue;
        }
        const double base = maker.make(classes[k], 0, made);
        tables.base[k] += static_cast<float>(base);
        if (tables.own_base.empty()) continue;
        float* own = scorer->own_lines.data() + k * items;
        tables.own_base[k] += static_cast<float>(maker.make(classes[k], 1, own) - base);
        for (size_t item = 0; item < items; ++item) own[item] -= made[item];
      }
      for (size_t item = 0; item < items; ++item) {
        for (size_t lane = 0; lane < width; ++lane)
          scorer->lines[item * tables.lanes + first + lane] = scores[lane * items + item];
      }
    }
  });
  tables.scorers.push_back(scorer);
}

}  // namespace sortal
