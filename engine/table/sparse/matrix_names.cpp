// The names of a matrix's rows and columns, from files with one name on each line.
#include <fmt/core.h>

#include <filesystem>
#include <unordered_set>

#include "engine/table/sparse/matrix_files.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

// The first of these endings that gives a file, plain or compressed; or nothing.
std::string file_beside(const std::string& start, std::initializer_list<const char*> endings) {
  for (const char* ending : endings) {
    for (const char* more : {"", ".txt", ".gz", ".txt.gz"}) {
      std::string path = fmt::format("{}{}{}", start, ending, more);
      if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) return path;
    }
  }
  return "";
}

// Of a line with tabs, the name is in the field with this number, or else in the first.
std::vector<std::string> read_names(const std::string& path, size_t field, size_t wanted, const char* what,
                                    const ReadOptions& options) {
  TextSource source(path, options.format);
  LineReader lines(source, options);
  std::vector<std::string> names;
  while (std::optional<std::string_view> line = lines.next()) {
    if (field > 0) line->remove_prefix(line->find('\t') + 1);
    std::string_view name = line->substr(0, line->find('\t'));
    if (name.size() > 1 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
    names.push_back(lines.as_name(name));
  }
  while (names.size() > wanted && names.back().empty()) names.pop_back();
  if (names.size() != wanted) {
    throw InputError(fmt::format(
        "{} has {} names, and the matrix has {} {}. It needs one on each line, with no header. If the matrix is the "
        "other way round, give {}",
        path, names.size(), wanted, what, spelled("transpose")));
  }
  return names;
}

void make_item_names_distinct(std::vector<std::string>& names) {
  std::unordered_set<std::string> taken;
  for (size_t column = 0; column < names.size(); ++column) {
    if (names[column].empty()) names[column] = std::to_string(column + 1);
    while (!taken.insert(names[column]).second) names[column] += fmt::format("_{}", column + 1);
  }
}

}  // namespace

std::shared_ptr<NumberMatrix> read_with_names(
    const std::string& path, const ReadOptions& options,
    const std::function<std::shared_ptr<NumberMatrix>(bool transposed)>& read) {
  const MatrixOptions& given = options.matrix;
  const size_t name_at = path.rfind('/') + 1;
  const std::string stem = path.substr(0, std::min(path.find(".mtx", name_at), path.find(".npz", name_at)));
  std::string rows = file_beside(stem, {".rows", ".rownames", ".mtx_rows"});
  std::string columns = file_beside(stem, {".columns", ".cols", ".colnames", ".mtx_cols"});
  // Cell Ranger writes a column for each cell, and each gene's symbol after its ID.
  const std::string prefix = stem.ends_with("matrix") ? stem.substr(0, stem.rfind("matrix")) : "";
  const std::string genes = stem.ends_with("matrix") ? file_beside(prefix, {"features.tsv", "genes.tsv"}) : "";
  const std::string cells = genes.empty() ? "" : file_beside(prefix, {"barcodes.tsv"});
  if (!cells.empty()) std::tie(rows, columns) = std::tie(genes, cells);
  const bool transposed = given.transpose || !cells.empty();
  if (transposed) std::swap(rows, columns);

  std::shared_ptr<NumberMatrix> matrix = read(transposed);
  if (!cells.empty()) matrix->notes.emplace_back("The file's columns are cells, so they are taken as the rows.");
  const auto names = [&](const std::string& asked, const std::string& found, size_t wanted, const char* what) {
    const std::string& file = asked.empty() ? found : asked;
    if (file.empty()) return std::vector<std::string>();
    if (asked.empty()) {
      matrix->notes.push_back(
          fmt::format("The names of the {} are from {}.", what, shown(found.substr(found.rfind('/') + 1))));
    }
    return read_names(file, file == genes ? 1 : 0, wanted, what, options);
  };
  matrix->row_names = names(given.row_names, rows, matrix->rows(), "rows");
  matrix->column_names = names(given.column_names, columns, matrix->columns(), "columns");
  make_item_names_distinct(matrix->column_names);
  return matrix;
}

}  // namespace sortal
