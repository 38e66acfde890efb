#include "engine/inference/design.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/inference/sums_of_products.h"
#include "engine/model/cell_number.h"
#include "engine/model/value_order.h"
#include "engine/table/unicode.h"
#include "kernels/base/cholesky.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

void check_covariates_and_outcomes(const std::vector<ColumnInfo>& columns) {
  for (const ColumnInfo& column : columns) {
    if (!column.covariate && !column.outcome) continue;
    const std::string subject =
        fmt::format("the {} {}", column.covariate ? "covariate" : "outcome", shown(column.name));
    if (column.use != ColumnUse::kDescribed) {
      throw InputError(fmt::format("{} cannot be used: {}. Leave it out of {}", subject, column.reason,
                                   spelled(column.covariate ? "covariates" : "outcomes")));
    }
    if (const size_t most = column.covariate ? kMostTerms : kMostOutcomeValues; column.values.size() > most) {
      throw InputError(fmt::format("{} has {} values, and the limit is {}. Join the rare ones", subject,
                                   column.values.size(), most));
    }
  }
}

std::vector<double> row_weights(const Table& table) {
  std::vector<double> weights;
  weights.reserve(table.rows());
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row) weights.push_back(block.weight(row));
  }
  return weights;
}

// Returns how many rows lose their weight.
size_t clear_rows_without(const Table& described, const ColumnInfo& column, std::span<double> weights) {
  const CategoricalFeature& feature =
      described.schema().categorical()[described.schema().columns()[column.number].categories];
  size_t cleared = 0;
  for (const Block& block : described.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row) {
      if (block.code(feature, row) != feature.values || weights[row] == 0) continue;
      weights[row] = 0;
      ++cleared;
    }
    weights = weights.subspan(block.rows());
  }
  return cleared;
}

void set_row_weights(Table& table, std::span<const double> weights) {
  Table weighted(table.shared_schema());
  for (Block block : table.blocks()) {
    const std::span<const double> own = weights.subspan(weighted.rows(), block.rows());
    block.set_weights({own.begin(), own.end()});
    weighted.append(std::move(block));
  }
  table = std::move(weighted);
}

class DesignBuilder {
 public:
  DesignBuilder(const Dataset& data, std::span<const uint32_t> rows, const Workers& workers)
      : cells_(data.described.gather(rows, workers)), workers_(workers) {
    for (const ColumnInfo* column : columns_used_as(data.columns, ColumnUse::kDescribed)) {
      if (column->covariate) add_covariate(*column);
    }
    if (sources_.size() > kMostTerms) {
      throw InputError(fmt::format("the covariates have {} terms, and the limit is {}. Give fewer to {}",
                                   sources_.size(), kMostTerms, spelled("covariates")));
    }
  }

  Design build() {
    const auto schema = std::make_shared<Schema>();
    for (const Source& source : sources_) {
      const NumericScale scale = scale_of(values_of(source), source);
      terms_.centres.push_back(scale.centre);
      terms_.spreads.push_back(scale.spread);
      schema->add_numeric(scale);
    }
    Block block(*schema, cells_.rows());
    for (size_t term = 0; term < sources_.size(); ++term) block.set_numbers(term, values_of(sources_[term]));
    if (std::ranges::any_of(cells_.weights(), [](double weight) { return weight != 1; }))
      block.set_weights(cells_.weights());
    refuse_collinear_terms(block);
    Design design{std::move(terms_), Table(schema)};
    design.table.append(std::move(block));
    return design;
  }

 private:
  struct Source {
    const ColumnInfo* column;
    std::optional<uint32_t> value;
  };

  const CategoricalFeature& feature_of(const ColumnInfo& column) const {
    return cells_.schema().categorical()[cells_.schema().columns()[column.number].categories];
  }

  [[noreturn]] static void refuse_constant(const ColumnInfo& column) {
    throw InputError(fmt::format("the covariate {} has one value in the rows of the fit. Leave it out of {}",
                                 shown(column.name), spelled("covariates")));
  }

  void add_covariate(const ColumnInfo& column) {
    Covariate& covariate = terms_.covariates.emplace_back(Covariate{static_cast<uint32_t>(column.number)});
    if (column.type != ColumnType::kCategorical) return sources_.push_back({&column, {}});
    const CategoricalFeature& feature = feature_of(column);
    std::vector<uint8_t> seen(feature.values);
    for (size_t row = 0; row < cells_.rows(); ++row) seen[cells_.code(feature, row)] = 1;
    for (const uint32_t code : codes_in_order(cells_.schema(), column)) {
      if (seen[code] == 0) continue;
      if (!covariate.values.empty()) sources_.push_back({&column, code});
      covariate.values.push_back(code);
    }
    if (covariate.values.size() < 2) refuse_constant(column);
  }

