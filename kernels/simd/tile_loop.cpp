#include "kernels/simd/tile_loop.h"

namespace sortal {

namespace {

// The rows that take about ten microseconds, in whole tiles.
size_t piece_rows_for(const Schema& schema, size_t classes, const ClassTables* tables, const Summing* summing) {
  const auto cells = static_cast<size_t>(schema.sparse() == nullptr ? 0 : 4 * schema.sparse()->cells_in_a_row);
  const size_t features = schema.categorical().size() + 2 * schema.real().size() + cells;
  const size_t a_class = tables == nullptr ? 0 : 16 + features + 64 * tables->scorers.size();
  const size_t a_row = 4 + features / 4 + classes * a_class / 64 + (summing == nullptr ? 0 : summing->own_slots / 2);
  return (10'000 / a_row / kTileRows + 1) * kTileRows;
}

// A worker has its own sums to clear and fold, so it must have some rows for each class to be worth starting.
Workers useful_workers(const Workers& workers, size_t rows, size_t piece_rows, size_t summed_classes) {
  return Workers{
      static_cast<int>(std::clamp<size_t>(rows / std::max(2 * piece_rows, 3 * summed_classes), 1, workers.count))}
      .at_hand();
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
      piece_rows_(piece_rows_for(table.schema(), classes, tables, summing)),
      workers_(useful_workers(workers, table.rows(), piece_rows_, summing == nullptr ? 0 : classes)),
      fusion_(table, tables == nullptr ? std::span<const uint32_t>() : tables->features, summing != nullptr,
              table.rows() / workers_.count, entry_bytes(classes, tables, summing != nullptr)),
      fused_(fusion_.scored_entries * lanes_for(classes)),
      crew_(workers_.count) {
  if (tables == nullptr) return;
  fuse_entries(fusion_, tables->lanes, tables->entries.data(), fused_.data(), workers);
  last_strip_ = pack_last_strip(fusion_, classes, fused_.data());
}

TileLoop::Worker& TileLoop::worker(int number) {
  if (!crew_[number]) {
    const size_t lanes = lanes_for(classes_);
    crew_[number] = std::make_unique<Worker>(Worker{Tile(fusion_, classes_), {}, number});
    crew_[number]->tile.kept = table_->kept_lookups();
    if (summing_ != nullptr) crew_[number]->sums.emplace(table_->schema(), fusion_, lanes, *summing_->rounding);
    if (summing_ != nullptr && summing_->own_slots > 0) crew_[number]->own = Statistics(classes_, summing_->own_slots);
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
  score_tile(tile, *tables_, fused_.data(), last_strip_.data());
}

void TileLoop::run(const std::function<void(Worker&)>& step) {
  // Long pieces keep the fetching ahead useful, and many keep the workers even.
  const size_t piece_rows =
      piece_rows_ * std::clamp<size_t>(table_->rows() / (32 * piece_rows_ * workers_.count), 1, 32);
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
  const Tile& tile = worker.tile;
  if (table_->schema().sparse() != nullptr) worker.items.add(tile);
  if (summing_->own.empty() || tile.pair_count() == 0) return;
  const std::span<const TileWeight> pairs(tile.weights.data(), tile.pair_count());
  worker.present.resize(classes_ + 1);
  for (const Summing::Own& component : summing_->own) {
    double* sums = worker.own.values().data() + component.first_slot;
    size_t count = 0;
    for (size_t k = 0, first = 0; k < classes_; first = tile.ends[k++], sums += summing_->own_slots) {
      worker.present[count] = {static_cast<Label>(k), pairs.subspan(first, tile.ends[k] - first), sums};
      count += tile.ends[k] > first ? 1 : 0;
    }
    component.summer->add({*tile.block, tile.start, std::span(worker.present).first(count), pairs});
  }
}

void TileLoop::add_whole(Worker& worker, const Label* labels) const {
  worker.sums.value().add_whole(worker.tile, labels, lists_pairs());
  add_own_sums(worker);
}

void TileLoop::add_fractions(Worker& worker) const {
  worker.sums.value().add_fractions(worker.tile, lists_pairs());
  add_own_sums(worker);
}

Statistics TileLoop::statistics() {
  const size_t table_slots = table_->schema().slots();
  Statistics statistics(classes_, table_slots + summing_->own_slots);
  std::erase(crew_, nullptr);
  std::vector<TileSums*> all;
  for (const std::unique_ptr<Worker>& own : crew_) all.push_back(&own->sums.value());
  workers_.for_items(fusion_.entries * classes_ * (all.size() + 3) / 3)
      .for_runs(TileSums::pieces(fusion_, classes_),
                [&](size_t first, size_t end) { TileSums::fold_pieces(all, first, end, statistics); });
  workers_.for_items((summing_->own_slots / 2 + 3 * table_->schema().real().size() + 2) * classes_ * all.size())
      .for_runs(classes_, [&](size_t first, size_t end) {
        for (const std::unique_ptr<Worker>& own : crew_) {
          for (size_t k = first; k < end; ++k) {
            own->sums.value().fold_rest(k, statistics.of(k));
            const std::span<double> sums = statistics.of(k).subspan(table_slots);
            if (!sums.empty())
              std::transform(sums.begin(), sums.end(), own->own.of(k).begin(), sums.begin(), std::plus());
          }
        }
      });
  if (const SparseLayout* layout = table_->schema().sparse()) {
    std::vector<const ItemTally*> tallies;
    for (const std::unique_ptr<Worker>& own : crew_) tallies.push_back(&own->items);
    ItemTally::fold(tallies, *layout, *summing_->rounding, workers_, statistics);
  }
  return statistics;
}

}  // namespace sortal
