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

void Question::ask(const Table& table, const std::function<void(const RowBelief&, const Answer&)>& reply) const {
  std::vector<uint32_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Block block = table.gather(rows);
  if (column_->shapes()) block.clear(column_->info->number);
  Table hidden(table.shared_schema());
  hidden.append(std::move(block));
  predictor_->scorer().visit_beliefs(hidden, [&](const RowBelief& belief) {
    const Memberships members = weighing_ == Weighing::kSingleClass ? belief.within_label : belief.members;

    reply(belief, predictor_->given_row(*column_, hidden.blocks()[0], belief.row, members,
                                        [&](const ColumnDistribution& column) { return column.answer(members); }));
  });
}

Table row_from_facts(const Model& model, const std::vector<std::pair<std::string, std::string>>& facts) {
  const Schema& schema = model.shaping.schema();
  std::vector<double> values(schema.columns().size(), NAN);
  for (const auto& [name, text] : facts) {
    const ColumnInfo& column = model.modelled_column(name);
    if (column.use != ColumnUse::kShapes) {
      throw UsageError(
          fmt::format("column '{}' is only described, so it says nothing of the class; leave it out", name));
    }
    if (!std::isnan(values[column.number])) throw UsageError(fmt::format("column '{}' is given twice", name));
    values[column.number] = typed_value(column, text);
  }
  Block block(schema, 1);
  for (const ColumnInfo* column : columns_used_as(model.columns, ColumnUse::kShapes)) {
    const double value = values[column->number];
    if (column->type == ColumnType::kCategorical) {
      const auto code = static_cast<uint16_t>(std::isnan(value) ? column->values.size() : value);
      block.set_codes(column->number, std::span(&code, 1));
    } else {
      block.set_numbers(column->number, std::span(&value, 1));
    }
  }
  Table table(model.shaping.background.schema);
  table.append(std::move(block));
  return table;
}

}  // namespace sortal
