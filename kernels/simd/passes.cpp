#include "kernels/simd/passes.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>

#include "kernels/base/random.h"
#include "kernels/simd/one_class_sums.h"
#include "kernels/simd/tile_loop.h"

namespace sortal {

namespace {

using Worker = TileLoop::Worker;

constexpr Label kFirstClass[kTileRows] = {};
constexpr float kDrawingReach = 8;
constexpr float kListedLead = 1e5F;
constexpr size_t kMisfitsOffered = 256;

void keep_worst(std::vector<Misfit>& rows, size_t limit) {
  if (rows.size() <= limit) return;
  std::nth_element(rows.begin(), rows.begin() + limit - 1, rows.end());
  rows.resize(limit);
}

// Keeps the `limit` least of the rows that all workers offer, in amortised constant time.
class WorstRows {
 public:
  explicit WorstRows(size_t limit) : limit_(limit) {}

  // Rows that fit better are not among them.
  float bar() const { return bar_.load(std::memory_order_relaxed); }

  // Empties the list.
  void offer(std::vector<Misfit>& rows) {
    const std::lock_guard lock(mutex_);
    rows_.insert(rows_.end(), rows.begin(), rows.end());
    rows.clear();
    if (rows_.size() < 2 * limit_) return;
    keep_worst(rows_, limit_);
    bar_ = rows_.back().fit;
  }

  std::vector<Misfit> take() {
    keep_worst(rows_, limit_);
    std::sort(rows_.begin(), rows_.end());
    return std::move(rows_);
  }

