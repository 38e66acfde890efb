// SciPy's sparse matrices: in memory, or as a zip archive of arrays in NumPy's .npy format.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "engine/table/sparse/matrix_files.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

class NpzFile {
 public:
  explicit NpzFile(const std::string& path) : path_(path) {
    const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
    const auto check = [&](la_ssize_t status) {
      if (status >= 0) return status;
      const char* reason = archive_error_string(zip.get());
      throw InputError(fmt::format("cannot read {}: it is damaged or cut short ({})", path, reason ? reason : "zip"));
    };
    archive_read_support_format_zip(zip.get());
    if (archive_read_open_filename(zip.get(), path.c_str(), kStreamBufferBytes) != ARCHIVE_OK) refuse();
    std::vector<char> buffer(kStreamBufferBytes);
    for (archive_entry* entry = nullptr; check(archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
      const char* name = archive_entry_pathname(entry);
      std::string& bytes = members_[name == nullptr ? "" : name];
      while (const la_ssize_t size = check(archive_read_data(zip.get(), buffer.data(), buffer.size())))
        bytes.append(buffer.data(), size);
    }
  }

  std::string text(const std::string& name) const {
    std::string letters(array(name).second);
    std::erase(letters, '\0');
    return letters;
  }

  // The array can be taken once.
  template <class Number>
  std::vector<Number> take(const std::string& name) {
    const auto [type, bytes] = array(name);
    std::vector<Number> numbers;
    const auto read_as = [&, type = type, bytes = bytes]<class Stored>(std::string_view code, Stored stored) {
      if (type.size() != 3 || type[0] == '>' || type.substr(1) != code) return false;
      numbers.resize(bytes.size() / sizeof stored);
      for (size_t i = 0; i < numbers.size(); ++i) {
        std::memcpy(&stored, bytes.data() + i * sizeof stored, sizeof stored);
        numbers[i] = static_cast<Number>(stored);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here.
      }
      return true;
    };
    const bool known = read_as("b1", uint8_t()) || read_as("u1", uint8_t()) || read_as("u2", uint16_t()) ||
                       read_as("u4", uint32_t()) || read_as("u8", uint64_t()) || read_as("i1", int8_t()) ||
                       read_as("i2", int16_t()) || read_as("i4", int32_t()) || read_as("i8", int64_t()) ||
                       (std::is_floating_point_v<Number> && (read_as("f4", float()) || read_as("f8", double())));
    if (!known) {
      throw InputError(
          fmt::format("{}: the array {} has the type {}. Save it as integers or as floats of 32 or 64 bits", path_,
                      shown(name), shown(type)));
    }
    members_.erase(name + ".npy");
    return numbers;
  }

  [[noreturn]] void refuse() const {
    throw InputError(
        fmt::format("{} is a NumPy file, but not a whole sparse matrix from scipy.sparse.save_npz. Save it so, or load "
                    "it in Python",
                    path_));
  }

 private:
  // The type's code, and the data. They follow a signature, a version, the header's length, and the header.
  std::pair<std::string_view, std::string_view> array(const std::string& name) const {
    constexpr size_t kLengthAt = 8;
    constexpr std::string_view kTypeKey = "'descr': '";
    const auto member = members_.find(name + ".npy");
    if (member == members_.end() || member->second.size() < kLengthAt + sizeof(uint32_t)) refuse();
    const std::string_view bytes = member->second;
    const size_t width = bytes[kLengthAt - 2] == 1 ? 2 : 4;
    uint32_t length = 0;
    std::memcpy(&length, bytes.data() + kLengthAt, width);
    const std::string_view header = bytes.substr(kLengthAt + width, length);
    const size_t key = header.find(kTypeKey);
    if (header.size() < length || key == std::string_view::npos) refuse();
    const std::string_view type = header.substr(key + kTypeKey.size());
    return {type.substr(0, type.find('\'')), bytes.substr(kLengthAt + width + length)};
  }

  std::string path_;
  std::map<std::string, std::string> members_;
};

class ScipyEntries {
 public:
  ScipyEntries(uint64_t rows, uint64_t columns, size_t entries, std::string name, bool transposed)
      : rows_(rows), columns_(columns), name_(std::move(name)), transposed_(transposed) {
    check_matrix_size(transposed ? columns : rows, transposed ? rows : columns, entries, name_);
    entries_.reserve(entries);
  }

  void add(int64_t row, int64_t column, double value) {
    const auto place = [&] { return fmt::format("{}, at [{}, {}]", name_, row, column); };
    if (static_cast<uint64_t>(row) >= rows_ || static_cast<uint64_t>(column) >= columns_)
      throw InputError(fmt::format("{}: the index is out of range for the shape ({}, {})", place(), rows_, columns_));
    entries_.add(transposed_ ? column : row, transposed_ ? row : column, value, place);
  }

  std::shared_ptr<NumberMatrix> finish() {
    return transposed_ ? entries_.finish(columns_, rows_) : entries_.finish(rows_, columns_);
  }

 private:
  uint64_t rows_;
  uint64_t columns_;
  std::string name_;
  bool transposed_;
  NumberMatrix::Builder entries_;
};

}  // namespace

std::shared_ptr<NumberMatrix> read_compressed(const CompressedMatrix& matrix, const std::string& name,
                                              bool transposed) {
  ScipyEntries entries(matrix.rows, matrix.columns, matrix.values.size(), name, transposed);
  const std::span<const int64_t> starts = matrix.starts;
  if (starts.size() != (matrix.by_rows ? matrix.rows : matrix.columns) + 1 || starts[0] != 0 ||
      !std::ranges::is_sorted(starts) || starts.back() > std::ssize(matrix.indices) ||
      matrix.indices.size() != matrix.values.size())
    throw InputError(
        fmt::format("{} is damaged: its indptr, indices and data do not fit each other and its shape", name));
  for (int64_t line = 0; line + 1 < std::ssize(starts); ++line) {
    for (int64_t at = starts[line]; at < starts[line + 1]; ++at) {
      matrix.by_rows ? entries.add(line, matrix.indices[at], matrix.values[at])
                     : entries.add(matrix.indices[at], line, matrix.values[at]);
    }
  }
  return entries.finish();
}

std::shared_ptr<NumberMatrix> read_npz(const std::string& path, bool transposed) {
  NpzFile file(path);
  const std::string format = file.text("format");
  const std::vector<uint64_t> shape = file.take<uint64_t>("shape");
  if (shape.size() != 2 || (format != "csr" && format != "csc" && format != "coo")) {
    throw InputError(fmt::format("{} holds a sparse array of the form {} in {} dimensions. Save a matrix after tocsr()",
                                 path, shown(format), shape.size()));
  }
  const std::vector<double> values = file.take<double>("data");
  const std::vector<int64_t> first = file.take<int64_t>(format == "coo" ? "row" : "indptr");
  const std::vector<int64_t> second = file.take<int64_t>(format == "coo" ? "col" : "indices");
  if (format != "coo")
    return read_compressed({shape[0], shape[1], format == "csr", first, second, values}, path, transposed);
  if (first.size() != values.size() || second.size() != values.size()) file.refuse();
  ScipyEntries entries(shape[0], shape[1], values.size(), path, transposed);
  for (size_t at = 0; at < values.size(); ++at) entries.add(first[at], second[at], values[at]);
  return entries.finish();
}

}  // namespace sortal
