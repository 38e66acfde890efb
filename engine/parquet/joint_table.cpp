#include "engine/parquet/joint_table.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/type_traits.h>
#include <arrow/util/uri.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::map<std::string, std::string> partition_of(const std::filesystem::path& file) {
  std::map<std::string, std::string> values;
  for (const std::filesystem::path& folder : file.lexically_normal().parent_path()) {
    const std::string_view name = folder.native();
    const size_t equals = name.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    const std::string value = arrow::util::UriUnescape(name.substr(equals + 1));
    values[arrow::util::UriUnescape(name.substr(0, equals))] = value == "__HIVE_DEFAULT_PARTITION__" ? "" : value;
  }
  return values;
}

// One type for all those that hold the same kind of value. pandas, for one, writes whole numbers as doubles in the
// parts where some are missing.
arrow::Type::type kind_of(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  if (id == arrow::Type::DICTIONARY) return kind_of(*static_cast<const arrow::DictionaryType&>(type).value_type());
  if (arrow::is_numeric(id) || arrow::is_decimal(id)) return arrow::Type::DOUBLE;
  return arrow::is_string(id) || id == arrow::Type::STRING_VIEW ? arrow::Type::STRING : id;
}

}  // namespace

JointTable::JointTable(std::vector<ColumnarFile> files, std::vector<std::shared_ptr<arrow::Schema>> schemas)
    : files_(std::move(files)), schemas_(std::move(schemas)), fields_(schemas_[0]->fields()) {
  for (const ColumnarFile& file : files_) partitions_.push_back(partition_of(file.path));
  add_columns_outside_first_file();
  for (size_t file = 0; file < files_.size(); ++file) find_places(file);
  for (size_t column = 0; column < fields_.size(); ++column) settle_type(column);
}

void JointTable::add_columns_outside_first_file() {
  std::set<std::string> names;
  for (const auto& field : fields_) names.insert(field->name());
  for (const auto& schema : schemas_) {
    for (const auto& field : schema->fields()) {
      if (is_unnamed_index(field->name()) && names.insert(field->name()).second) fields_.push_back(field);
    }
  }
  const std::shared_ptr<arrow::DataType> categories = arrow::dictionary(arrow::int32(), arrow::utf8());
  for (const auto& partition : partitions_) {
    for (const auto& [key, value] : partition) {
      if (names.insert(key).second) fields_.push_back(arrow::field(key, categories));
    }
  }
}

void JointTable::find_places(size_t file) {
  const arrow::Schema& own = *schemas_[file];
  std::vector<int>& places = places_.emplace_back();
  std::vector<bool> used(own.num_fields());
  for (int column = 0; column < std::ssize(fields_); ++column) {
    const std::string& name = fields_[column]->name();
    const bool in_place = column < own.num_fields() && own.field(column)->name() == name;
    const int place = places.emplace_back(in_place ? column : own.GetFieldIndex(name));
    if (place >= 0) {
      used[place] = true;
    } else if (column < schemas_[0]->num_fields() && !is_unnamed_index(name) && !partitions_[file].contains(name)) {
      refuse(0, file, fmt::format("the column '{}', which only the first has", name));
    }
  }
  if (const auto extra = std::find(used.begin(), used.end(), false); extra != used.end()) {
    const std::string& name = own.field(static_cast<int>(extra - used.begin()))->name();
    refuse(0, file, fmt::format("the column '{}', which only the second has", name));
  }
}

// A part in which a column is all null says nothing of its type, since each writer makes up another.
void JointTable::settle_type(size_t column) {
  const auto type_in = [&](size_t file) { return schemas_[file]->field(places_[file][column])->type(); };
  std::vector<size_t> witnesses;
  for (size_t file = 0; file < files_.size(); ++file) {
    if (places_[file][column] >= 0 && type_in(file)->id() != arrow::Type::NA) witnesses.push_back(file);
  }
  const auto first_conflict = [&] {
    return std::adjacent_find(witnesses.begin(), witnesses.end(),
                              [&](size_t a, size_t b) { return kind_of(*type_in(a)) != kind_of(*type_in(b)); });
  };
  if (first_conflict() != witnesses.end())
    std::erase_if(witnesses, [&](size_t file) { return !has_cells(file, column); });
  if (const auto pair = first_conflict(); pair != witnesses.end()) {
    refuse(pair[0], pair[1],
           fmt::format("the type of '{}' ({} and {})", fields_[column]->name(), type_in(pair[0])->ToString(),
                       type_in(pair[1])->ToString()));
  }
  for (const size_t file : witnesses) {
    fields_[column] = fields_[column]->WithType(type_in(file));
    if (type_in(file)->id() == arrow::Type::DICTIONARY) break;
  }
}

bool JointTable::has_cells(size_t file, size_t column) {
  if (!filled_.contains(file)) filled_[file] = GroupedFile(files_[file]).filled_columns();
  return filled_[file][places_[file][column]];
}

void JointTable::refuse(size_t first, size_t second, const std::string& difference) const {
  throw InputError(fmt::format("{} and {} differ in {}. Files that make one table need the same columns and types",
                               files_[first].path, files_[second].path, difference));
}

BatchPointer JointTable::arranged(size_t file, const arrow::RecordBatch& rows) const {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (size_t column = 0; column < fields_.size(); ++column) {
    const std::string& name = fields_[column]->name();
    if (const int place = places_[file][column]; place >= 0) {
      arrays.push_back(rows.column(place));
    } else if (const auto value = partitions_[file].find(name); value != partitions_[file].end()) {
      arrays.push_back(
          arrow::MakeArrayFromScalar(arrow::LargeStringScalar(value->second), rows.num_rows()).ValueOrDie());
    } else {
      arrays.push_back(std::make_shared<arrow::NullArray>(rows.num_rows()));
    }
    fields.push_back(arrow::field(name, arrays.back()->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows.num_rows(), std::move(arrays));
}

}  // namespace sortal
