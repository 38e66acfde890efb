#include "engine/inference/outcomes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "engine/inference/scaled_inverse.h"
#include "engine/inference/sums_of_products.h"
#include "engine/model/cell_number.h"
#include "engine/model/value_order.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

constexpr size_t kMostOutcomeFigures = 600;  // Classes times values.

// All follows from the sums and the products, in each modal class, of the vector u = (z, o, r). It holds a row's values
// z, which are indicators for a categorical outcome and 0 if it is missing; o, which is 1 if it is not; and the
// probabilities of the classes.
class OutcomeAnalysis {
 public:
  OutcomeAnalysis(const FittedRows& rows, const ColumnInfo& column)
      : rows_(rows),
        column_(column),
        layout_(rows.data.described.schema().columns()[column.number]),
        classes_(rows.model.classes()),
        values_(layout_.scale ? 1 : column.values.size()),
        size_(values_ + 1 + classes_),
        slots_(size_ + Products::slots(size_)),
        sums_(rows.sum(rows.rows, classes_ * slots_, [&](const RowBeliefs& some, double* sums) { add(some, sums); })) {}

  // Returns false if the modal classes cannot tell the classes apart.
  bool correct(std::span<const double> model_covariance) {
    if (!find_weights()) return false;
    const size_t figures = classes_ * values_;
    std::vector<double> by_modal(classes_ * figures * size_);  // [modal][figure][u]: a row's influence on the figure.
    std::vector<double> by_table(figures * classes_ * classes_);  // [figure][class][class]: its slope in B' dN.
    for (size_t figure = 0; figure < figures; ++figure) find_figure(figure, by_modal, by_table);
    covariance_ = model_covariance.empty() ? std::vector<double>(figures * figures)
                                           : sandwich(by_table, model_covariance, classes_ * classes_);
    for (size_t s = 0; s < classes_; ++s) {
      const std::vector<double> own = sandwich(std::span(by_modal).subspan(s * figures * size_, figures * size_),
                                               Products::matrix(&sums_[s * slots_ + size_], size_), size_);
      std::ranges::transform(covariance_, own, covariance_.begin(), std::plus());
    }
    return true;
  }

  void report(Findings& findings) const {
    const size_t figures = classes_ * values_;
    const double centre = layout_.scale ? layout_.scale->centre : 0;
    const double spread = layout_.scale ? layout_.scale->spread : 1;
    for (const size_t value :
         layout_.scale ? std::vector<size_t>{0} : codes_in_order(rows_.data.described.schema(), column_)) {
      for (size_t k = 0; k < classes_; ++k) {
        const size_t figure = k * values_ + value;
        findings.outcomes.push_back({k, layout_.scale ? "mean" : "share", column_.name,
                                     layout_.scale ? std::nullopt : std::optional(column_.values[value]),
                                     centre + spread * estimates_[figure],
                                     spread * std::sqrt(std::max(covariance_[figure * (figures + 1)], 0.0))});
      }
    }
    if (classes_ == 1) return;
    // Each class less the first. Shares sum to 1, so one of the values that occur is left out.
    std::vector<double> contrasts;
    std::vector<double> differences;
    bool left_out = values_ == 1;
    for (size_t value = 0; value < values_; ++value) {
      if (!occurs(value) || !std::exchange(left_out, true)) continue;
      for (size_t k = 1; k < classes_; ++k) {
        contrasts.resize(contrasts.size() + figures);
        double* contrast = &contrasts[contrasts.size() - figures];
        contrast[k * values_ + value] = 1;
        contrast[value] = -1;
        differences.push_back(estimates_[k * values_ + value] - estimates_[value]);
      }
    }
    findings.outcome_tests.push_back(wald_test(column_.name, differences, sandwich(contrasts, covariance_, figures)));
  }

 private:
  double sum(size_t s, size_t i) const { return sums_[s * slots_ + i]; }
  double weight(size_t s, size_t k) const { return weights_[s * classes_ + k]; }
  bool occurs(size_t value) const {
    double count = 0;
    for (size_t s = 0; s < classes_; ++s) count += sum(s, value);
    return layout_.scale || count > 0;
  }

