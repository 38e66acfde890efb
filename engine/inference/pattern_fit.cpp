#include "engine/inference/pattern_fit.h"

#include <algorithm>
#include <cmath>

#include "kernels/rows/sample.h"

namespace sortal {

PatternCounts::PatternCounts(const Table& rows, const Workers& workers) : workers_(workers) {
  constexpr double kMostPatterns = 1e30;
  const Schema& schema = rows.schema();
  for (const CategoricalFeature& feature : schema.categorical()) possible_ *= feature.values;
  if (!schema.real().empty() || possible_ > kMostPatterns) return;
  std::vector<uint64_t> complete;
  for (size_t number = 0; number < rows.blocks().size(); ++number) {
    const Block& block = rows.blocks()[number];
    std::vector<uint8_t> lacking(block.rows());
    for (size_t i = 0; i < schema.categorical().size(); ++i) {
      const CategoricalFeature& feature = schema.categorical()[i];
      for (size_t row = 0; row < lacking.size() && block.has_missing(i); ++row)
        lacking[row] |= block.code(feature, row) == feature.values ? 1 : 0;
    }
    for (size_t row = 0; row < lacking.size(); ++row) {
      if (lacking[row] == 0 && block.weight(row) > 0) complete.push_back(rows.first_row(number) + row);
    }
  }
  Collective alone;
  if (!complete.empty()) patterns_ = Sample(Shards(rows, alone, workers), complete, 1).table();
}

void PatternCounts::measure(const PlainModel& model, const Statistics& classes, LikelihoodFigures& figures) const {
  if (!patterns_) return;
  const Block& block = patterns_->blocks()[0];
  std::vector<float> fits(block.rows());
  label_rows(*patterns_, model.structure.tables(classes, Estimate::kLikelihood), {.fit = fits}, nullptr, workers_);
  double mass = 0;
  for (size_t row = 0; row < fits.size(); ++row) mass += block.weight(row);
  double deviance = 0;
  double pearson = -mass;  // The sum of (O - E)^2 / E over all patterns is that of O^2 / E, less N.
  for (size_t row = 0; row < fits.size(); ++row) {
    const double excess = std::log(block.weight(row) / mass) - fits[row];
    deviance += 2 * block.weight(row) * excess;
    pearson += block.weight(row) * std::exp(excess);
  }
  figures.g_squared = std::max(deviance, 0.0);
  figures.chi_squared = std::max(pearson, 0.0);
  figures.degrees_of_freedom = possible_ - static_cast<double>(model.parameters(classes.classes()) + classes.classes());
}

}  // namespace sortal
