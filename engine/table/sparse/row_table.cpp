#include "engine/table/sparse/row_table.h"

#include <fmt/core.h>

#include <numeric>
#include <unordered_map>

#include "engine/table/staging/staging.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

RowTable::RowTable(const WideInput& input) : input_(&input) {
  if (has_ids()) names_ = {"id"};
}

RowTable::RowTable(const WideInput& input, RowSource& table, bool by_name, const ReadOptions& options)
    : RowTable(input) {
  columns_.resize(table.names().size());
  Staging staging(table, std::vector(columns_.size(), Intake::kText), options);
  Collective alone;
  for (const Piece& piece : staging.read(SIZE_MAX, alone)) {
    for (size_t column = 0; column < columns_.size(); ++column) columns_[column].append(staging.texts(piece, column));
  }
  if (by_name && has_ids()) {
    match_names(columns_[0]);
    columns_.erase(columns_.begin());
    names_.clear();
  } else if (columns_[0].size() == input.rows()) {
    places_.resize(input.rows());
    std::iota(places_.begin(), places_.end(), 0);
  } else {
    throw InputError(
        fmt::format("the matrix has {} rows, and the table that goes with it has {}. It needs one for each",
                    input.rows(), columns_[0].size()));
  }
  names_.insert(names_.end(), table.names().begin(), table.names().end());
}

void RowTable::match_names(const TextColumn& ids) {
  std::unordered_map<std::string, size_t> lines;
  for (size_t line = 0; line < ids.size(); ++line) {
    if (!lines.emplace(composed(ids[line]), line).second)
      throw InputError(fmt::format("{}: {} is twice in the first column", spelled("row-table"), shown(ids[line])));
  }
  for (const std::string& name : input_->row_names) {
    const auto found = lines.find(name);
    if (found == lines.end()) {
      throw InputError(fmt::format("{}: the first column lacks {}. It needs the name of every row",
                                   spelled("row-table"), shown(name)));
    }
    places_.push_back(found->second);
  }
}

void RowTable::stage(RowRange range, std::span<ColumnStager> stagers) const {
  const size_t ids = has_ids() ? 1 : 0;
  for (size_t column = 0; column < names_.size(); ++column) {
    for (size_t row = range.first; row < range.first + range.count && !stagers[column].is_skipped(); ++row)
      stagers[column].add_field(column < ids ? input_->row_names[row] : columns_[column - ids][places_[row]], false);
  }
}

}  // namespace sortal
