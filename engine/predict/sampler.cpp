#include "engine/predict/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/base/errors.h"

namespace sortal {

void draw_row(const Predictor& predictor, size_t part, Random& random, std::span<double> values) {
  const std::vector<ModelledColumn>& columns = predictor.columns();
  if (!predictor.joint().empty()) {
    const Schema& schema = predictor.model().shaping.schema();
    std::vector<double> own(schema.columns().size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (columns[i].shapes()) own[columns[i].info->number] = values[i];
    }
    predictor.joint().draw(part, random, own);
    for (size_t i = 0; i < values.size(); ++i) {
      if (!columns[i].shapes() || !std::isnan(values[i]) || std::isnan(own[columns[i].info->number])) continue;
      values[i] = own[columns[i].info->number];
      const std::optional<NumericScale>& scale = schema.columns()[columns[i].info->number].scale;
      if (!scale) continue;
      const auto& numbers = static_cast<const NumericDistribution&>(*columns[i].distribution);
      values[i] = scale->spike && random.uniform() < numbers.part(part).spike ? *scale->spike
                                                                              : numbers.grid().nearest_seen(values[i]);
    }
  }
  for (size_t column = 0; column < values.size(); ++column) {
    if (std::isnan(values[column])) values[column] = columns[column].distribution->draw(part, random);
  }
}

Sampler::Sampler(const Predictor& predictor, uint64_t seed, const std::optional<std::string>& class_name)
    : predictor_(&predictor), random_(seed) {
  const Model& model = predictor.model();
  double sum = 0;
  for (const ColumnSet& set : model.mixtures()) {
    for (size_t k = 0; k < set.statistics.classes(); ++k) {
      if (!class_name || model.class_name(model.class_of(cumulative_weights_.size())) == *class_name)
        sum += set.statistics.mass(k) + (set.likelihood ? kTrace : 0.5);
      cumulative_weights_.push_back(sum);
    }
  }
  if (class_name && sum == 0) {
    throw UsageError(fmt::format("the model has no class '{}'; its classes go from {} to {}", *class_name,
                                 model.class_name(0), model.class_name(model.classes() - 1)));
  }
}

Label Sampler::draw_part(Random& random) const {
  const auto chosen = std::upper_bound(cumulative_weights_.begin(), cumulative_weights_.end() - 1,
                                       random.uniform() * cumulative_weights_.back());
  return static_cast<Label>(chosen - cumulative_weights_.begin());
}

Label Sampler::draw(uint64_t row, std::span<double> values) const {
  predictor_->model().require_plain_columns("draw a table in memory");
  Random random = stream(row);
  const Label part = draw_part(random);
  std::fill(values.begin(), values.end(), NAN);
  draw_row(*predictor_, part, random, values);
  return predictor_->model().class_of(part);
}

}  // namespace sortal
