#include "engine/inference/starts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/rows/sample.h"

namespace sortal {
namespace {

// The starts run on the small sample if the first few all agree there, and otherwise on the large one.
constexpr size_t kSmallStartRows = 2000;
constexpr size_t kLargeStartRows = 20000;
constexpr size_t kPilotStarts = 8;
constexpr double kClimbWork = 1e9;  // For the starts together, and again for the best of them.
// What a step may still gain at the end of a start, and of the best one. Both grow with the rows.
constexpr double kStartGain = 1e-6;
constexpr double kFinalGain = 1e-8;

double mass_of(const Table& table) {
  double mass = 0;
  for (const Block& block : table.blocks()) {
    mass += block.weights().empty() ? static_cast<double>(block.rows())
                                    : std::accumulate(block.weights().begin(), block.weights().end(), 0.0);
  }
  return mass;
}

LikelihoodRows start_sample(const LikelihoodRows& rows, size_t size, Random random) {
  const std::vector<uint64_t> drawn = draw_rows(rows.size(), size, random);
  return collapsed(rows.gather(std::vector<uint32_t>(drawn.begin(), drawn.end())), {});
}

}  // namespace

Statistics random_start(const PlainModel& model, const Table& rows, size_t classes, Random random) {
  std::vector<uint32_t> drawn(classes * (1 + random.below(3)));
  std::vector<Label> labels(drawn.size());
  for (size_t i = 0; i < drawn.size(); ++i) {
    drawn[i] = random.below(rows.rows());
    labels[i] = i % classes;
  }
  Block block = rows.gather(drawn);
  block.set_weights({});
  Table seeds(rows.shared_schema());
  seeds.append(std::move(block));
  const Background& background = *model.background;
  Statistics start = count_rows(seeds, labels, classes, background.rounding);
  // Gentle starts suit classes that overlap. Sharp ones, like those of k-means, also find small classes far out.
  const double others = random.below(2) == 0 ? 0.02 : 1;
  for (size_t k = 0; k < classes; ++k) start.add(k, background.total.of(0), others / background.total.mass(0));
  return model.structure.widen(start);
}

bool is_better(const PlainModel& model, const Maximum& first, const Maximum& second) {
  return std::pair(!model.is_spurious(first.classes), first.fit) >
         std::pair(!model.is_spurious(second.classes), second.fit);
}

LikelihoodRows collapsed(LikelihoodRows rows, const Workers& workers) {
  const Schema& schema = rows.items.schema();
  double patterns = 1;
  for (const CategoricalFeature& feature : schema.categorical()) patterns *= feature.values;
  if (rows.design || !schema.real().empty() || patterns > 4 * static_cast<double>(rows.size())) return rows;
  std::vector<uint64_t> all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  Collective alone;
  return {Sample(Shards(rows.items, alone, workers), all, 1).table()};
}

StartRunner::StartRunner(const PlainModel& model, LikelihoodRows rows, Random random, const Workers& workers)
    : model_(&model), random_(random), workers_(workers) {
  if (rows.size() > 3 * kSmallStartRows) samples_.push_back(start_sample(rows, kSmallStartRows, random.branch(0)));
  samples_.push_back(start_sample(rows, kLargeStartRows, random));
  if (rows.size() > kLargeStartRows) all_ = collapsed(std::move(rows), workers);
}

Climb StartRunner::limits_for(const LikelihoodRows& rows, size_t classes, double gain, double work) const {
  return {gain * (1 + 1e-3 * mass_of(rows.items)),
          std::clamp(work / WorkModel(model_->structure).expect(rows.size(), classes), 60.0, 20000.0)};
}

BestOfStarts StartRunner::run(size_t classes, size_t random_starts, const std::function<Statistics()>& search,
                              bool insists, Meter& meter) const {
  const LikelihoodRows& all = all_ ? *all_ : samples_.back();
  const auto finish = [&](Maximum start) {
    Climb limits = limits_for(all, classes, kFinalGain, kClimbWork);
    limits.workers = workers_;
    return climb(*model_, all, std::move(start), limits, meter);
  };
  if (classes == 1) return {finish({model_->structure.widen(model_->background->total)}), 1, 1};

  const LikelihoodRows* sample = samples_.data();
  std::optional<Statistics> searched;  // The start after the random ones.
  const auto try_start = [&](size_t start) {
    const Random random = random_.branch(classes).branch(start);
    return climb(*model_, *sample,
                 {start == random_starts ? searched.value() : random_start(*model_, sample->items, classes, random)},
                 limits_for(*sample, classes, kStartGain, kClimbWork / static_cast<double>(random_starts + 1)), meter);
  };
  // Only the fits are kept. The best start is run again, which saves holding the statistics of them all.
  std::vector<std::pair<bool, double>> fits(random_starts + 1, {false, -INFINITY});
  const auto try_starts = [&](size_t first, size_t end) {
    workers_.for_runs(end - first, 1, [&](size_t i, size_t /*end*/) {
      if (i > 0 && meter.stopped()) return;
      const Maximum found = try_start(first + i);
      fits[first + i] = {!model_->is_spurious(found.classes), found.fit};
    });
  };
  const auto count_at_best = [&](std::span<const std::pair<bool, double>> some) {
    auto least = std::ranges::max(fits);
    least.second -= 0.01 + 4e-6 * mass_of(sample->items);
    return static_cast<size_t>(std::ranges::count_if(some, [&](const auto& fit) { return fit >= least; }));
  };
  size_t done = samples_.size() > 1 && random_starts >= kPilotStarts ? kPilotStarts : 0;
  try_starts(0, done);
  if (done == 0 || count_at_best(fits) < done) {
    sample = &samples_.back();
    done = 0;
  }
  try_starts(done, random_starts);

  // A search sees all rows, and may find small classes that a sample lacks. Among numbers, a few far rows can matter
  // more than any class of the sample.
  if (insists || !all_ || !all.items.schema().real().empty() || random_starts < kPilotStarts ||
      2 * count_at_best(fits) < random_starts) {
    searched = model_->structure.widen(search());
    try_starts(random_starts, random_starts + 1);
  }
  BestOfStarts found{{}, random_starts + (searched ? 1 : 0), count_at_best(fits)};
  const bool also_searched = searched && sample != &all;
  if (!also_searched || count_at_best(std::span(fits).last(1)) == 0)
    found.best = finish(try_start(std::ranges::max_element(fits) - fits.begin()));
  if (!also_searched) return found;
  Maximum other = finish({*searched});
  if (found.best.classes.classes() == 0 || is_better(*model_, other, found.best)) found.best = std::move(other);
  return found;
}

}  // namespace sortal
