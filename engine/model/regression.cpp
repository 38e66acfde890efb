#include "engine/model/regression.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/model/cell_number.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

class CovariateScorer final : public TileScorer {
 public:
  CovariateScorer(const Regression& regression, const Table& table, const Table& described, std::vector<float> base)
      : regression_(&regression), table_(&table), described_(&described), base_(std::move(base)) {}

  void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const override {
    const Block& described = described_->blocks()[&block - table_->blocks().data()];
    std::vector<double> terms(regression_->terms.size());
    std::vector<double> logs(regression_->classes());
    for (size_t row = 0; row < rows; ++row) {
      if (regression_->terms.of_row(described, start + row, terms)) {
        regression_->log_shares(terms, logs);
      } else {
        std::copy_n(base_.begin(), logs.size(), logs.begin());
      }
      for (size_t k = 0; k < logs.size(); ++k) scores[row * lanes + k] += static_cast<float>(logs[k]);
    }
  }

 private:
  const Regression* regression_;
  const Table* table_;
  const Table* described_;
  std::vector<float> base_;
};

bool fits_its_column(const Covariate& covariate, const Schema& described) {
  if (covariate.column >= described.columns().size()) return false;
  const Column& layout = described.columns()[covariate.column];
  if (layout.scale) return covariate.values.empty();
  return !covariate.values.empty() &&
         std::ranges::max(covariate.values) < described.categorical()[layout.categories].values;
}

}  // namespace

bool Terms::of_row(const Block& described, size_t row, std::span<double> terms) const {
  const Schema& schema = described.schema();
  size_t at = 0;
  terms[at++] = 1;
  for (const auto& [column, values] : covariates) {
    if (values.empty()) {
      terms[at] = cell_number(described, column, row);
      if (std::isnan(terms[at++])) return false;
      continue;
    }
    const uint32_t code = described.code(schema.categorical()[schema.columns()[column].categories], row);
    if (std::ranges::find(values, code) == values.end()) return false;
    for (size_t i = 1; i < values.size(); ++i) terms[at++] = values[i] == code ? 1 : 0;
  }
  for (size_t term = 1; term < at; ++term) terms[term] = (terms[term] - centres[term]) / spreads[term];
  return true;
}

void Regression::log_shares(std::span<const double> row_terms, std::span<double> logs) const {
  for (size_t k = 0; k < logs.size(); ++k)
    logs[k] = std::inner_product(row_terms.begin(), row_terms.end(), &coefficients[k * row_terms.size()], 0.0);
  const double top = std::ranges::max(logs);
  double sum = 0;
  for (const double log_odds : logs) sum += log_odds == top ? 1 : std::exp(log_odds - top);
  const double log_sum = top + std::log(sum);
  for (double& log_odds : logs) log_odds -= log_sum;
}

void Regression::reorder(std::span<const Label> order) {
  const std::vector<double> before = coefficients;
  const size_t size = terms.size();
  for (size_t at = 0; at < before.size(); ++at)
    coefficients[at] = before[order[at / size] * size + at % size] - before[order[0] * size + at % size];
}

ClassTables with_covariates(ClassTables tables, const Regression& regression, const Table& table,
                            const Table& described) {
  tables.scorers.push_back(std::make_shared<CovariateScorer>(regression, table, described, tables.base));
  std::fill_n(tables.base.begin(), tables.classes, 0.0F);
  return tables;
}

nlohmann::ordered_json regression_json(const Regression& regression) {
  nlohmann::ordered_json json;
  for (const auto& [column, values] : regression.terms.covariates)
    json["covariates"].push_back({{"number", column}, {"values", values}});
  json["centres"] = regression.terms.centres;
  json["spreads"] = regression.terms.spreads;
  json["coefficients"] = regression.coefficients;
  return json;
}

Regression read_regression(const nlohmann::ordered_json& json, const Schema& described, size_t classes) {
  Regression regression{{{}, json.at("centres"), json.at("spreads")}, json.at("coefficients")};
  Terms& terms = regression.terms;
  size_t size = 1;
  bool valid = true;
  for (const nlohmann::ordered_json& item : json.at("covariates")) {
    terms.covariates.push_back({item.at("number"), item.at("values")});
    valid = valid && fits_its_column(terms.covariates.back(), described);
    size += terms.covariates.back().terms();
  }
  if (!valid || terms.size() != size || terms.spreads.size() != size || std::ranges::min(terms.spreads) <= 0 ||
      regression.coefficients.size() != classes * size) {
    throw InputError("its regression does not fit its covariates");
  }
  return regression;
}

}  // namespace sortal
