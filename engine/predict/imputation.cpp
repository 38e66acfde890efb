#include "engine/predict/imputation.h"

#include <algorithm>
#include <cmath>

#include "engine/predict/sampler.h"

namespace sortal {
namespace {

std::vector<uint32_t> rows_with_blanks(const Predictor& predictor, const Batch& batch) {
  std::vector<uint8_t> blank(batch.table.rows());
  for (const ModelledColumn& column : predictor.columns()) {
    const Block& block = column.block_in(batch);
    const uint32_t number = block.schema().columns()[column.info->number].categories;
    if (!block.has_missing(number)) continue;
    const CategoricalFeature& feature = block.schema().categorical()[number];
    for (size_t row = 0; row < blank.size(); ++row) blank[row] |= block.code(feature, row) == feature.values ? 1 : 0;
  }
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < blank.size(); ++row) {
    if (blank[row] != 0) rows.push_back(row);
  }
  return rows;
}

void spare_unseen_values(const Predictor& predictor, const Batch& batch, std::vector<Fill>& fills) {
  std::vector<std::pair<size_t, size_t>> unseen = batch.unseen;
  std::sort(unseen.begin(), unseen.end());
  std::erase_if(fills, [&](const Fill& fill) {
    const size_t place = predictor.columns()[fill.column].info - predictor.model().columns.data();
    return std::binary_search(unseen.begin(), unseen.end(), std::pair<size_t, size_t>(place, fill.row));
  });
}

Label draw_member(Memberships members, Random& random) {
  double remaining = random.uniform();
  for (const auto& [k, share] : members) {
    remaining -= share;
    if (remaining < 0) return k;
  }
  return members.back().label;
}

}  // namespace

std::vector<Fill> impute(const Predictor& predictor, const Batch& batch, const ImputeOptions& options) {
  predictor.model().require_plain_columns("fill in missing cells");
  const std::vector<ModelledColumn>& columns = predictor.columns();
  std::vector<Fill> fills;
  std::vector<double> values(columns.size());
  predictor.scorer().visit_beliefs(batch, rows_with_blanks(predictor, batch), [&](const RowBelief& belief) {
    const size_t first = fills.size();
    for (uint32_t column = 0; column < columns.size(); ++column) {
      values[column] = columns[column].distribution->value(columns[column].block_in(batch), belief.row);
      if (std::isnan(values[column])) fills.push_back({static_cast<uint32_t>(belief.row), column});
    }

    const Memberships members = options.weighing == Weighing::kSingleClass ? belief.within_label : belief.members;
    if (options.seed) {
      Random random = Random(*options.seed).branch(batch.first_row + belief.row);
      const Label k = draw_member(members, random);
      draw_row(predictor, k, random, values);
    }
    for (Fill& fill : std::span(fills).subspan(first)) {
      fill.value = options.seed ? values[fill.column]
                                : predictor.given_row(
                                      columns[fill.column], batch.table.blocks()[0], belief.row, members,
                                      [&](const ColumnDistribution& column) { return column.best_guess(members); });
    }
  });
  spare_unseen_values(predictor, batch, fills);
  return fills;
}

}  // namespace sortal