  std::vector<double> values_of(const Source& source) const {
    const CategoricalFeature& feature = feature_of(*source.column);
    std::vector<double> values(cells_.rows());
    for (size_t row = 0; row < values.size(); ++row) {
      values[row] = source.value ? static_cast<double>(cells_.code(feature, row) == *source.value)
                                 : cell_number(cells_, source.column->number, row);
    }
    return values;
  }

  // The spread is the deviation, or as much more as keeps every value from being squeezed.
  NumericScale scale_of(std::span<const double> values, const Source& source) const {
    const auto [low, high] = std::ranges::minmax(values);
    if (low == high) refuse_constant(*source.column);
    double mass = 0;
    double sum = 0;
    double squares = 0;
    for (size_t row = 0; row < values.size(); ++row) {
      const double share = (values[row] - low) / (high - low);
      mass += cells_.weight(row);
      sum += cells_.weight(row) * share;
      squares += cells_.weight(row) * share * share;
    }
    NumericScale scale;
    scale.range = {low, high};
    scale.centre = std::lerp(low, high, sum / mass);
    scale.spread =
        (high - low) * std::sqrt(std::max(squares / mass - sum * sum / (mass * mass), std::pow(kLinearSpreads, -2)));
    return scale;
  }

  void refuse_collinear_terms(const Block& block) const {
    // Far above what floats leave of an exact relation. A coefficient's variance would be inflated by its inverse.
    constexpr double kLeastOwnVariance = 1e-7;
    const size_t size = sources_.size();
    const std::vector<double> sums =
        sum_in_order(block.rows(), Products::slots(size), workers_, [&](size_t first, size_t end, double* own) {
          Products products(size, own);
          for (size_t row = first; row < end; ++row) {
            const std::span<double> terms = products.add(block.weight(row));
            for (size_t term = 0; term < size; ++term) terms[term] = block.number(block.schema().real()[term], row);
          }
        });
    double before = 0;
    for (size_t term = 0; term < size; ++term) {
      const std::vector<double> leading = Products::matrix(sums.data(), term + 1);
      const Cholesky factor(leading, term + 1);
      if (factor.positive_definite() &&
          std::exp(factor.log_determinant() - std::exchange(before, factor.log_determinant())) >
              kLeastOwnVariance * leading.back()) {
        continue;
      }
      const auto& [column, value] = sources_[term];
      throw InputError(fmt::format(
          "{}the covariate {} follows from the covariates before it, so their effects cannot be told apart. Leave one "
          "of them out of {}",
          value ? fmt::format("the value {} of ", shown(column->values[*value])) : "", shown(column->name),
          spelled("covariates")));
    }
  }

  Block cells_;
  Workers workers_;
  Terms terms_;
  std::vector<Source> sources_;  // For each term but the constant.
};

}  // namespace

void settle_covariates(Dataset& data, const ReadOptions& options) {
  if (options.covariates.empty() && options.outcomes.empty()) return;
  check_covariates_and_outcomes(data.columns);
  std::vector<double> weights;
  std::vector<std::string> names;
  size_t left_out = 0;
  for (const ColumnInfo& column : data.columns) {
    if (!column.covariate || column.missing == 0 || column.missing_is_value) continue;
    if (weights.empty()) weights = row_weights(data.table);
    names.push_back(column.name);
    left_out += clear_rows_without(data.described, column, weights);
  }
  if (left_out == 0) return;
  const double mass = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (mass == 0) {
    throw InputError(fmt::format("no row has all the covariates. Cells are missing in {}; leave some out of {}",
                                 shown_list(names), spelled("covariates")));
  }
  if (data.weight_kind == WeightKind::kSampling) {
    const auto kept = static_cast<double>(std::ranges::count_if(weights, [](double weight) { return weight > 0; }));
    for (double& weight : weights) weight *= kept / mass;
  }
  set_row_weights(data.table, weights);
  set_row_weights(data.described, weights);
  data.notes.insert(data.notes.begin(),
                    fmt::format("Left out of the fit for a missing covariate ({}), and labelled by the other columns "
                                "alone: {} row{}.",
                                shown_list(names), left_out, left_out == 1 ? "" : "s"));
}

Design design_of(const Dataset& data, std::span<const uint32_t> rows, const Workers& workers) {
  return DesignBuilder(data, rows, workers).build();
}

}  // namespace sortal
