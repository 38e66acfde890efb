#include "engine/inference/starts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/rows/sample.h"

namespace sortal {
namespace {

constexpr size_t kStartRows[] = {2000, 6000, 20000};
constexpr size_t kPilotStarts = 8;  // So many judge whether a sample will do.
constexpr double kPilotSteps = 150;
constexpr size_t kMostRivals = 3;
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

Climb limits_on(const PlainModel& model, const LikelihoodRows& rows, size_t classes, double gain, double work) {
  return {gain * (1 + 1e-3 * mass_of(rows.items)),
          std::clamp(work / WorkModel(model.structure).expect(rows.size(), classes), 60.0, 20000.0)};
}

// The starts on one sample. Only their fits are kept: a start that is wanted is run again, which saves holding the
// statistics of them all.
class SampleStarts {
 public:
  SampleStarts(const PlainModel& model, const LikelihoodRows& sample, size_t classes, size_t random_starts,
               Random random, Meter& meter)
      : model_(&model),
        sample_(&sample),
        classes_(classes),
        random_(random),
        meter_(&meter),
        limits_(limits_on(model, sample, classes, kStartGain, kClimbWork / static_cast<double>(random_starts + 1))),
        slack_(0.01 + 4e-6 * mass_of(sample.items)),
        fits_(random_starts + 1, {false, -INFINITY}) {}

  void hurry() { limits_.most_steps = std::min(limits_.most_steps, kPilotSteps); }

  void run_up_to(size_t end, const Workers& workers) {
    const size_t first = std::exchange(done_, end);
    workers.for_runs(end - first, 1, [&](size_t i, size_t /*end*/) {
      if (i > 0 && meter_->stopped()) return;
      const Maximum found = result_of(first + i);
      fits_[first + i] = {!model_->is_spurious(found.classes), found.fit};
    });
  }

  // After the random ones. Returns whether it reaches the best.
  bool run_searched(Statistics classes) {
    searched_ = std::move(classes);
    run_up_to(fits_.size(), {});
    return is_near_best(fits_.back(), slack_);
  }

  size_t done() const { return done_; }
  size_t at_best() const {
    return std::ranges::count_if(fits_, [&](const Fit& fit) { return is_near_best(fit, slack_); });
  }

  // The best maximum, and those that other rows could well put first.
  std::vector<Maximum> leaders(size_t most) const {
    std::vector<size_t> order(done_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](size_t a, size_t b) { return fits_[a] > fits_[b]; });
    std::vector<Maximum> found;
    for (const size_t start : order) {
      if (found.size() == most || !is_near_best(fits_[start], chance_gain())) break;
      if (found.empty() || fits_[start].second < found.back().fit - slack_) found.push_back(result_of(start));
    }
    return found;
  }

  // Whether several starts agree, on classes of which none could be spared. Agreement alone is not enough: starts also
  // agree on a class that fits the sample's noise, in place of one that only more rows would show.
  bool shows_every_class(const Workers& workers) const {
    if (4 * at_best() < done_ || at_best() < 2) return false;
    const Maximum best = leaders(1).at(0);
    std::vector<double> fits(classes_);
    workers.for_runs(classes_, 1, [&](size_t spared, size_t /*end*/) {
      std::vector<Label> others(classes_);
      std::iota(others.begin(), others.end(), 0);
      std::erase(others, spared);
      fits[spared] = climb(*model_, *sample_, {best.classes.select(others)}, {0.01, kPilotSteps}, *meter_).fit;
    });
    return best.fit - std::ranges::max(fits) > chance_gain();
  }

 private:
  using Fit = std::pair<bool, double>;  // Whether it is not spurious, and the fit.

  // Above what a class can gain from noise, which is about a nat for each of its parameters.
  double chance_gain() const {
    return 1.5 * static_cast<double>(model_->parameters(2) - model_->parameters(1) + sample_->terms()) + 5;
  }
  bool is_near_best(const Fit& fit, double nats) const {
    const Fit best = std::ranges::max(fits_);
    return fit >= Fit{best.first, best.second - nats};
  }
  Maximum result_of(size_t start) const {
    const bool random = start + 1 < fits_.size();
    return climb(*model_, *sample_,
                 {random ? random_start(*model_, sample_->items, classes_, random_.branch(start)) : searched_}, limits_,
                 *meter_);
  }

  const PlainModel* model_;
  const LikelihoodRows* sample_;
  size_t classes_;
  Random random_;
  Meter* meter_;
  Climb limits_;
  double slack_;  // Fits that differ by less are the same.
  std::vector<Fit> fits_;
  size_t done_ = 0;
  Statistics searched_;
};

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
  for (const size_t size : kStartRows) {
    if (rows.size() > 3 * size || size == std::ranges::max(kStartRows))
      samples_.push_back(start_sample(rows, size, random.branch(size)));
  }
  if (rows.size() > std::ranges::max(kStartRows)) all_ = collapsed(std::move(rows), workers);
}

BestOfStarts StartRunner::run(size_t classes, size_t random_starts, const std::function<Statistics()>& search,
                              bool insists, Meter& meter) const {
  const LikelihoodRows& all = all_ ? *all_ : samples_.back();
  const auto climb_on = [&](const LikelihoodRows& rows, Maximum start, double gain) {
    Climb limits = limits_on(*model_, rows, classes, gain, kClimbWork);
    limits.workers = workers_;
    return climb(*model_, rows, std::move(start), limits, meter);
  };
  if (classes == 1) return {climb_on(all, {model_->structure.widen(model_->background->total)}, kFinalGain), 1, 1};

  const LikelihoodRows* sample = samples_.data();
  const auto starts_on_sample = [&] {
    return SampleStarts(*model_, *sample, classes, random_starts, random_.branch(classes), meter);
  };
  if (random_starts < kPilotStarts) sample = &samples_.back();
  for (; sample != &samples_.back(); ++sample) {
    SampleStarts pilot = starts_on_sample();
    pilot.hurry();
    pilot.run_up_to(kPilotStarts, workers_);
    if (pilot.shows_every_class(workers_)) break;
  }
  SampleStarts starts = starts_on_sample();
  starts.run_up_to(random_starts, workers_);

  // A search sees all rows, and may find small classes that a sample lacks. Among numbers, a few far rows can matter
  // more than any class of the sample.
  std::optional<Statistics> searched;
  if (insists || !all_ || !all.items.schema().real().empty() ||
      (sample == &samples_.back() && !starts.shows_every_class(workers_))) {
    searched = model_->structure.widen(search());
  }
  const bool search_is_best = searched && starts.run_searched(*searched);

  const auto better = [&](const Maximum& a, const Maximum& b) { return is_better(*model_, a, b); };
  std::vector<Maximum> leaders = starts.leaders(sample == &samples_.back() ? 1 : kMostRivals);
  for (Maximum& leader : leaders) {
    if (sample != &samples_.back()) leader = climb_on(samples_.back(), std::move(leader), kStartGain);
  }
  const bool same_basin = search_is_best && leaders.size() == 1;
  std::vector<Maximum> ends;
  if (sample == &all || !same_basin) ends.push_back(climb_on(all, std::ranges::min(leaders, better), kFinalGain));
  if (sample != &all && searched) ends.push_back(climb_on(all, {*searched}, kFinalGain));
  return {std::ranges::min(ends, better), starts.done(), starts.at_best()};
}

}  // namespace sortal
