#include "engine/table/sparse/wide_files.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/system/files.h"
#include "engine/table/sparse/fasta.h"
#include "engine/table/sparse/matrix_files.h"
#include "engine/table/sparse/variants.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

enum class WideFormat : uint8_t { kOther, kFasta, kVariants, kMatrixMarket, kNpz };

// A header such as ">5,age" starts a table. Under a title come residues, with no separator among them.
bool is_fasta(std::string_view head) {
  const char end = line_end_in(head);
  while (head.starts_with(';')) head.remove_prefix(std::min(head.find(end), head.size() - 1) + 1);
  if (!head.starts_with('>')) return false;
  head.remove_prefix(std::min(head.find(end), head.size()));
  head.remove_prefix(std::min(head.find_first_not_of("\r\n"), head.size()));
  const std::string_view line = head.substr(0, head.find(end));
  constexpr size_t kLongerThanAWord = 30;
  if (line.starts_with('>')) return true;
  return line.find_first_of(",;\t|") == std::string_view::npos &&
         (line.size() > kLongerThanAWord || head.find(std::string{end, '>'}) != std::string_view::npos);
}

WideFormat format_of(TextSource& source) {
  std::string_view head = source.head(kWideHeadBytes);
  if (head.starts_with(kUtf8Mark)) head.remove_prefix(kUtf8Mark.size());
  if (head.starts_with("##fileformat=VCF") || head.starts_with("BCF\x02")) return WideFormat::kVariants;
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  if (head.starts_with("%%MatrixMarket") || head.starts_with("%%matrixmarket")) return WideFormat::kMatrixMarket;
  return !source.sheet() && is_fasta(head) ? WideFormat::kFasta : WideFormat::kOther;
}

// The first member of an .npz file is an array, which does not show what follows it.
bool is_npz(const std::string& path) {
  constexpr size_t kFirstNameEnd = 48;
  const std::string head = first_bytes(path, kFirstNameEnd);
  return head.starts_with("PK\x03\x04") && head.find(".npy") != std::string::npos;
}

class WideReader {
 public:
  explicit WideReader(const ReadOptions& options) : options_(options) {}

  void read(const std::string& path, TextSource* source, WideFormat format) {
    if (format == WideFormat::kNpz) return add(path, [&](bool transposed) { return read_npz(path, transposed); });
    if (format == WideFormat::kVariants) return read_variants(path, *source, options_, *variants_);
    LineReader lines(*source, options_);
    if (format == WideFormat::kFasta) return fasta_.read(lines);
    add(path, [&](bool transposed) { return read_matrix_market(lines, transposed); });
  }

  WideFiles finish(WideFormat format) {
    if (matrix_) return {matrix_, true, nullptr};
    return {format == WideFormat::kFasta ? fasta_.finish() : variants_, false, nullptr};
  }

 private:
  void add(const std::string& path, const std::function<std::shared_ptr<NumberMatrix>(bool)>& read) {
    std::shared_ptr<NumberMatrix> more = read_with_names(path, options_, read);
    if (!matrix_) {
      matrix_ = std::move(more);
    } else if (more->columns() == matrix_->columns() && more->column_names == matrix_->column_names &&
               more->row_names.empty() == matrix_->row_names.empty() && options_.matrix.row_names.empty()) {
      matrix_->append(*more);
    } else {
      throw InputError(fmt::format(
          "{} does not fit the matrix before it. Matrices that make one table need the same columns, and the names of "
          "their rows beside each or none",
          path));
    }
  }

  const ReadOptions& options_;
  FastaReader fasta_;
  std::shared_ptr<Alignment> variants_ = std::make_shared<Alignment>();
  std::shared_ptr<NumberMatrix> matrix_;
};

}  // namespace

WideFiles read_if_wide(const std::vector<std::string>& paths, const ReadOptions& options, bool looks_into_pipes) {
  WideReader reader(options);
  std::optional<WideFormat> common;
  for (const std::string& path : paths) {
    std::error_code unknown;
    const bool is_pipe = path == "-" || std::filesystem::is_other(path, unknown);
    if (is_pipe && !looks_into_pipes && !common) return {};
    std::unique_ptr<TextSource> source;
    WideFormat format = WideFormat::kNpz;
    try {
      if (is_pipe || !is_npz(path)) {
        source = std::make_unique<TextSource>(path, options.format);
        format = format_of(*source);
      }
    } catch (const std::runtime_error&) {
      // Another reader may know the file, or else says what is wrong with it.
      if (is_pipe || common) throw;
      return {};
    }
    if (!common && format == WideFormat::kOther) return {nullptr, false, std::move(source)};
    if (format != common.value_or(format))
      throw InputError(
          fmt::format("{} is of another format than {}. Files that make one table need one", path, paths[0]));
    common = format;
    reader.read(path, source.get(), format);
  }
  return common ? reader.finish(*common) : WideFiles();
}

}  // namespace sortal
