// Files that hold a sparse matrix. With `transposed`, the file's columns are the rows.
#pragma once

#include "engine/table/sparse/line_reader.h"
#include "engine/table/sparse/number_matrix.h"

namespace sortal {

std::shared_ptr<NumberMatrix> read_matrix_market(LineReader& lines, bool transposed);

// What scipy.sparse.save_npz writes for CSR, CSC or COO.
std::shared_ptr<NumberMatrix> read_npz(const std::string& path, bool transposed);

// Compressed sparse rows or columns, as SciPy holds them. `name` is for messages.
struct CompressedMatrix {
  uint64_t rows = 0;
  uint64_t columns = 0;
  bool by_rows = true;
  std::span<const int64_t> starts;
  std::span<const int64_t> indices;
  std::span<const double> values;
};
std::shared_ptr<NumberMatrix> read_compressed(const CompressedMatrix& matrix, const std::string& name, bool transposed);

// Reads the matrix at `path` with `read`, and gives it the names of the options, or else those of files beside it.
std::shared_ptr<NumberMatrix> read_with_names(
    const std::string& path, const ReadOptions& options,
    const std::function<std::shared_ptr<NumberMatrix>(bool transposed)>& read);

}  // namespace sortal