 private:
  size_t limit_;
  std::atomic<float> bar_ = std::numeric_limits<float>::infinity();
  std::mutex mutex_;
  std::vector<Misfit> rows_;
};

// What one worker finds in an E step, besides its sums.
struct alignas(64) Findings {
  double entropy = 0;
  double fit = 0;
  std::vector<Misfit> misfits;  // Not yet offered.
};

// By row, and then by class.
void list_shares(Worker& worker, float least_share, std::vector<Share>& shares) {
  Tile& tile = worker.tile;
  list_pairs(tile);
  size_t places[kTileRows + 1] = {shares.size()};
  size_t count = 0;
  for (size_t i = 0; i < tile.pair_count(); ++i) {
    const size_t row = tile.pairs[i] % kTileRows;
    const float share = tile.pair_odds[i] / tile.odds_sum[row];
    tile.pairs[count] = tile.pairs[i];
    tile.pair_odds[count] = share;
    places[row + 1] += share >= least_share ? 1 : 0;
    count += share >= least_share ? 1 : 0;
  }
  std::partial_sum(std::begin(places), std::end(places), places);
  shares.resize(places[kTileRows]);
  for (size_t i = 0; i < count; ++i) {
    const size_t row = tile.pairs[i] % kTileRows;
    shares[places[row]++] = {static_cast<uint32_t>(worker.first_row + row),
                             static_cast<Label>(tile.pairs[i] / kTileRows), tile.pair_odds[i]};
  }
}

// One worker's list, in row order, on a cache line of its own.
template <class Item>
struct alignas(64) RowList {
  std::vector<Item> items;
};

template <class Item>
std::vector<Item> merge_by_row(std::vector<RowList<Item>>& lists) {
  for (size_t step = 1; step < lists.size(); step *= 2) {
    for (size_t i = 0; i + step < lists.size(); i += 2 * step) {
      std::vector<Item>& into = lists[i].items;
      const auto middle = into.insert(into.end(), lists[i + step].items.begin(), lists[i + step].items.end());
      std::inplace_merge(into.begin(), middle, into.end(), [](const Item& a, const Item& b) { return a.row < b.row; });
    }
  }
  return std::move(lists[0].items);
}

void leave_rows_out(Tile& tile, const ClassTables& tables, const int32_t* own_fused, const Label* labels, float slack) {
  constexpr size_t kRowsAtOnce = 4;
  const size_t groups = tile.scored_lookups;
  for (size_t start = 0; start < tile.rows; start += kRowsAtOnce) {
    const size_t rows = std::min(kRowsAtOnce, tile.rows - start);
    const int32_t* own[kRowsAtOnce];
    int32_t sums[kRowsAtOnce] = {};
    for (size_t i = 0; i < kRowsAtOnce; ++i)
      own[i] = own_fused + (i < rows ? strip_place(labels[start + i], tile.fusion->scored_entries) : 0);
    const uint32_t* offsets = tile.offsets.data() + start;
    for (size_t group = 0; group < groups; ++group, offsets += kOffsetStride) {
      for (size_t i = 0; i < kRowsAtOnce; ++i) sums[i] += own[i][offsets[i]];
    }
    for (size_t i = 0, row = start; i < rows; ++i, ++row) {
      tile.scores[labels[row] * kTileRows + row] +=
          static_cast<float>(sums[i]) * static_cast<float>(tables.unit) + tables.own_base[labels[row]] - slack;
    }
  }
}

// A row's best part is nearly always in its best class, and is so for sure if that class has half of the row.
void label_by_parts(Tile& tile, const RowResults& results, size_t first) {
  list_pairs(tile);
  const auto for_each_part = [&](auto visit) {
    for (size_t i = 0, count = tile.pair_count(); i < count; ++i)
      visit(tile.pairs[i] % kTileRows, static_cast<Label>(tile.pairs[i] / kTileRows), tile.pair_odds[i]);
  };
  const std::span<const Label> class_of = results.class_of;
  float own[kTileRows] = {};
  for_each_part(
      [&](size_t row, Label part, float odds) { own[row] += class_of[part] == class_of[tile.best[row]] ? odds : 0; });
  for (size_t row = 0; row < tile.rows; ++row) {
    if (2 * own[row] < tile.odds_sum[row]) {
      std::vector<std::pair<Label, float>> parts;
      for_each_part([&](size_t at, Label part, float odds) {
        if (at == row) parts.emplace_back(part, odds);
      });
      std::pair<float, float> best;
      for (const auto& [part, odds] : parts) {
        float sum = 0;
        for (const auto& other : parts) sum += class_of[other.first] == class_of[part] ? other.second : 0;
        if (std::pair(sum, odds) > best) tile.best[row] = part;
        best = std::max(best, {sum, odds});
      }
      own[row] = best.first;
    }
    results.labels[first + row] = class_of[tile.best[row]];
    if (!results.parts.empty()) results.parts[first + row] = tile.best[row];
    if (!results.probability.empty()) results.probability[first + row] = std::min(own[row] / tile.odds_sum[row], 1.0F);
    if (!results.fit.empty()) results.fit[first + row] = tile.top[row] + tile.log_odds_sum[row];
  }
}

}  // namespace

Statistics count_rows(const Table& table, std::span<const Label> labels, size_t classes, const Summing& summing,
                      const Workers& workers) {
  if (labels.empty() && classes == 1 && summing.own.empty() && table.schema().sparse() == nullptr) {
    if (std::optional<Statistics> sums = sum_as_one_class(table, *summing.rounding, workers)) return std::move(*sums);
  }
  TileLoop loop(table, classes, nullptr, &summing, workers);
  loop.run([&](Worker& worker) { loop.add_whole(worker, labels.empty() ? kFirstClass : &labels[worker.first_row]); });
  return loop.statistics();
}

Statistics count_block(const Block& block, const Rounding& rounding) {
  const Fusion fusion(block, {}, true, block.rows(), kChunk * sizeof(double));
  Tile tile(fusion, 1);
  TileSums sums(block.schema(), fusion, kChunk, rounding);
  for (tile.block = &block; tile.start < block.rows(); tile.start += kTileRows) {
    tile.rows = std::min(kTileRows, block.rows() - tile.start);
    find_entries(tile);
    sums.add_whole(tile, kFirstClass);
  }
  Statistics statistics(1, block.schema().slots());
  TileSums* const all[] = {&sums};
  TileSums::fold_pieces(all, 0, TileSums::pieces(fusion, 1), statistics);
  sums.fold_rest(0, statistics.of(0));
  return statistics;
}

void best_classes(const Table& table, const ClassTables& tables, std::span<Label> labels, const Workers& workers) {
  const std::optional<Screen> screen = Screen::of(table, tables, 0, workers);
  TileLoop(table, tables.classes, screen ? nullptr : &tables, nullptr, workers).run([&](Worker& worker) {
    if (screen && !worker.rough) worker.rough.emplace(*screen);
    screen&& worker.rough ? screen_best(*screen, *worker.rough, worker.tile) : pick_best(worker.tile);
    std::copy_n(worker.tile.best.begin(), worker.tile.rows, &labels[worker.first_row]);
  });
}

void score_rows(const Table& table, const ClassTables& tables, std::span<float> scores, const Workers& workers) {
  TileLoop(table, tables.classes, &tables, nullptr, workers).run([&](Worker& worker) {
    for (size_t row = 0; row < worker.tile.rows; ++row) {
      for (size_t k = 0; k < tables.classes; ++k)
        scores[(worker.first_row + row) * tables.classes + k] = worker.tile.scores[k * kTileRows + row];
    }
  });
}

Statistics label_rows(const Table& table, const ClassTables& tables, const RowResults& results, const Summing* summing,
                      const Workers& workers) {
  TileLoop loop(table, tables.classes, &tables, summing, workers);
  if (!results.keep_labels) loop.allow_screening(kFullReach);
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    const size_t first = worker.first_row;
    pick_best(tile);
    if (!results.class_of.empty()) {
      weigh_classes(tile, 1, kFullReach);
      label_by_parts(tile, results, first);
      if (summing != nullptr) loop.add_whole(worker, tile.best.data());
      return;
    }
    const Label* labels = results.keep_labels ? &results.labels[first] : tile.best.data();
    if (!results.keep_labels && !results.labels.empty()) std::copy_n(labels, tile.rows, &results.labels[first]);
    if (!results.probability.empty() || !results.fit.empty()) weigh_classes(tile, 1, kFullReach);
    if (summing != nullptr) loop.add_whole(worker, labels);
    for (size_t row = 0; row < tile.rows && !results.fit.empty(); ++row) {
      results.fit[first + row] = tile.top[row] + tile.log_odds_sum[row];
    }
    for (size_t row = 0; row < tile.rows && !results.probability.empty(); ++row) {
      const bool best = labels[row] == tile.best[row];
      const float odds = best ? 1 : std::exp(tile.scores[labels[row] * kTileRows + row] - tile.top[row]);
      results.probability[first + row] = odds / tile.odds_sum[row];
    }
  });
  return summing == nullptr ? Statistics() : loop.statistics();
}

