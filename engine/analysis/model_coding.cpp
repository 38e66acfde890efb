#include "engine/analysis/model_coding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "engine/model/value_order.h"
#include "engine/output/wording.h"
#include "engine/table/cells/number_text.h"
#include "engine/table/columns/value_names.h"
#include "engine/table/sparse/wide_input.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::vector<uint16_t> matching_codes(const ColumnInfo& known, const ColumnInfo& column) {
  const ValueIndex index(known);
  std::vector<uint16_t> codes;
  codes.reserve(column.values.size() + 1);
  for (const std::string& value : column.values) {
    const std::optional<double> number = parse_number(value, {});
    codes.push_back(index.code_of(value, {number.value_or(0), number ? CellKind::kNumber : CellKind::kWord}));
  }
  if (column.missing_is_value) codes.back() = index.missing_code();
  codes.push_back(index.missing_code());
  return codes;
}

// The table holds floats. Rounding them back to the column's precision keeps a tied value in its bin.
std::vector<double> numbers_in(const Block& block, const Column& layout, const std::optional<double>& spike) {
  const NumericScale& scale = *layout.scale;
  const Schema& schema = block.schema();
  std::vector<double> numbers(block.rows());
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (scale.spike && block.code(schema.categorical()[layout.flag], row) == 1) {
      numbers[row] = *scale.spike;
      continue;
    }
    const double value = scale.value_of(block.number(schema.real()[layout.linear], row));
    const double error = 1e-6 * std::abs(value - scale.centre) + 1e-9 * scale.spread;
    const double written = std::round(value / scale.range.precision) * scale.range.precision;
    numbers[row] = spike && std::abs(*spike - value) <= error ? *spike
                   : std::abs(written - value) <= error       ? written
                                                              : value;
  }
  return numbers;
}

// Sampling weights sum to the number of rows. If all weights were 1, either kind may follow.
std::optional<WeightKind> weight_kind_of(const Model& model) {
  const std::vector<const ColumnInfo*> columns = columns_used_as(model.columns, ColumnUse::kShapes);
  if (columns.empty()) return {};
  const auto rows = static_cast<double>(columns[0]->filled + columns[0]->missing);
  if (std::abs(model.mass() - rows) > 1e-7 * rows) return WeightKind::kFrequency;
  for (const CategoricalFeature& feature : model.shaping.schema().categorical()) {
    for (const double count : model.shaping.sums({}).subspan(feature.slot, feature.values)) {
      if (count != std::floor(count)) return WeightKind::kSampling;
    }
  }
  return {};
}

}  // namespace

ReadOptions options_like(const Model& model, ReadOptions given) {
  const auto names_in = [](std::initializer_list<const std::vector<std::string>*> lists) {
    std::unordered_set<std::string> names;
    for (const auto* list : lists) names.insert(list->begin(), list->end());
    return names;
  };
  if (!given.weight_kind && !columns_used_as(model.columns, ColumnUse::kWeights).empty())
    given.weight_kind = weight_kind_of(model);
  given.matrix.store = find_matrix_column(model.columns) == nullptr ? Store::kPlain : Store::kSparse;
  const std::vector<std::string> singles = {given.id, given.weights};
  const auto typed = names_in({&given.categorical, &given.real, &given.count, &given.ordinal, &given.counts_of});
  const auto used =
      names_in({&given.ignore, &given.describe, &given.labels, &singles, &given.covariates, &given.outcomes});
  for (const ColumnInfo& column : model.columns) {
    given.missing_as_value = given.missing_as_value || column.missing_is_value;
    if (used.contains(column.name)) continue;
    std::vector<std::string>& described = column.outcome ? given.outcomes : given.describe;
    if (!column.list.empty()) {
      if (used.contains(column.list)) continue;
      given.lists.push_back(column.list);
      if (column.use == ColumnUse::kDescribed) described.push_back(column.list);
      continue;
    }
    if (column.use == ColumnUse::kId && given.id.empty()) given.id = column.name;
    if (column.use == ColumnUse::kWeights && given.weights.empty()) given.weights = column.name;
    if (column.use == ColumnUse::kDescribed) described.push_back(column.name);
    if (column.use == ColumnUse::kSetAside && column.type == ColumnType::kUnread) given.ignore.push_back(column.name);
    if (model.set_of(column) == nullptr || typed.contains(column.name)) continue;
    if (column.ordered) given.ordinal.push_back(column.name);
    if (std::ranges::is_sorted(codes_in_order(model.set_of(column)->schema(), column)))
      given.orders[column.name] = column.values;
    if (column.part_of_total) given.counts_of.push_back(column.name);
    (column.type == ColumnType::kCategorical ? given.categorical
     : column.type == ColumnType::kCount     ? given.count
                                             : given.real)
        .push_back(column.name);
  }
  return given;
}

