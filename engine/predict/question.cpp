#include "engine/predict/question.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kernels/errors.h"

namespace sortal {
namespace {

double typed_number(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end && std::isfinite(number) ? number : NAN;
}

double typed_value(const ColumnInfo& column, const std::string& text) {
  const double number = typed_number(text);
  if (column.type != ColumnType::kCategorical) {
    if (!std::isnan(number)) return number;
    throw UsageError(fmt::format("column '{}' takes a number, such as 2.5, not '{}'", column.name, text));
  }
  const std::vector<std::string>& values = column.values;
  auto found = std::find(values.begin(), values.end(), text);
  if (found == values.end()) {
    found = std::find_if(values.begin(), values.end(), [&](const std::string& value) {
      return ::strcasecmp(value.c_str(), text.c_str()) == 0 || typed_number(value) == number;
    });
  }
  if (found != values.end()) return static_cast<double>(found - values.begin());
  constexpr size_t kValuesListed = 20;
  std::string known;
  for (size_t i = 0; i < std::min(values.size(), kValuesListed); ++i) known += (i == 0 ? "" : ", ") + values[i];
  throw UsageError(fmt::format("column '{}' has no value '{}'; it has {}{}", column.name, text, known,
                               values.size() > kValuesListed ? ", ..." : ""));
}

}  // namespace

Question::Question(const Predictor& predictor, std::string_view column, Weighing weighing)
    : column_(&predictor.column(column)),
      scorer_(predictor.model().shaping, column_->shapes() ? std::optional(column_->info->number) : std::nullopt),
      weighing_(weighing) {}

void Question::ask(const Table& table, const std::function<void(const RowBelief&, const Answer&)>& reply) const {
  scorer_.visit_beliefs(table, [&](const RowBelief& belief) {
    const Membership best[] = {{belief.label, 1}};
    reply(belief, column_->distribution->answer(weighing_ == Weighing::kSingleClass ? best : belief.members));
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
