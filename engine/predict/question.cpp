#include "engine/predict/question.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "engine/table/cells/lexicon.h"
#include "engine/table/columns/value_names.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

double typed_value(const ColumnInfo& column, const std::string& typed) {
  const std::string_view text = trimmed(typed);
  const Cell cell = Lexicon({}, {}).read(text);
  if (column.type != ColumnType::kCategorical) {
    if (!std::isnan(cell.number)) return cell.number;
    throw UsageError(fmt::format("column {} takes a number, such as 2.5, not {}", shown(column.name), shown(text)));
  }
  const uint16_t code = ValueIndex(column).code_of(text, cell);
  if (code < column.values.size()) return code;
  throw UsageError(
      fmt::format("column {} has no value {}; it has {}", shown(column.name), shown(text), shown_list(column.values)));
}

}  // namespace

Question::Question(const Predictor& predictor, std::string_view column, Weighing weighing)
    : predictor_(&predictor), column_(&predictor.column(column)), weighing_(weighing) {}

void Question::ask(ScoredRows given, const std::function<void(const RowBelief&, const Answer&)>& reply) const {
  std::vector<uint32_t> rows(given.table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const auto without_answer = [&](const Table& table, bool holds_it) {
    Block block = table.gather(rows);
    if (holds_it) block.clear(column_->info->number);
    Table rest(table.shared_schema());
    rest.append(std::move(block));
    return rest;
  };
  const Table hidden = without_answer(given.table, column_->shapes());
  std::optional<Table> covariates;
  if (predictor_->model().regression) covariates = without_answer(*given.described, !column_->shapes());
  predictor_->scorer().visit_beliefs({hidden, covariates ? &*covariates : nullptr}, [&](const RowBelief& belief) {
    const Memberships members = weighing_ == Weighing::kSingleClass ? belief.within_label : belief.members;

    reply(belief, predictor_->given_row(*column_, hidden.blocks()[0], belief.row, members,
                                        [&](const ColumnDistribution& column) { return column.answer(members); }));
  });
}

Batch row_from_facts(const Model& model, const std::vector<std::pair<std::string, std::string>>& facts) {
  std::vector<double> values(model.columns.size(), NAN);
  for (const auto& [name, text] : facts) {
    const ColumnInfo& column = model.modelled_column(name);
    if (column.use != ColumnUse::kShapes && !column.covariate) {
      throw UsageError(
          fmt::format("column '{}' is only described, so it says nothing of the class; leave it out", name));
    }
    double& value = values[&column - model.columns.data()];
    if (!std::isnan(value)) throw UsageError(fmt::format("column '{}' is given twice", name));
    value = typed_value(column, text);
  }
  const auto table_of = [&](const ColumnSet& set, ColumnUse use) {
    Block block(set.schema(), 1);
    for (const ColumnInfo* column : columns_used_as(model.columns, use)) {
      const double value = values[column - model.columns.data()];
      if (column->type == ColumnType::kCategorical) {
        const auto code = static_cast<uint16_t>(std::isnan(value) ? column->values.size() : value);
        block.set_codes(column->number, std::span(&code, 1));
      } else {
        block.set_numbers(column->number, std::span(&value, 1));
      }
    }
    Table table(set.background.schema);
    table.append(std::move(block));
    return table;
  };
  return {table_of(model.shaping, ColumnUse::kShapes),
          model.described ? table_of(*model.described, ColumnUse::kDescribed) : Table(std::make_shared<Schema>()),
          {},
          {},
          {}};
}

}  // namespace sortal
