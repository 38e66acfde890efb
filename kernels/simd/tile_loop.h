// What every pass has in common: it fuses the tables, shares the tiles among workers, and adds up their sums.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/simd/screen.h"

namespace sortal {

class TileLoop {
 public:
  struct Worker {
    Tile tile;
    std::optional<TileSums> sums;
    int number = 0;
    size_t first_row = 0;  // Of the tile, in the table.
    std::optional<RoughCosts> rough = {};
    int unscreened = 0;  // Tiles to go before the screen is tried again.
  };

  // With `tables`, tiles come scored. With `rounding`, each worker has sums.
  TileLoop(const Table& table, size_t classes, const ClassTables* tables, const Rounding* rounding,
           const Workers& workers);

  // Lets tiles come screened, where that is quicker: with no scores for classes beyond `reach` of the best.
  void allow_screening(float reach);

  // Calls step(worker) for each tile. A worker's tiles come in rising order.
  void run(const std::function<void(Worker&)>& step);

  size_t workers() const { return crew_.size(); }
  const Fusion& fusion() const { return fusion_; }
  Statistics statistics();

 private:
  Worker& worker(int number);
  void score(Worker& own) const;

  const Table* table_;
  size_t classes_;
  const ClassTables* tables_;
  const Rounding* rounding_;
  Workers workers_;
  Fusion fusion_;
  Buffer<int32_t> fused_;
  std::optional<Screen> screen_;
  std::vector<std::unique_ptr<Worker>> crew_;
};

}  // namespace sortal