  void add(const RowBeliefs& some, double* sums) const {
    const Block& cells = some.described.blocks()[0];
    const CategoricalFeature& feature = cells.schema().categorical()[layout_.categories];
    std::deque<Products> products;
    for (size_t s = 0; s < classes_; ++s) products.emplace_back(size_, sums + s * slots_ + size_);
    for (size_t row = 0; row < some.size(); ++row) {
      const double row_weight = some.cells().weight(row);
      const std::span<double> u = products[some.modal[row]].add(rows_.noise_weight(row_weight));
      std::fill_n(u.begin(), values_ + 1, 0.0);
      if (const uint32_t code = cells.code(feature, row); code < feature.values) {
        u[values_] = 1;
        u[layout_.scale ? 0 : code] =
            layout_.scale ? (cell_number(cells, column_.number, row) - layout_.scale->centre) / layout_.scale->spread
                          : 1;
      }
      std::ranges::copy(some.posterior(row), &u[values_ + 1]);
      double* own = sums + some.modal[row] * slots_;
      for (size_t i = 0; i < size_; ++i) own[i] += row_weight * u[i];
    }
  }

  bool find_weights() {
    std::vector<double> table;
    for (size_t s = 0; s < classes_; ++s) {
      for (size_t k = 0; k < classes_; ++k) table.push_back(sum(s, values_ + 1 + k));
    }
    weights_ = inverse_transpose(table, classes_);
    return !weights_.empty();
  }

  // The estimate m solves sum_s B[s][k] t[s] = 0, where t[s] sums z - m o. Since dB' = -B' dN B', a row of modal class
  // s moves that sum by B[s][k] (z - m o - r . c), where c = B't.
  void find_figure(size_t figure, std::span<double> by_modal, std::span<double> by_table) {
    const size_t k = figure / values_;
    const size_t value = figure % values_;
    double mass = 0;
    double total = 0;
    for (size_t s = 0; s < classes_; ++s) {
      mass += weight(s, k) * sum(s, values_);
      total += weight(s, k) * sum(s, value);
    }
    const double estimate = estimates_.emplace_back(mass > 0 ? total / mass : NAN);
    std::vector<double> change(size_);
    change[value] = 1;
    change[values_] = -estimate;
    for (size_t l = 0; l < classes_; ++l) {
      for (size_t s = 0; s < classes_; ++s)
        change[values_ + 1 + l] -= weight(s, l) * (sum(s, value) - estimate * sum(s, values_));
    }
    for (size_t s = 0; s < classes_; ++s) {
      double* influence = &by_modal[(s * classes_ * values_ + figure) * size_];
      for (size_t i = 0; i < size_; ++i) influence[i] = weight(s, k) * change[i] / mass;
    }
    for (size_t l = 0; l < classes_; ++l)
      by_table[(figure * classes_ + k) * classes_ + l] = change[values_ + 1 + l] / mass;
  }

  const FittedRows& rows_;
  const ColumnInfo& column_;
  const Column& layout_;
  size_t classes_, values_, size_, slots_;
  std::vector<double> sums_;  // For each modal class: the sums of u, and then of its products.
  std::vector<double> weights_;
  std::vector<double> estimates_;  // [class][value], in standard units.
  std::vector<double> covariance_;
};

}  // namespace

std::vector<std::string> find_outcomes(const FittedRows& rows, std::span<const double> model_covariance,
                                       Findings& findings) {
  constexpr size_t kMostClassesWithOutcomes = 100;
  const size_t classes = rows.model.classes();
  std::vector<std::string> notes;
  for (const ColumnInfo& column : rows.model.columns) {
    if (!column.outcome) continue;
    if (classes > kMostClassesWithOutcomes || classes * column.values.size() > kMostOutcomeFigures) {
      notes.push_back(fmt::format("The outcome {} is not analysed: {} classes are too many for it. Ask for fewer.",
                                  shown(column.name), classes));
      continue;
    }
    OutcomeAnalysis analysis(rows, column);
    if (!analysis.correct(model_covariance)) {
      return {
          "The outcomes are not analysed: the labels cannot tell some classes apart, as when one is the most "
          "probable for no row. Ask for fewer classes."};
    }
    analysis.report(findings);
  }
  return notes;
}

}  // namespace sortal
