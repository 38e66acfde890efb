#include "kernels/passes.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/random.h"
#include "kernels/tile_loop.h"

namespace sortal {

namespace {

using Worker = TileLoop::Worker;

constexpr float kListedLead = 1e5F;

// Keeps the `limit` least of the items offered, in amortised constant time.
class WorstRows {
 public:
  explicit WorstRows(size_t limit) : limit_(limit) {}

  void offer(Misfit row) {
    if (row.fit > threshold_) return;
    rows_.push_back(row);
    if (rows_.size() < 2 * limit_) return;
    std::nth_element(rows_.begin(), rows_.begin() + limit_ - 1, rows_.end());
    rows_.resize(limit_);
    threshold_ = rows_.back().fit;
  }
  const std::vector<Misfit>& rows() const { return rows_; }

 private:
  size_t limit_;
  float threshold_ = std::numeric_limits<float>::infinity();
  std::vector<Misfit> rows_;
};

// What one worker finds in an E step, besides its sums.
struct alignas(64) Findings {
  double entropy = 0;
  double fit = 0;
  WorstRows worst;
};

void list_shares(const Worker& worker, float least_share, std::vector<Share>& shares) {
  const Tile& tile = worker.tile;
  for (size_t row = 0; row < tile.rows; ++row) {
    const float inverse = 1 / tile.odds_sum[row];
    for (size_t i = tile.first_chunk[row] * kChunk; i < tile.first_chunk[row + 1] * kChunk; ++i) {
      if (tile.odds[i] * inverse < least_share) continue;
      shares.push_back({static_cast<uint32_t>(worker.first_row + row),
                        static_cast<Label>(tile.chunks[i / kChunk] + i % kChunk), tile.odds[i] * inverse});
    }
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
  const size_t groups = tile.fusion->scored_groups;
  for (size_t row = 0; row < tile.rows; ++row) {
    const int32_t* own = own_fused + labels[row];
    const uint32_t* offsets = tile.offsets.data() + row;
    int32_t sum = 0;
#pragma GCC unroll 4
    for (size_t group = 0; group < groups; ++group) sum += own[offsets[group * kTileRows]];
    tile.scores[row * tile.lanes + labels[row]] +=
        static_cast<float>(sum) * static_cast<float>(tables.unit) + tables.own_base[labels[row]] - slack;
  }
}

Label draw_class(const Tile& tile, size_t row, double uniform) {
  // The best class has odds 1 and is tried first, which settles most rows.
  float remaining = static_cast<float>(uniform) * tile.odds_sum[row] - 1;
  if (remaining < 0) return tile.best[row];
  for (size_t i = tile.first_chunk[row] * kChunk; i < tile.first_chunk[row + 1] * kChunk; ++i) {
    const auto label = static_cast<Label>(tile.chunks[i / kChunk] + i % kChunk);
    remaining -= label == tile.best[row] ? 0 : tile.odds[i];
    if (remaining < 0) return label;
  }
  return tile.best[row];
}

}  // namespace

Statistics count_rows(const Table& table, std::span<const Label> labels, size_t classes, const Rounding& rounding,
                      const Workers& workers) {
  static constexpr Label kFirstClass[kTileRows] = {};
  TileLoop loop(table, classes, nullptr, &rounding, workers);
  loop.run([&](Worker& worker) {
    worker.sums->add_whole(worker.tile, labels.empty() ? kFirstClass : &labels[worker.first_row]);
  });
  return loop.statistics();
}

void best_classes(const Table& table, const ClassTables& tables, std::span<Label> labels, const Workers& workers) {
  TileLoop(table, tables.classes, &tables, nullptr, workers).run([&](Worker& worker) {
    pick_best(worker.tile);
    std::copy_n(worker.tile.best.begin(), worker.tile.rows, &labels[worker.first_row]);
  });
}

void score_rows(const Table& table, const ClassTables& tables, std::span<float> scores, const Workers& workers) {
  TileLoop(table, tables.classes, &tables, nullptr, workers).run([&](Worker& worker) {
    for (size_t row = 0; row < worker.tile.rows; ++row) {
      std::copy_n(&worker.tile.scores[row * tables.lanes], tables.classes,
                  &scores[(worker.first_row + row) * tables.classes]);
    }
  });
}

Statistics label_rows(const Table& table, const ClassTables& tables, const RowResults& results,
                      const Rounding* rounding, const Workers& workers) {
  TileLoop loop(table, tables.classes, &tables, rounding, workers);
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    const size_t first = worker.first_row;
    pick_best(tile);
    const Label* labels = results.keep_labels ? &results.labels[first] : tile.best.data();
    if (!results.keep_labels && !results.labels.empty()) std::copy_n(labels, tile.rows, &results.labels[first]);
    if (rounding != nullptr) worker.sums->add_whole(tile, labels);
    if (results.probability.empty() && results.fit.empty()) return;
    weigh_classes(tile, 1);
    for (size_t row = 0; row < tile.rows && !results.fit.empty(); ++row) {
      results.fit[first + row] = tile.top[row] + tile.log_odds_sum[row];
    }
    for (size_t row = 0; row < tile.rows && !results.probability.empty(); ++row) {
      const bool best = labels[row] == tile.best[row];
      const float odds = best ? 1 : std::exp(tile.scores[row * tile.lanes + labels[row]] - tile.top[row]);
      results.probability[first + row] = odds / tile.odds_sum[row];
    }
  });
  return rounding == nullptr ? Statistics() : loop.statistics();
}

