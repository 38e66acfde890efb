#include "engine/inference/model_estimates.h"

#include <cmath>
#include <numbers>

#include "engine/inference/scaled_inverse.h"
#include "engine/model/value_order.h"
#include "engine/table/cells/number_text.h"

namespace sortal {
namespace {

class EstimateLister {
 public:
  EstimateLister(const Model& model, const Uncertainty& uncertainty)
      : model_(model), schema_(model.shaping.schema()), uncertainty_(uncertainty), scores_(uncertainty.scores()) {}

  std::vector<ClassEstimate> list() {
    for (size_t k = 0; k < model_.classes(); ++k) {
      lines_.push_back({k,
                        "size",
                        {},
                        {},
                        model_.shaping.statistics.mass(k) / model_.mass(),
                        std::sqrt(uncertainty_.share_variance(k))});
    }
    const std::vector<ParameterScores::Group>& groups = scores_.groups();
    const std::vector<RealFeature>& joint = scores_.joint();
    auto group = groups.begin();
    size_t in_joint = 0;
    for (const ColumnInfo* column : columns_used_as(model_.columns, ColumnUse::kShapes)) {
      for (; group != groups.end() && group->kind != Kind::kJoint && group->column == column->number; ++group) {
        group->kind == Kind::kCategories ? add_shares(*column, *group)
        : group->kind == Kind::kPoisson  ? add_counts(*column, group->first)
                                         : add_normal(*column, group->first, group->first + 1);
      }
      if (in_joint == joint.size() || joint[in_joint].column != column->number) continue;
      const size_t first = groups.back().first;
      add_normal(*column, first + in_joint, first + joint.size() + in_joint * (in_joint + 3) / 2);
      ++in_joint;
    }
    return std::move(lines_);
  }

 private:
  using Kind = ParameterScores::Group::Kind;

  const NumericScale& scale_of(const ColumnInfo& column) const {
    return schema_.columns()[column.number].scale.value();
  }

  void add(size_t k, const char* figure, const ColumnInfo& column, std::optional<std::string> value, double estimate,
           const Gradient& gradient) {
    const double error = std::sqrt(std::max(uncertainty_.covariance(gradient, gradient), 0.0));
    lines_.push_back({k, figure, column.name, std::move(value), estimate, error});
  }

  // Of a numeric column, the share of its spike. Its other figures are then those of the other values.
  void add_shares(const ColumnInfo& column, const ParameterScores::Group& group) {
    const bool spike = column.type != ColumnType::kCategorical;
    for (const size_t value : spike ? std::vector<size_t>{1} : codes_in_order(schema_, column)) {
      for (size_t k = 0; k < model_.classes(); ++k) {
        const std::span<const double> shares = scores_.estimates(k).subspan(group.first, group.size);
        Gradient gradient;
        for (size_t other = 0; other < shares.size() && uncertainty_.known(); ++other) {
          gradient.emplace_back(scores_.places(k)[group.first + other],
                                shares[value] * ((other == value ? 1 : 0) - shares[other]));
        }
        add(k, "share", column, spike ? number_name(scale_of(column).spike.value()) : column.values[value],
            shares[value], gradient);
      }
    }
  }

  void add_counts(const ColumnInfo& column, size_t own) {
    for (size_t k = 0; k < model_.classes(); ++k) {
      const double mean = std::max(scale_of(column).value_of(scores_.estimates(k)[own]), 0.0);
      add(k, "mean", column, {}, mean, {{scores_.places(k)[own], mean}});
    }
  }

  void add_normal(const ColumnInfo& column, size_t mean, size_t variance) {
    const NumericScale& scale = scale_of(column);
    for (size_t k = 0; k < model_.classes(); ++k)
      add(k, "mean", column, {}, scale.value_of(scores_.estimates(k)[mean]), {{scores_.places(k)[mean], scale.spread}});
    for (size_t k = 0; k < model_.classes(); ++k) {
      const double deviation = std::sqrt(scores_.estimates(k)[variance]);
      add(k, "deviation", column, {}, scale.spread * deviation,
          {{scores_.places(k)[variance], scale.spread / (2 * deviation)}});
    }
  }

  const Model& model_;
  const Schema& schema_;
  const Uncertainty& uncertainty_;
  const ParameterScores& scores_;
  std::vector<ClassEstimate> lines_;
};

// The coefficients of class k in the terms' own units, as linear functions of those that were fitted.
Gradient own_coefficient(const Terms& terms, size_t k, size_t term) {
  const size_t first = (k - 1) * terms.size();
  Gradient gradient = {{first + term, 1 / terms.spreads[term]}};
  for (size_t other = 1; term == 0 && other < terms.size(); ++other)
    gradient.emplace_back(first + other, -terms.centres[other] / terms.spreads[other]);
  return gradient;
}

}  // namespace

std::vector<ClassEstimate> model_estimates(const Model& model, const Uncertainty& uncertainty) {
  return EstimateLister(model, uncertainty).list();
}

void find_coefficients(const Model& model, const Uncertainty& uncertainty, Findings& findings) {
  const Regression& regression = model.regression.value();
  const Terms& terms = regression.terms;
  const std::vector<const ColumnInfo*> described = columns_used_as(model.columns, ColumnUse::kDescribed);
  const auto value_of = [&](const Gradient& gradient) {
    double sum = 0;
    for (const auto& [place, factor] : gradient) sum += factor * regression.coefficients[terms.size() + place];
    return sum;
  };
  for (size_t k = 1; k < model.classes(); ++k) {
    size_t term = 0;
    const auto add = [&](std::optional<std::string> column, std::optional<std::string> value) {
      const Gradient gradient = own_coefficient(terms, k, term++);
      const double coefficient = value_of(gradient);
      const double error = std::sqrt(uncertainty.covariance(gradient, gradient));
      findings.coefficients.push_back({k, std::move(column), std::move(value), coefficient, error,
                                       std::erfc(std::abs(coefficient) / (error * std::numbers::sqrt2))});
    };
    add({}, {});
    for (const auto& [number, values] : terms.covariates) {
      if (values.empty()) add(described[number]->name, {});
      for (size_t i = 1; i < values.size(); ++i) add(described[number]->name, described[number]->values[values[i]]);
    }
  }
  size_t first = 1;
  for (const Covariate& covariate : model.classes() > 1 ? std::span(terms.covariates) : std::span<const Covariate>()) {
    std::vector<Gradient> gradients;
    for (size_t k = 1; k < model.classes(); ++k) {
      for (size_t i = 0; i < covariate.terms(); ++i) gradients.push_back(own_coefficient(terms, k, first + i));
    }
    std::vector<double> estimates;
    std::vector<double> covariance;
    for (const Gradient& one : gradients) {
      estimates.push_back(value_of(one));
      for (const Gradient& other : gradients) covariance.push_back(uncertainty.covariance(one, other));
    }
    findings.covariate_tests.push_back(wald_test(described[covariate.column]->name, estimates, std::move(covariance)));
    first += covariate.terms();
  }
}

}  // namespace sortal
