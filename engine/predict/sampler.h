// Draws rows from a model. A row follows from the seed and its number alone.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/predict/predictor.h"

namespace sortal {

// Draws the values that are NaN, from one part. There is one value for each of the predictor's columns.
void draw_row(const Predictor& predictor, size_t part, Random& random, std::span<double> values);

class Sampler {
 public:
  // The predictor must outlive the sampler. Rows come from all classes by their weights, or from the one named.
  Sampler(const Predictor& predictor, uint64_t seed, const std::optional<std::string>& class_name = {});

  // Fills one value for each of the predictor's columns, and returns the class.
  Label draw(uint64_t row, std::span<double> values) const;
  Random stream(uint64_t row) const { return random_.branch(row); }
  Label draw_part(Random& random) const;

 private:
  const Predictor* predictor_;
  Random random_;
  std::vector<double> cumulative_weights_;
};

}  // namespace sortal
