#include "kernels/simd/tile_loop.h"

namespace sortal {

namespace {

constexpr size_t kPieceRows = 16 * kTileRows;

// A worker has its own sums to clear and fold, so it must have a few pieces to be worth starting.
Workers useful_workers(Workers workers, const Table& table) {
  workers.count = static_cast<int>(std::clamp<size_t>(table.rows() / kPieceRows, 1, workers.count));
  return workers;
}

size_t entry_bytes(size_t classes, const ClassTables* tables, bool sums) {
  const size_t score_tables = tables == nullptr ? 0 : tables->own_entries.empty() ? 1 : 2;
  const size_t chunks = (classes + kChunk - 1) / kChunk;
  return score_tables * lanes_for(classes) * sizeof(int32_t) + (sums ? chunks * kChunk * sizeof(double) : 0);
}

}  // namespace

TileLoop::TileLoop(const Table& table, size_t classes, const ClassTables* tables, const Rounding* rounding,
                   const Workers& workers)
    : table_(&table),
      classes_(classes),
      tables_(tables),
      rounding_(rounding),
      workers_(useful_workers(workers, table)),
      fusion_(table, tables == nullptr ? std::span<const uint32_t>() : tables->features, rounding != nullptr,
              table.rows() / workers_.count, entry_bytes(classes, tables, rounding != nullptr)),
      fused_(fusion_.scored_entries * lanes_for(classes)),
      crew_(workers_.count) {
  if (tables != nullptr) fuse_entries(fusion_, tables->lanes, tables->entries.data(), fused_.data(), workers_);
}

TileLoop::Worker& TileLoop::worker(int number) {
  if (!crew_[number]) {
    const size_t lanes = lanes_for(classes_);
    crew_[number] = std::make_unique<Worker>(Worker{Tile(fusion_, lanes), {}, number});
    crew_[number]->tile.kept = table_->kept_lookups();
    if (rounding_ != nullptr) crew_[number]->sums.emplace(table_->schema(), fusion_, lanes, *rounding_);
  }
  return *crew_[number];
}

void TileLoop::allow_screening(float reach) {
  constexpr size_t kLeastLanes = 64;
  if (tables_->lanes >= kLeastLanes && !fusion_.sparse) screen_ = Screen::of(*table_, *tables_, reach, workers_);
}

void TileLoop::score(Worker& own) const {
  constexpr int kTilesBetweenTries = 32;
  Tile& tile = own.tile;
  tile.screened = false;
  if (screen_ && own.unscreened-- == 0) {
    if (!own.rough) own.rough.emplace(*screen_);
    tile.screened = screen_chunks(*screen_, *own.rough, fused_.data(), tile);
    own.unscreened = tile.screened ? 0 : kTilesBetweenTries;
    if (tile.screened) return;
  }
  score_tile(tile, *tables_, fused_.data());
  if (tables_->extra) tables_->extra->add(*tile.block, tile.start, tile.rows, tile.lanes, tile.scores.data());
}

void TileLoop::run(const std::function<void(Worker&)>& step) {
  // Long pieces keep the fetching ahead useful, and many keep the workers even.
  const size_t piece_rows = kPieceRows * std::clamp<size_t>(table_->rows() / (32 * kPieceRows * workers_.count), 1, 16);
  std::vector<std::pair<size_t, size_t>> pieces;  // Block, and first row in it.
  for (size_t block = 0; block < table_->blocks().size(); ++block) {
    for (size_t start = 0; start < table_->blocks()[block].rows(); start += piece_rows)
      pieces.emplace_back(block, start);
  }
  workers_.loop(pieces.size(), workers_.count, [&](size_t piece, int number) {
    Worker& own = worker(number);
    Tile& tile = own.tile;
    const auto [block, start] = pieces[piece];
    tile.block = &table_->blocks()[block];
    const size_t end = std::min(start + piece_rows, tile.block->rows());
    for (tile.start = start; tile.start < end; tile.start += kTileRows) {
      tile.rows = std::min(kTileRows, end - tile.start);
      own.first_row = table_->first_row(block) + tile.start;
      find_entries(tile);
      if (tables_ != nullptr) score(own);
      step(own);
    }
  });
}

Statistics TileLoop::statistics() {
  Statistics statistics(classes_, table_->schema().slots());
  std::vector<TileSums*> all;
  for (const std::unique_ptr<Worker>& own : crew_) {
    if (own && own->sums) all.push_back(&*own->sums);
  }
  workers_.for_items(fusion_.entries * classes_ * all.size())
      .for_runs(fusion_.groups.size(), [&](size_t first, size_t end) {
        for (TileSums* sums : all) sums->fold_groups(first, end, statistics);
      });
  for (const TileSums* sums : all) sums->fold_rest(statistics);
  return statistics;
}

}  // namespace sortal
