// Sums over the rows of a fit, with each row's probabilities of the classes at hand.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/model/model.h"
#include "engine/table/dataset.h"

namespace sortal {

// Some rows of the fit, as one block in each table.
struct RowBeliefs {
  size_t size() const { return numbers.size(); }
  const Block& cells() const { return table.blocks()[0]; }
  std::span<const double> posterior(size_t row) const { return {&posteriors[row * classes], classes}; }
  // These two only under a regression.
  std::span<const double> prior(size_t row) const { return {&priors[row * classes], classes}; }
  std::span<const double> terms_of(size_t row) const { return {&terms[row * term_count], term_count}; }

  std::span<const uint32_t> numbers;
  size_t classes;
  size_t term_count;
  Table table;
  Table described;  // No block if it has no columns.
  std::vector<double> posteriors = {}, priors = {}, terms = {};
  // The most probable class, given the row's cells and not its covariates.
  std::vector<Label> modal = {};
};

// So many of the rows, spread evenly; or all.
std::vector<uint32_t> some_rows(std::span<const uint32_t> rows, size_t count);

// A model whose parts are its classes, with the table that it was fitted to.
struct FittedRows {
  // add(rows, sums) adds to so many sums, for one run of these rows after another.
  std::vector<double> sum(std::span<const uint32_t> numbers, size_t sums,
                          const std::function<void(const RowBeliefs&, double*)>& add) const;
  // What a row of this weight adds to the variance of a weighted sum, for each unit of its own.
  double noise_weight(double weight) const { return sampled ? weight * weight : weight * inflation; }

  const Model& model;
  const Dataset& data;
  std::vector<uint32_t> rows;  // Those with a weight above 0.
  bool sampled = false;        // Whether their weights differ, and are sampling weights.
  double inflation = 1;        // Above 1 if the rows are copies of fewer cases.
  Workers workers = {};
  std::function<bool()> stopped = {};  // Polled by the first worker. If it returns true, ReadStopped is thrown.
};

}  // namespace sortal
