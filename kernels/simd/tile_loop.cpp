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

TileLoop::TileLoop(const Table& table, size_t classes, const ClassTables* tables, const Summing* summing,
                   const Workers& workers)
    : table_(&table),
      classes_(classes),
      tables_(tables),
      summing_(summing),
      workers_(useful_workers(workers, table)),
      fusion_(table, tables == nullptr ? std::span<const uint32_t>() : tables->features, summing != nullptr,
              table.rows() / workers_.count, entry_bytes(classes, tables, summing != nullptr)),
      fused_(fusion_.scored_entries * lanes_for(classes)),
      crew_(workers_.count) {
  if (tables != nullptr) fuse_entries(fusion_, tables->lanes, tables->entries.data(), fused_.data(), workers_);
}

TileLoop::Worker& TileLoop::worker(int number) {
  if (!crew_[number]) {
    const size_t lanes = lanes_for(classes_);
    crew_[number] = std::make_unique<Worker>(Worker{Tile(fusion_, lanes), {}, number});
    crew_[number]->tile.kept = table_->kept_lookups();
    if (summing_ != nullptr) crew_[number]->sums.emplace(table_->schema(), fusion_, lanes, *summing_->rounding);
    if (summing_ != nullptr && summing_->own_slots > 0) {
      crew_[number]->own = Statistics(classes_, summing_->own_slots);
      crew_[number]->by_class.resize(classes_);
    }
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
  for (const auto& scorer : tables_->scorers)
    scorer->add(*tile.block, tile.start, tile.rows, tile.lanes, tile.scores.data());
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

void TileLoop::add_own_sums(Worker& worker) const {
  for (const Summing::Own& component : summing_->own) {
    worker.present.clear();
    for (size_t k = 0; k < classes_; ++k) {
      if (!worker.by_class[k].empty())
        worker.present.push_back({static_cast<Label>(k), worker.by_class[k], &worker.own.of(k)[component.first_slot]});
    }
    if (!worker.present.empty()) component.summer->add({*worker.tile.block, worker.tile.start, worker.present});
  }
  for (const TileClasses::Class& own : worker.present) worker.by_class[own.label].clear();
}

void TileLoop::add_whole(Worker& worker, const Label* labels) const {
  const Tile& tile = worker.tile;
  worker.sums.value().add_whole(tile, labels);
  if (summing_->own.empty()) return;
  for (uint32_t row = 0; row < tile.rows; ++row) {
    const double weight = Rounding::to_grid(tile.block->weight(tile.start + row), summing_->rounding->counts);
    if (weight != 0) worker.by_class[labels[row]].push_back({weight, row});
  }
  add_own_sums(worker);
}

void TileLoop::add_fractions(Worker& worker) const {
  const Tile& tile = worker.tile;
  worker.sums.value().add_fractions(tile);
  if (summing_->own.empty()) return;
  for (size_t chunk = 0; chunk < tile.chunk_count; ++chunk) {
    const auto [row, first] = tile.chunks[chunk];
    const double scale = tile.block->weight(tile.start + row) / tile.odds_sum[row];
    for (size_t i = 0; i < kChunk; ++i) {
      const double weight = Rounding::to_grid(tile.odds[chunk * kChunk + i] * scale, summing_->rounding->counts);
      if (weight != 0) worker.by_class[first + i].push_back({weight, row});
    }
  }
  add_own_sums(worker);
}

Statistics TileLoop::statistics() {
  const size_t table_slots = table_->schema().slots();
  Statistics statistics(classes_, table_slots + summing_->own_slots);
  std::vector<TileSums*> all;
  for (const std::unique_ptr<Worker>& own : crew_) {
    if (!own || !own->sums) continue;
    all.push_back(&*own->sums);
    for (size_t k = 0; k < own->own.classes(); ++k) {
      const std::span<double> sums = statistics.of(k).subspan(table_slots);
      std::transform(sums.begin(), sums.end(), own->own.of(k).begin(), sums.begin(), std::plus());
    }
  }
  workers_.for_items(fusion_.entries * classes_ * all.size())
      .for_runs(fusion_.groups.size(), [&](size_t first, size_t end) {
        for (TileSums* sums : all) sums->fold_groups(first, end, statistics);
      });
  for (const TileSums* sums : all) sums->fold_rest(statistics);
  return statistics;
}

}  // namespace sortal
