#include "engine/fit/likelihood_fits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/model/dependencies.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/components/gaussian/gaussians.h"
#include "search/search.h"

namespace sortal {
namespace {

constexpr size_t kMostCoefficients = 2000;

// Classes that a search chose with covariances are fitted with them too.
std::optional<Variances> variances_of_choice(const Shards& rows, const SearchResult& chosen) {
  const ColumnSet set{rows.background(), chosen.statistics, chosen.structure};
  const Dependencies joint(set);
  const auto numeric = [](const Column& column) { return column.scale.has_value(); };
  if (joint.gaussian == nullptr ||
      static_cast<size_t>(std::ranges::count_if(rows.schema().columns(), numeric)) > kMostColumnsWithOwnCovariance) {
    return {};
  }
  return joint.shared_covariance ? Variances::kEEE : Variances::kVVV;
}

}  // namespace

LikelihoodFits::LikelihoodFits(const Dataset& data, const SearchOptions& options, bool choose, const SearchHooks& hooks)
    : options_(options),
      hooks_(hooks),
      meter_(options.time_limit, hooks.stop_requested),
      rows_(rows_in_fit(data)),
      shards_(rows_.items, alone_, options.threads),
      chosen_(free_search(data, choose, hooks)),
      model_(shards_.background(), chosen_.statistics,
             options.variances || !choose || !options.likelihood ? options.variances
                                                                 : variances_of_choice(shards_, chosen_)),
      runner_(model_, rows_, Random(options.seed), shards_.workers()),
      patterns_(rows_.items, shards_.workers()) {
  // A checkpoint holds one search, and only the free one is long.
  hooks_ = {};
  hooks_.progress = hooks.progress;
  hooks_.stop_requested = hooks.stop_requested;
}

LikelihoodRows LikelihoodFits::rows_in_fit(const Dataset& data) {
  const Workers workers{options_.threads};
  const RowTally kept = each_row_once(data.table);
  if (kept.rows.empty())
    throw InputError("the table has no row with a weight above 0, so there is nothing to classify");
  if (!options_.start_labels.empty()) {
    for (size_t at = 0; at < kept.rows.size(); ++at) options_.start_labels[at] = options_.start_labels[kept.rows[at]];
    options_.start_labels.resize(kept.rows.size());
  }
  if (std::ranges::none_of(data.columns, &ColumnInfo::covariate))
    return {with_weights(data.table, kept.rows, kept.weights, workers)};
  Design design = design_of(data, kept.rows, workers);
  terms_ = std::move(design.terms);
  Block block = data.table.gather(kept.rows, workers);
  block.set_weights(design.table.blocks()[0].weights());
  LikelihoodRows rows{Table(data.table.shared_schema()), std::move(design.table)};
  rows.items.append(std::move(block));
  return rows;
}

SearchOptions LikelihoodFits::search_options() const {
  SearchOptions options = options_;
  options.join = false;
  options.time_limit = std::max(options_.time_limit - meter_.seconds(), 0.0) / 2;
  return options;
}

// It also tells which counts are Poisson, which does not depend on the number of classes that is asked for.
SearchResult LikelihoodFits::free_search(const Dataset& data, bool choose, const SearchHooks& hooks) {
  SearchResult found;
  found.statistics = shards_.background().total;
  if (!choose && (options_.variances || std::ranges::none_of(shards_.schema().columns(), &Column::countable)))
    return found;
  SearchOptions options = search_options();
  options.classes = 0;
  if (!choose) options.max_classes = kMaxClasses;
  found = Cases(shards_, counting_of(data), options).search(options, hooks);
  if (found.stop == StopReason::kInterrupted) meter_.stop(found.stop);
  return found;
}

const SearchResult& LikelihoodFits::shortest(size_t classes, Objective objective) {
  if (std::exchange(last_asked_, {{classes, objective}}) == std::pair(classes, objective)) return last_found_;
  SearchOptions options = search_options();
  options.classes = options.max_classes = classes;
  options.message.objective = objective;
  last_found_ = search(shards_, options, hooks_);
  if (last_found_.stop == StopReason::kInterrupted) meter_.stop(last_found_.stop);
  return last_found_;
}

LikelihoodFit LikelihoodFits::fit(size_t classes) {
  if (classes > rows_.size()) {
    throw UsageError(
        fmt::format("{0} classes cannot be made from {1} rows; ask for at most {1}", classes, rows_.size()));
  }
  if (rows_.design && classes * rows_.terms() > kMostCoefficients) {
    throw UsageError(
        fmt::format("{} classes and {} terms make more than the limit of {} coefficients; ask for fewer {} "
                    "or {}",
                    classes, rows_.terms(), kMostCoefficients, spelled("classes"), spelled("covariates")));
  }
  const auto searched = [&] { return shortest(classes, Objective::kMixture).statistics; };
  BestOfStarts found;
  with_threads(options_.threads, [&] {
    found = runner_.run(classes, options_.starts, searched, !options_.start_labels.empty(), meter_);
  });

  LikelihoodFit fit{std::move(found.best), {}, {}};
  Maximum& best = fit.maximum;
  const std::vector<Label> order = best.classes.by_mass();
  best.classes = best.classes.select(order);
  if (rows_.design) {
    best.coefficients.resize(classes * rows_.terms());
    fit.regression = {terms_, best.coefficients};
    fit.regression->reorder(order);
    best.coefficients = fit.regression->coefficients;
  }

  LikelihoodFigures& figures = fit.figures;
  const double mass = figures.observations = shards_.background().total.mass(0);
  figures.classes = classes;
  figures.log_likelihood = model_.log_likelihood(best.classes, best.fit);
  figures.parameters = model_.parameters(classes) + (classes - 1) * rows_.terms();
  const auto criterion = [&](double price) {
    return price * static_cast<double>(figures.parameters) - 2 * figures.log_likelihood;
  };
  figures.aic = criterion(2);
  figures.bic = criterion(std::log(mass));
  figures.adjusted_bic = criterion(std::log((mass + 2) / 24));
  if (classes > 1) figures.entropy = 1 - best.entropy / (mass * std::log(classes));
  figures.smallest_share = best.classes.mass(classes - 1) / mass;
  figures.starts = found.starts;
  figures.starts_at_best = found.starts_at_best;
  figures.converged = best.converged;
  patterns_.measure(model_, best.classes, figures);
  return fit;
}

}  // namespace sortal
