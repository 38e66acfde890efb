// What every pass has in common: it fuses the tables, shares the tiles among workers, and adds up their sums.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/rows/item_tally.h"
#include "kernels/simd/screen.h"
#include "kernels/simd/summing.h"

namespace sortal {

class TileLoop {
 public:
  struct Worker {
    Tile tile;
    std::optional<TileSums> sums;
    int number = 0;
    size_t first_row = 0;  // Of the tile, in the table.
    std::optional<RoughCosts> rough = {};
    Statistics own = {};  // The components' own sums.
    std::vector<TileClasses::Class> present = {};
    ItemTally items = {};
    int unscreened = 0;  // Tiles to go before the screen is tried again.
  };

  // With `tables`, tiles come scored. With `summing`, each worker has sums.
  TileLoop(const Table& table, size_t classes, const ClassTables* tables, const Summing* summing,
           const Workers& workers);

  // Lets tiles come screened, where that is quicker: with no scores for classes beyond `reach` of the best.
  void allow_screening(float reach);

  // Calls step(worker) for each tile. A worker's tiles come in rising order.
  void run(const std::function<void(Worker&)>& step);

  // Add the worker's tile to its sums: by these labels, or by the responsibilities that weigh_classes() left.
  void add_whole(Worker& worker, const Label* labels) const;
  void add_fractions(Worker& worker) const;

  size_t workers() const { return crew_.size(); }
  const Fusion& fusion() const { return fusion_; }
  // It ends the loop.
  Statistics statistics();

 private:
  Worker& worker(int number);
  void score(Worker& own) const;
  void add_own_sums(Worker& worker) const;
  bool lists_pairs() const { return !summing_->own.empty() || table_->schema().sparse() != nullptr; }

  const Table* table_;
  size_t classes_;
  const ClassTables* tables_;
  const Summing* summing_;
  size_t piece_rows_;
  Workers workers_;
  Fusion fusion_;
  Buffer<int32_t> fused_;
  Buffer<int32_t> last_strip_{0};
  std::optional<Screen> screen_;
  std::vector<std::unique_ptr<Worker>> crew_;
};

}  // namespace sortal
