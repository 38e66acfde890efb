#include "engine/predict/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/base/errors.h"

namespace sortal {

void draw_row(const Predictor& predictor, size_t k, Random& random, std::span<double> values) {
  const ColumnSet& shaping = predictor.model().shaping;
  if (!shaping.dependencies.empty()) {
    std::vector<double> own(shaping.roles.size());
    const auto pair_up = [&](auto visit) {
      for (size_t i = 0; i < values.size(); ++i) {
        if (predictor.columns()[i].shapes()) visit(values[i], own[predictor.columns()[i].info->number]);
      }
    };
    pair_up([](double value, double& by_number) { by_number = value; });
    predictor.dependent().draw(k, random, own);
    pair_up([](double& value, double by_number) { value = by_number; });
  }
  for (size_t column = 0; column < values.size(); ++column) {
    if (std::isnan(values[column])) values[column] = predictor.columns()[column].distribution->draw(k, random);
  }
}

Sampler::Sampler(const Predictor& predictor, uint64_t seed, const std::optional<std::string>& class_name)
    : predictor_(&predictor), random_(seed) {
  const Model& model = predictor.model();
  double sum = 0;
  for (size_t k = 0; k < model.classes(); ++k) {
    if (!class_name || model.class_name(k) == *class_name) sum += model.shaping.statistics.mass(k) + 0.5;
    cumulative_weights_.push_back(sum);
  }
  if (class_name && sum == 0) {
    throw UsageError(fmt::format("the model has no class '{}'; its classes go from {} to {}", *class_name,
                                 model.class_name(0), model.class_name(model.classes() - 1)));
  }
}

Label Sampler::draw(uint64_t row, std::span<double> values) const {
  Random random = random_.branch(row);
  const auto chosen = std::upper_bound(cumulative_weights_.begin(), cumulative_weights_.end() - 1,
                                       random.uniform() * cumulative_weights_.back());
  const auto k = static_cast<Label>(chosen - cumulative_weights_.begin());
  std::fill(values.begin(), values.end(), NAN);
  draw_row(*predictor_, k, random, values);
  return k;
}

}  // namespace sortal
