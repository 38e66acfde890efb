#include "engine/table/sparse/long_table.h"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "engine/table/columns/column_request.h"
#include "engine/table/staging/staging.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

class NameNumbers {
 public:
  uint32_t number_of(std::string_view name) {
    // The lines of one row are usually together.
    if (!names.empty() && names[last_] == name) return last_;
    const auto [found, is_new] = numbers_.try_emplace(composed(name), names.size());
    if (is_new) names.push_back(found->first);
    return last_ = found->second;
  }

  std::vector<std::string> names;

 private:
  std::unordered_map<std::string, uint32_t> numbers_;
  uint32_t last_ = 0;
};

bool is_named_as(const std::string& name, std::initializer_list<std::string_view> words) {
  std::string word = folded(name);
  if (word.ends_with("_id")) word.resize(word.rfind('_'));
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

bool is_long_table(const RowSource& source, const ReadOptions& options) {
  if (!options.matrix.long_columns.empty()) return true;
  const std::vector<std::string>& names = source.names();
  return names.size() == 3 && options.matrix.store != Store::kPlain && !options.all_categorical &&
         named_columns(options).empty() && is_named_as(names[0], {"row", "doc", "document", "basket"}) &&
         is_named_as(names[1], {"item", "term", "word", "token", "col", "column"}) &&
         is_named_as(names[2], {"count", "n"});
}

std::shared_ptr<NumberMatrix> read_long_table(RowSource& source, const ReadOptions& options) {
  constexpr size_t kPiecesAtOnce = 4;
  const std::vector<std::string>& given = options.matrix.long_columns;
  std::vector<size_t> columns = {0, 1, 2};
  if (!given.empty()) columns.clear();
  for (const std::string& name : given) columns.push_back(ColumnFinder(source.names()).find_one(name, "long"));
  if (columns.size() < 2 || columns.size() > 3 || columns[0] == columns[1])
    throw UsageError(
        fmt::format("{} takes the column of rows, that of items, and perhaps that of counts", spelled("long")));
  std::vector<Intake> intakes(source.names().size(), Intake::kSkip);
  for (const size_t column : columns) intakes[column] = Intake::kText;

  Staging staging(source, intakes, options);
  Collective alone;
  NameNumbers numbers[2];
  NumberMatrix::Builder entries;
  std::vector<double> scratch;
  while (!staging.ended()) {
    for (const Piece& piece : staging.read(kPiecesAtOnce * staging.workers(), alone)) {
      const TextRun names[] = {staging.texts(piece, columns[0]), staging.texts(piece, columns[1])};
      if (columns.size() == 2) scratch.assign(piece.rows, 1);
      const std::span<const double> counts =
          columns.size() == 2 ? scratch : staging.numbers(piece, columns[2], scratch);
      for (size_t line = 0; line < piece.rows; ++line) {
        const auto place = [&] { return piece.lines.name_row(line); };
        if (names[0][line].empty() || names[1][line].empty()) {
          throw InputError(fmt::format("{}: the column {} is blank. Each line needs its row and its item", place(),
                                       shown(source.names()[columns[names[0][line].empty() ? 0 : 1]])));
        }
        if (std::isnan(counts[line])) {
          throw InputError(fmt::format("{}: {} in column {} is not a count. Correct it, or leave the line out", place(),
                                       shown(staging.text(piece, columns[2], line)),
                                       shown(source.names()[columns[2]])));
        }
        entries.add(numbers[0].number_of(names[0][line]), numbers[1].number_of(names[1][line]), counts[line], place);
      }
    }
  }
  check_matrix_size(numbers[0].names.size(), numbers[1].names.size(), UINT64_MAX, "the long table");
  std::shared_ptr<NumberMatrix> matrix = entries.finish(numbers[0].names.size(), numbers[1].names.size());
  matrix->row_names = std::move(numbers[0].names);
  matrix->column_names = std::move(numbers[1].names);
  matrix->notes = source.notes();
  if (given.empty()) {
    matrix->notes.push_back(
        fmt::format("By its header this is a long table, so each {} is one row. {} reads it as it is.",
                    shown(source.names()[0]), spelled("store", "plain")));
  }
  return matrix;
}

}  // namespace sortal