ModelCoding::ModelCoding(const Model& model, const Dataset& data) : schema_(&model.shaping.schema()) {
  if (const ColumnInfo* matrix = find_matrix_column(model.columns)) {
    if (!data.wide) throw InputError("the model is of a sparse matrix or an alignment, and the table is not one");
    std::vector<std::string> notes;
    sparse_ = data.wide->encode_like(*matrix, *schema_->sparse(), notes);
  }
  std::unordered_map<std::string_view, const ColumnInfo*> by_name;
  for (const ColumnInfo* column : columns_used_as(data.columns, ColumnUse::kShapes)) by_name[column->name] = column;
  for (const ColumnInfo* known : columns_used_as(model.columns, ColumnUse::kShapes)) {
    Source& source = sources_.emplace_back();
    const auto found = by_name.find(known->name);
    if (found == by_name.end()) continue;
    const ColumnInfo& column = *found->second;
    const bool categorical = known->type == ColumnType::kCategorical;
    if (categorical != (column.type == ColumnType::kCategorical)) {
      throw InputError(fmt::format("column '{}' is {} in the model and {} in the table; give it the model's type",
                                   printable(column.name), name_of(known->type), name_of(column.type)));
    }
    source.layout = &data.table.schema().columns()[column.number];
    if (categorical) source.codes = matching_codes(*known, column);
  }
}

Block ModelCoding::convert(const Block& block, size_t first_row) const {
  Block converted(*schema_, block.rows());
  converted.set_weights(block.weights());
  if (sparse_) converted.set_sparse(sparse_->slice(first_row, block.rows()));
  std::vector<uint16_t> codes(block.rows());
  for (size_t column = 0; column < sources_.size(); ++column) {
    const Source& source = sources_[column];
    const Column& layout = schema_->columns()[column];
    if (layout.scale) {
      converted.set_numbers(column, source.layout == nullptr ? std::vector<double>(block.rows(), NAN)
                                                             : numbers_in(block, *source.layout, layout.scale->spike));
      continue;
    }
    if (source.layout == nullptr) {
      std::fill(codes.begin(), codes.end(), schema_->categorical()[layout.categories].values);
    } else {
      const CategoricalFeature feature = block.schema().categorical()[source.layout->categories];
      for (size_t row = 0; row < codes.size(); ++row) codes[row] = source.codes[block.code(feature, row)];
    }
    converted.set_codes(column, codes);
  }
  return converted;
}

bool has_model_counts(const Model& model, OneClass sums) {
  const Schema& schema = model.shaping.schema();
  const std::span<const double> own = model.shaping.background.total.of(0);
  const auto agree = [&](size_t slot, double scale) { return std::abs(sums[slot] - own[slot]) <= scale * own[0]; };
  constexpr double kCountError = 1e-9;
  for (const Column& layout : schema.columns()) {
    const CategoricalFeature& feature = schema.categorical()[layout.categories];
    // A number on the edge of a bin may have been rounded across it, so numbers are compared by their sum.
    if (layout.scale && !agree(schema.real()[layout.linear].slot + 1, 1e-5)) return false;
    for (size_t value = layout.scale ? feature.values : 0; value <= feature.values; ++value) {
      if (!agree(feature.slot + value, kCountError)) return false;
    }
  }
  const auto same = [&](ItemSum a, ItemSum b) {
    return a.item == b.item && std::abs(a.sum - b.sum) <= kCountError * own[0];
  };
  return agree(0, kCountError) &&
         std::ranges::equal(sums.listed_items(), model.shaping.background.total.of(0).listed_items(), same);
}

}  // namespace sortal
