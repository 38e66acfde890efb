#include "engine/analysis/bootstrap.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/analysis/class_overlap.h"
#include "engine/analysis/model_coding.h"
#include "engine/analysis/refit.h"
#include "engine/fit/cases.h"
#include "engine/fit/estimate.h"
#include "engine/model/names.h"
#include "engine/output/wording.h"
#include "kernels/base/errors.h"
#include "kernels/base/random.h"
#include "search/search.h"

namespace sortal {
namespace {

constexpr size_t kMostFiguresHeld = size_t{1} << 28;

// Random, as Boost's distributions want it.
struct BitSource {
  using result_type = uint64_t;
  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }
  uint64_t operator()() { return random.bits(); }

  Random random;
};

// A Poisson number for each row, whose mean is its number of cases.
std::vector<double> draw_copies(const Block& block, size_t fewest_rows, Random random) {
  constexpr int kMostDraws = 1000;
  using Poisson = boost::random::poisson_distribution<int64_t>;
  BitSource bits{random};
  Poisson once(1);
  std::vector<double> copies(block.rows());
  for (int draws = 0; draws < kMostDraws; ++draws) {
    for (size_t row = 0; row < copies.size(); ++row) {
      const double weight = block.weight(row);
      copies[row] = static_cast<double>(weight == 1 ? once(bits) : weight > 0 ? Poisson(weight)(bits) : 0);
    }
    if (copies.size() - std::count(copies.begin(), copies.end(), 0.0) >= fewest_rows) return copies;
  }
  throw InputError("the table has too few rows for its classes to be resampled");
}

// The cases that were drawn, as evidence; and the same rows, with all the weight that they then stand for.
struct Resample {
  Table cases;
  Table weighted;
};

// A row that was drawn twice is no more evidence of a class than one that was drawn once, and would set a search
// looking for classes of copies. So only rows that are frequencies keep their counts as cases. The cases are one block.
Resample draw_resample(const Cases& cases, size_t fewest_rows, Random random, const Workers& workers) {
  const Table& table = cases.shards().local();
  std::vector<double> copies = draw_copies(table.blocks()[0], fewest_rows, random);
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < copies.size(); ++row) {
    if (copies[row] > 0) rows.push_back(row);
  }
  std::erase(copies, 0.0);
  Block block = table.gather(rows, workers);
  if (table.weighted()) block.set_weights(copies);
  Resample resample{Table(table.shared_schema()), Table(table.shared_schema())};
  resample.cases.append(block);
  const RowTally& tally = cases.tally();
  for (size_t at = 0; at < rows.size() && !cases.are_the_rows(); ++at)
    copies[at] *= tally.weights[rows[at]] / tally.counts[rows[at]];
  block.set_weights(std::move(copies));
  resample.weighted.append(std::move(block));
  return resample;
}

std::vector<Label> labels_under(const Shards& rows, const ClassTables& tables, std::span<const Label> class_of) {
  std::vector<Label> labels(rows.rows());
  label_rows(rows.local(), tables, {.labels = labels, .class_of = class_of}, nullptr, rows.workers());
  return labels;
}

// The labels of the refitted classes, or those of a fresh search for as many if its message is shorter.
std::vector<Label> best_labels(const Model& model, const Shards& cases, const Shards& rows, const RefittedParts& refit,
                               SearchOptions options) {
  options.message = model.message;
  options.paper_prior = model.paper_prior;
  // Parts are as many as the rows pay for, so classes that are made of them are searched for freely.
  options.classes = model.is_joined() ? 0 : model.classes();
  set_dependencies(options, model.allowed_dependencies);
  SearchResult fresh = search(cases, options);
  fresh = estimate_result(rows, std::move(fresh), options.message, {}, options.time_limit);
  if (!model.is_joined() && refit.nats <= fresh.length.total()) return refit.labels;
  return labels_under(rows, fresh.structure.tables(fresh.statistics, Estimate::kPredictive), fresh.class_of);
}

// For each of the model's classes: its best Jaccard index among the classes of these labels.
std::vector<double> recovery(const Model& model, const Shards& rows, std::span<const Label> labels) {
  const ClassOverlap overlap(rows.local(), labels_under(rows, model.mixtures()[0].tables(), model.part_classes),
                             model.classes(), labels, size_t{1} + *std::max_element(labels.begin(), labels.end()));
  std::vector<double> best(model.classes(), NAN);
  for (const auto& [own, found, mass] : overlap.pairs) {
    best[own] = std::fmax(best[own], mass / (overlap.first_mass[own] + overlap.second_mass[found] - mass));
  }
  return best;
}

// For each class: its share, and then its traits.
std::vector<double> class_figures(const ColumnSet& set, const std::vector<Trait>& traits) {
  const Statistics& classes = set.statistics;
  const double mass = classes.pooled().mass(0);
  std::vector<double> figures;
  figures.reserve(classes.classes() * (1 + traits.size()));
  for (size_t k = 0; k < classes.classes(); ++k) {
    figures.push_back(classes.mass(k) / mass);
    for (const Trait& trait : traits) figures.push_back(trait.in(set, k));
  }
  return figures;
}

