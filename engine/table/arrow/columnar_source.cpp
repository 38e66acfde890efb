#include "engine/table/arrow/columnar_source.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <optional>

#include "engine/system/module.h"
#include "engine/table/arrow/arrow_abi.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::optional<ColumnarFile> as_columnar(const std::string& path) {
  // A look at a pipe would take its first bytes away.
  if (path == "-" || !std::filesystem::is_regular_file(path)) return {};
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  char bytes[8];
  const std::string_view head(bytes, file ? std::fread(bytes, 1, sizeof(bytes), file.get()) : 0);
  if (head.starts_with("PAR1\x15")) return ColumnarFile{path, true};
  if (head.starts_with(std::string_view("ARROW1\0", 7))) return ColumnarFile{path, false};
  return {};
}

class ColumnarSource final : public RowSource {
 public:
  ColumnarSource(OpenColumnar& open, const std::vector<ColumnarFile>& files, int rank, int ranks) {
    open(files, rank, ranks, stream_);
    batches_ = open_arrow(stream_);
    names_ = batches_->names();
    notes_ = batches_->notes();
  }

  int prepare(int threads) override { return batches_->prepare(threads); }
  bool next(std::span<ColumnStager> stagers, Piece& piece) override { return batches_->next(stagers, piece); }

 private:
  Owned<ArrowArrayStream> stream_;
  std::unique_ptr<RowSource> batches_;
};

}  // namespace

std::unique_ptr<RowSource> open_if_columnar(const std::vector<std::string>& paths, int rank, int ranks) {
  std::vector<ColumnarFile> files;
  std::string text_path;
  for (const std::string& path : paths) {
    if (std::optional<ColumnarFile> file = as_columnar(path)) {
      files.push_back(std::move(*file));
    } else {
      text_path = path;
    }
  }
  if (files.empty()) return nullptr;
  const std::string what = fmt::format("{} is {} file", files[0].path, files[0].parquet ? "a Parquet" : "an Arrow");
  if (!text_path.empty()) {
    throw InputError(fmt::format("{}, and {} is not. Files that make one table need one format", what, text_path));
  }
  const auto open = reinterpret_cast<OpenColumnar*>(module_entry("parquet"));
  if (open == nullptr) {
    throw InputError(
        fmt::format("{}, and this build has no Arrow library to read it with. Build Sortal in the conda environment of "
                    "environment.yml (see docs/clusters.md), load the table in Python, or save it as CSV",
                    what));
  }
  return std::make_unique<ColumnarSource>(*open, files, rank, ranks);
}

}  // namespace sortal