std::vector<Share> list_memberships(const Table& table, const ClassTables& tables, float least_share, const Workers& workers) {
  TileLoop loop(table, tables.classes, &tables, nullptr, workers);
  std::vector<RowList<Share>> shares(loop.workers());
  loop.run([&](Worker& worker) {
    pick_best(worker.tile);
    weigh_classes(worker.tile, 1);
    list_shares(worker, least_share, shares[worker.number].items);
  });
  return merge_by_row(shares);
}

Expectation expect_rows(const Table& table, const ClassTables& tables, const Rounding& rounding,
                        const ExpectRequest& request, const Workers& workers) {
  // A row's entropy is below 16, and its fit is seldom beyond 2^14.
  const double entropy_grid = rounding.counts * 0x1p4;
  const double fit_grid = rounding.counts * 0x1p14;
  TileLoop loop(table, tables.classes, &tables, &rounding, workers);
  std::vector<Findings> findings(loop.workers(), {0, 0, WorstRows(request.misfits)});
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    Findings& found = findings[worker.number];
    pick_best(tile);
    weigh_classes(tile, 1);
    worker.sums->add_fractions(tile);
    double entropy = 0;
    double fits = 0;
    for (size_t row = 0; row < tile.rows; ++row) {
      const double weight = tile.block->weight(tile.start + row);
      const float fit = tile.top[row] + tile.log_odds_sum[row];
      entropy += Rounding::to_grid(weight * tile.entropy[row], entropy_grid);
      fits += Rounding::to_grid(weight * fit, fit_grid);
      if (request.misfits == 0 || weight == 0) continue;
      const bool listed = !request.listed.empty() && request.listed[tile.best[row]] != 0;
      found.worst.offer({worker.first_row + row, listed ? fit - kListedLead : fit});
    }
    found.entropy += entropy;
    found.fit += fits;
  });

  Expectation result;
  result.statistics = loop.statistics();
  for (const Findings& found : findings) {
    result.entropy += found.entropy;
    result.fit += found.fit;
    result.misfits.insert(result.misfits.end(), found.worst.rows().begin(), found.worst.rows().end());
  }
  std::sort(result.misfits.begin(), result.misfits.end());
  result.misfits.resize(std::min(result.misfits.size(), request.misfits));
  return result;
}

std::vector<RowMove> propose_moves(const Table& table, const ClassTables& tables, std::span<const Label> labels,
                                   const ProposeRequest& request, const Workers& workers) {
  TileLoop loop(table, tables.classes, &tables, nullptr, workers);
  Buffer<int32_t> own_fused(loop.fusion().scored_entries * tables.lanes);
  fuse_entries(loop.fusion(), tables.lanes, tables.own_entries.data(), own_fused.data());
  std::vector<RowList<RowMove>> moves(loop.workers());
  const Random streams(request.seed);
  loop.run([&](Worker& worker) {
    Tile& tile = worker.tile;
    const Label* own = &labels[worker.first_row];
    leave_rows_out(tile, tables, own_fused.data(), own, request.slack);
    pick_best(tile);
    if (request.temperature > 0) {
      weigh_classes(tile, 1 / request.temperature);
      for (size_t row = 0; row < tile.rows; ++row) {
        tile.best[row] = draw_class(tile, row, streams.branch(worker.first_row + row).uniform());
      }
    }
    for (size_t row = 0; row < tile.rows; ++row) {
      if (tile.best[row] != own[row])
        moves[worker.number].items.push_back({worker.first_row + row, own[row], tile.best[row]});
    }
  });
  return merge_by_row(moves);
}

}  // namespace sortal
