#include "engine/inference/row_beliefs.h"

#include <algorithm>
#include <cmath>

#include "engine/inference/sums_of_products.h"
#include "kernels/rows/sample.h"
#include "kernels/simd/passes.h"

namespace sortal {
namespace {

void find_beliefs(const Model& model, const ClassTables& tables, RowBeliefs& rows) {
  const size_t classes = rows.classes;
  std::vector<float> scores(rows.size() * classes);
  score_rows(rows.table, tables, scores);
  rows.posteriors.assign(scores.begin(), scores.end());
  rows.priors.resize(model.regression ? scores.size() : 0);
  rows.terms.resize(rows.size() * rows.term_count);
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::span<double> own = std::span(rows.posteriors).subspan(row * classes, classes);
    rows.modal.push_back(std::ranges::max_element(own) - own.begin());
    if (model.regression) {
      const std::span<double> terms = std::span(rows.terms).subspan(row * rows.term_count, rows.term_count);
      const std::span<double> prior = std::span(rows.priors).subspan(row * classes, classes);
      model.regression->terms.of_row(rows.described.blocks()[0], row, terms);
      model.regression->log_shares(terms, prior);
      for (size_t k = 0; k < classes; ++k) {
        own[k] += prior[k] - tables.base[k];
        prior[k] = std::exp(prior[k]);
      }
    }
    const double top = std::ranges::max(own);
    double sum = 0;
    for (double& one : own) sum += one = one == top ? 1 : std::exp(one - top);
    for (double& one : own) one /= sum;
  }
}

}  // namespace

std::vector<uint32_t> some_rows(std::span<const uint32_t> rows, size_t count) {
  std::vector<uint32_t> numbers;
  for (const uint64_t drawn : draw_rows(rows.size(), count, Random(0))) numbers.push_back(rows[drawn]);
  return numbers;
}

std::vector<double> FittedRows::sum(std::span<const uint32_t> numbers, size_t sums,
                                    const std::function<void(const RowBeliefs&, double*)>& add) const {
  const ClassTables tables = model.shaping.tables();
  return sum_in_order(numbers.size(), sums, workers, [&](size_t first, size_t end, double* own) {
    if (stopped && stopped()) throw ReadStopped();
    RowBeliefs beliefs{numbers.subspan(first, end - first), model.classes(),
                       model.regression ? model.regression->terms.size() : 0, Table(data.table.shared_schema()),
                       Table(data.described.shared_schema())};
    beliefs.table.append(data.table.gather(beliefs.numbers));
    if (data.described.rows() > 0) beliefs.described.append(data.described.gather(beliefs.numbers));
    find_beliefs(model, tables, beliefs);
    add(beliefs, own);
  });
}

}  // namespace sortal