// One figure from each resample that has it, sorted.
std::vector<double> known_figures(const std::vector<std::vector<double>>& resamples, size_t place) {
  std::vector<double> known;
  for (const std::vector<double>& figures : resamples) {
    if (!std::isnan(figures[place])) known.push_back(figures[place]);
  }
  std::sort(known.begin(), known.end());
  return known;
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

BootstrapInterval percentile_interval(double estimate, std::span<const double> sorted, double level) {
  if (sorted.size() < 2) return {estimate, NAN, NAN, NAN};
  const auto last = static_cast<double>(sorted.size() - 1);
  const auto quantile = [&](double share) {
    const size_t below = std::min(static_cast<size_t>(share * last), sorted.size() - 2);
    return std::lerp(sorted[below], sorted[below + 1], share * last - static_cast<double>(below));
  };
  const double mean = mean_of(sorted);
  double squares = 0;
  for (const double value : sorted) squares += (value - mean) * (value - mean);
  return {estimate, std::sqrt(squares / last), quantile((1 - level) / 2), quantile((1 + level) / 2)};
}

void check_bootstrap(const Model& model, const BootstrapOptions& options, size_t traits) {
  if (model.tutored())
    throw UsageError("this model's classes were given as labels; the bootstrap is for those of a fit");
  model.require_one_classification();
  if (model.regression) {
    throw UsageError(
        "the bootstrap does not take a model with covariates; its fit has standard errors, in estimates.csv and "
        "covariates.csv");
  }
  if (!(options.level > 0 && options.level < 1)) {
    throw UsageError(fmt::format("the level must lie between 0 and 1, such as 0.95, not {}", options.level));
  }
  const size_t most = std::min(kMostResamples, kMostFiguresHeld / (model.classes() * (1 + traits)));
  if (options.resamples < 2 || options.resamples > most) {
    throw UsageError(fmt::format("the number of resamples must be from 2 to {} for this model", most));
  }
}

Table training_table(const Model& model, const Dataset& data, int threads) {
  const ModelCoding coding(model, data);
  Table table(model.shaping.background.schema);
  std::vector<uint32_t> rows(data.table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  table.append(coding.convert(data.table.gather(rows, {threads}), 0));
  Collective alone;
  const Statistics total = settle_background(table, alone, {threads}).total;
  if (!has_model_counts(model, total.of(0))) {
    throw InputError(fmt::format("these {} are not the {} that the model was fitted to; give that table",
                                 counted(total.mass(0), "row"), grouped(model.mass())));
  }
  return table;
}

}  // namespace

BootstrapResult bootstrap_classes(const Model& model, const Dataset& data, const BootstrapOptions& options,
                                  const std::function<void(size_t)>& progress) {
  BootstrapResult result{options, {}, {}};
  for (const ColumnInfo* column : columns_used_as(model.columns, ColumnUse::kShapes)) {
    for (const Trait& trait : traits_of(*column)) result.traits.push_back(trait);
  }
  check_bootstrap(model, options, result.traits.size());
  const Table table = training_table(model, data, options.threads);
  Collective alone;
  const Shards all_rows(table, alone, options.threads);
  SearchOptions allowed;
  allowed.paper_prior = model.paper_prior;
  allowed.threads = options.threads;
  set_dependencies(allowed, model.allowed_dependencies);
  const Cases cases(all_rows, counting_of(data), allowed);

  // Resamples run side by side, unless each is so large that the threads should share one.
  constexpr size_t kLargeTableBytes = size_t{1} << 24;
  const int side_by_side = table.rows() * table.schema().row_bytes() < kLargeTableBytes ? options.threads : 1;
  std::vector<std::vector<double>> figures(options.resamples);
  std::vector<std::vector<double>> indices(options.resamples);
  parallel_for(options.resamples, side_by_side, [&](size_t i, int worker) {
    SearchOptions fresh;
    fresh.effort = options.effort;
    fresh.threads = options.threads / side_by_side;
    fresh.seed = Random(options.seed).branch(2 * i).bits();
    const Resample resample =
        draw_resample(cases, model.classes(), Random(options.seed).branch(2 * i + 1), {fresh.threads});
    const Shards rows(resample.weighted, alone, fresh.threads);
    const Shards drawn(resample.cases, alone, fresh.threads);
    const RefittedParts refit = refit_classes(model, rows);
    Model joined;
    joined.set_parts({refit.set}, model.part_classes);
    figures[i] = class_figures(joined.shaping, result.traits);
    indices[i] = recovery(model, rows, best_labels(model, drawn, rows, refit, fresh));
    if (progress && worker == 0) progress(i + 1);
  });

  const std::vector<double> estimates = class_figures(model.shaping, result.traits);
  size_t place = 0;
  const auto next_interval = [&] {
    const size_t at = place++;
    return percentile_interval(estimates[at], known_figures(figures, at), options.level);
  };
  for (size_t k = 0; k < model.classes(); ++k) {
    BootstrapClass& found = result.classes.emplace_back();
    found.share = next_interval();
    std::generate_n(std::back_inserter(found.profile), result.traits.size(), next_interval);
    const std::vector<double> jaccard = known_figures(indices, k);
    found.stability = mean_of(jaccard);
    found.dissolved = static_cast<double>(std::upper_bound(jaccard.begin(), jaccard.end(), 0.5) - jaccard.begin()) /
                      static_cast<double>(jaccard.size());
  }
  return result;
}

std::vector<BootstrapLine> bootstrap_lines(const BootstrapResult& result) {
  std::vector<BootstrapLine> lines;
  for (size_t k = 0; k < result.classes.size(); ++k) {
    const BootstrapClass& found = result.classes[k];
    lines.push_back({k, "size", {}, {}, found.share});
    lines.push_back({k, "stability", {}, {}, {found.stability, NAN, NAN, NAN}});
    lines.push_back({k, "dissolved", {}, {}, {found.dissolved, NAN, NAN, NAN}});
    for (size_t i = 0; i < result.traits.size(); ++i) {
      const auto& [column, value] = result.traits[i];
      lines.push_back({k, value ? "share" : "mean", column->name, {}, found.profile[i]});
      if (value) lines.back().value = column->values[*value];
    }
  }
  return lines;
}

}  // namespace sortal