std::vector<Share> list_memberships(const Table& table, const ClassTables& tables, float least_share,
                                    const Workers& workers) {
  TileLoop loop(table, tables.classes, &tables, nullptr, workers);
  const float reach = 5 - std::log(least_share);
  loop.allow_screening(reach);
  std::vector<RowList<Share>> shares(loop.workers());
  loop.run([&](Worker& worker) {
    weigh_classes(worker.tile, 1, reach);
    list_shares(worker, least_share, shares[worker.number].items);
  });
  return merge_by_row(shares);
}

Expectation expect_rows(const Table& table, const ClassTables& tables, const Summing& summing,
                        const ExpectRequest& request, const Workers& workers) {
  // A row's entropy is below 16, and its fit is seldom beyond 2^14.
  const double entropy_grid = summing.rounding->counts * 0x1p4;
  const double fit_grid = summing.rounding->counts * 0x1p14;
  TileLoop loop(table, tables.classes, &tables, &summing, workers);
  loop.allow_screening(request.reach);
  const bool any_listed = std::any_of(request.listed.begin(), request.listed.end(), [](uint8_t is) { return is != 0; });
  std::vector<Findings> findings(loop.workers());
  WorstRows worst(request.misfits);
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    Findings& found = findings[worker.number];
    if (any_listed) pick_best(tile);
    weigh_classes(tile, 1, request.reach);
    loop.add_fractions(worker);
    // Sums on a grid are exact, so they may be taken in any order.
    double entropy = 0;
    double fits = 0;
    double weights[kTileRows];
    for (size_t row = 0; row < tile.rows; ++row) weights[row] = tile.block->weight(tile.start + row);
#pragma omp simd reduction(+ : entropy, fits)
    for (size_t row = 0; row < tile.rows; ++row) {
      entropy += Rounding::to_grid(weights[row] * tile.entropy[row], entropy_grid);
      fits += Rounding::to_grid(weights[row] * (tile.top[row] + tile.log_odds_sum[row]), fit_grid);
    }
    found.entropy += entropy;
    found.fit += fits;
    if (request.misfits == 0) return;
    const float bar = worst.bar();
    for (size_t row = 0; row < tile.rows; ++row) {
      const bool listed = any_listed && request.listed[tile.best[row]] != 0;
      const float fit = tile.top[row] + tile.log_odds_sum[row] - (listed ? kListedLead : 0);
      if (fit <= bar && weights[row] > 0) found.misfits.push_back({worker.first_row + row, fit});
    }
    if (found.misfits.size() >= kMisfitsOffered) worst.offer(found.misfits);
  });

  Expectation result;
  result.statistics = loop.statistics();
  for (Findings& found : findings) {
    result.entropy += found.entropy;
    result.fit += found.fit;
    if (!found.misfits.empty()) worst.offer(found.misfits);
  }
  result.misfits = worst.take();
  return result;
}

