#include "engine/analysis/ratio_test.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/inference/starts.h"
#include "engine/predict/column_distribution.h"
#include "engine/table/read_options.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr double kMostRowsDrawn = 1e7;
// Every start takes a few steps, and the best few go on.
constexpr Climb kFirstSteps = {1e-3, 16};
constexpr Climb kLastSteps = {1e-5, 400};
constexpr size_t kStartsFinished = 4;

size_t draw_index(std::span<const double> odds, Random& random) {
  double left = random.uniform() * std::accumulate(odds.begin(), odds.end(), 0.0);
  size_t index = 0;
  while (index + 1 < odds.size() && (left -= odds[index]) >= 0) ++index;
  return index;
}

// As one block, with a row for each case.
LikelihoodRows cases_of(const LikelihoodRows& rows, bool frequencies) {
  std::vector<uint32_t> numbers(rows.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  LikelihoodRows whole = rows.gather(numbers);
  if (!frequencies || !whole.items.weighted()) return whole;
  const std::vector<double> weights = whole.items.blocks()[0].weights();
  if (std::accumulate(weights.begin(), weights.end(), 0.0) > kMostRowsDrawn) {
    throw UsageError(
        fmt::format("the likelihood-ratio test draws each case, and takes at most {:.0f}. If the weights are "
                    "a survey's, give {}",
                    kMostRowsDrawn, spelled("weight-kind", "sampling")));
  }
  numbers.clear();
  double cases = 0.5;
  for (uint32_t row = 0; row < weights.size(); ++row) numbers.resize(static_cast<size_t>(cases += weights[row]), row);
  const auto each_once = [&](Table& table) {
    Block block = table.gather(numbers);
    block.set_weights({});
    table = Table(table.shared_schema());
    table.append(std::move(block));
  };
  each_once(whole.items);
  if (whole.design) each_once(*whole.design);
  return whole;
}

class TableDrawer {
 public:
  TableDrawer(const PlainModel& model, const LikelihoodRows& cases, const Maximum& truth)
      : cases_(cases), set_(model.column_set(truth.classes)), coefficients_(truth.coefficients) {
    const Structure& structure = set_.structure;
    for (size_t i = 0; i < structure.components().size() && !joint_; ++i)
      joint_ = structure.components()[i]->conditionals(structure.classes(i, set_.statistics));
    for (size_t k = 0; k < set_.statistics.classes(); ++k) {
      const PartSource part{&set_, k};
      for (const int32_t code : structure.roles) {
        const int32_t spike = structure.spike_code(code);
        cells_.push_back({part.marginal(code), spike == kBackground ? 0 : part.marginal(spike).probabilities.back()});
      }
    }
  }

  LikelihoodRows draw(Random random) const {
    const Schema& schema = set_.schema();
    const Block& real = cases_.items.blocks()[0];
    std::vector<std::vector<double>> columns(schema.columns().size(), std::vector<double>(real.rows()));
    std::vector<double> values(columns.size());
    std::vector<double> odds(set_.statistics.classes());
    for (size_t row = 0; row < real.rows(); ++row) {
      find_odds(row, odds);
      draw_cells(draw_index(odds, random), random, values);
      for (size_t column = 0; column < values.size(); ++column) columns[column][row] = values[column];
    }
    Block block(schema, real.rows());
    block.set_weights(real.weights());
    for (size_t column = 0; column < columns.size(); ++column) {
      const Column& layout = schema.columns()[column];
      const CategoricalFeature& feature = schema.categorical()[layout.categories];
      std::vector<double>& cells = columns[column];
      for (size_t row = 0; row < cells.size(); ++row) {
        if (real.code(feature, row) == feature.values) cells[row] = layout.scale ? NAN : feature.values;
      }
      layout.scale ? block.set_numbers(column, cells)
                   : block.set_codes(column, std::vector<uint16_t>(cells.begin(), cells.end()));
    }
    LikelihoodRows drawn{Table(cases_.items.shared_schema()), cases_.design};
    drawn.items.append(std::move(block));
    return drawn;
  }

 private:
  struct Cell {
    Marginal marginal;
    double spike;
  };

  void find_odds(size_t row, std::span<double> odds) const {
    for (size_t k = 0; k < odds.size(); ++k) odds[k] = set_.statistics.mass(k);
    if (!cases_.design) return;
    const Block& terms = cases_.design->blocks()[0];
    const double* coefficient = coefficients_.data();
    for (double& one : odds) {
      one = *coefficient++;
      for (const RealFeature& feature : terms.schema().real()) one += *coefficient++ * terms.number(feature, row);
    }
    const double top = std::ranges::max(odds);
    for (double& one : odds) one = std::exp(one - top);
  }

  void draw_cells(size_t k, Random& random, std::span<double> values) const {
    std::ranges::fill(values, NAN);
    if (joint_) joint_->draw(k, random, values);
    for (size_t column = 0; column < values.size(); ++column) {
      const auto& [marginal, spike] = cells_[k * values.size() + column];
      if (spike > 0 && random.uniform() < spike) {
        values[column] = set_.schema().columns()[column].scale.value().spike.value();
      } else if (!marginal.shape) {
        values[column] = static_cast<double>(draw_index(marginal.probabilities, random));
      } else if (std::isnan(values[column])) {
        values[column] = marginal.shape->quantile(std::max(random.uniform(), 1e-16));
      }
    }
  }

  const LikelihoodRows& cases_;
  ColumnSet set_;
  std::vector<double> coefficients_;
  std::unique_ptr<const Conditionals> joint_;
  std::vector<Cell> cells_;  // [class][column]
};

// How much more a few brief climbs reach with one more class. The real table is treated in the same way as the drawn
// ones, so a maximum that such climbs miss costs the test some power, and cannot make it reject too often.
double gain_of_another_class(const PlainModel& model, const LikelihoodRows& cases, const Maximum& fewer, size_t starts,
                             Random random) {
  const LikelihoodRows rows = collapsed(cases, {});
  Meter unused;
  std::vector<Maximum> tried;
  for (size_t start = 0; start < starts; ++start) {
    tried.push_back(climb(model, rows,
                          {random_start(model, rows.items, fewer.classes.classes() + 1, random.branch(start))},
                          kFirstSteps, unused));
  }
  const auto better = [&](const Maximum& a, const Maximum& b) { return is_better(model, a, b); };
  std::ranges::stable_sort(tried, better);
  tried.resize(std::min(tried.size(), kStartsFinished));
  for (Maximum& one : tried) one = climb(model, rows, std::move(one), kLastSteps, unused);
  return std::max(std::ranges::min(tried, better).fit - climb(model, rows, fewer, kLastSteps, unused).fit, 0.0);
}

}  // namespace

double ratio_p_value(const PlainModel& model, const LikelihoodRows& rows, const Maximum& fewer,
                     const RatioTestOptions& options) {
  const LikelihoodRows cases = cases_of(rows, options.frequencies);
  const TableDrawer drawer(model, cases, fewer);
  const size_t starts = std::max(options.starts / 2, kStartsFinished);
  std::vector<double> gains(options.resamples + 1);
  Meter meter(INFINITY, options.stop);
  parallel_for(gains.size(), options.threads, [&](size_t i, int /*worker*/) {
    if (meter.stopped()) throw ReadStopped();
    const Random random = Random(options.seed).branch(fewer.classes.classes()).branch(i);
    gains[i] = gain_of_another_class(model, i == 0 ? cases : drawer.draw(random.branch(starts)), fewer, starts, random);
  });
  return static_cast<double>(std::ranges::count_if(gains, [&](double gain) { return gain >= gains[0]; })) /
         static_cast<double>(gains.size());
}

}  // namespace sortal