Statistics sum_by_score(const Table& table, const ClassTables& tables, const Rounding& rounding) {
  const Summing summing(rounding);
  TileLoop loop(table, tables.classes, &tables, &summing, team_workers());
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    tile.dense = true;
    std::fill_n(tile.live.begin(), tile.classes, tile.all_rows());
    std::fill(std::copy_n(tile.scores.data(), tile.classes * kTileRows, tile.odds.data()),
              tile.odds.data() + kChunk * kTileRows, 0.0F);
    tile.odds_sum.fill(1);
    loop.add_fractions(worker);
  });
  return loop.statistics();
}

std::vector<RowMove> propose_moves(const Table& table, const ClassTables& tables, std::span<const Label> labels,
                                   const ProposeRequest& request, const Workers& workers) {
  TileLoop loop(table, tables.classes, &tables, nullptr, workers);
  Buffer<int32_t> own_fused(loop.fusion().scored_entries * tables.lanes);
  fuse_entries(loop.fusion(), tables.lanes, tables.own_entries.data(), own_fused.data(), workers);
  std::vector<RowList<RowMove>> moves(loop.workers());
  const Random streams(request.seed);
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    const Label* own = &labels[worker.first_row];
    leave_rows_out(tile, tables, own_fused.data(), own, request.slack);
    for (size_t row = 0; table.schema().sparse() != nullptr && row < tile.rows; ++row)
      tile.scores[own[row] * kTileRows + row] +=
          static_cast<float>(tables.scorers[0]->own_change(*tile.block, tile.start + row, own[row]));
    if (request.temperature > 0) {
      weigh_classes(tile, 1 / request.temperature, kDrawingReach);
      Random random = streams.skip(worker.first_row);
      float draws[kTileRows];
      for (float& draw : draws) draw = static_cast<float>(random.uniform());
      draw_classes(tile, draws);
    } else {
      pick_best(tile);
    }
    for (size_t row = 0; row < tile.rows; ++row) {
      if (tile.best[row] != own[row])
        moves[worker.number].items.push_back({worker.first_row + row, own[row], tile.best[row]});
    }
  });
  return merge_by_row(moves);
}

}  // namespace sortal
