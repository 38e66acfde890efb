#include "engine/table/arrow/columnar_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "engine/system/files.h"
#include "engine/system/module.h"
#include "engine/table/staging/row_source.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::optional<ColumnarFile> as_columnar(const std::string& path) {
  const std::string head = first_bytes(path, 8);
  if (head.starts_with("PAR1\x15")) return ColumnarFile{path, true};
  if (head.starts_with(std::string_view("ARROW1\0", 7))) return ColumnarFile{path, false};
  return {};
}

// Writers keep their own notes and unfinished parts under names that begin with a dot or an underscore.
std::vector<std::string> files_below(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  const auto options = std::filesystem::directory_options::follow_directory_symlink;
  for (std::filesystem::recursive_directory_iterator entry(folder, options, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos)) {
      entry.disable_recursion_pending();
    } else if (std::error_code unknown; !entry->is_directory(unknown)) {
      files.push_back(entry->path());
    }
  }
  if (error) throw InputError(fmt::format("cannot list the folder {}: {}", folder, error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

std::unique_ptr<RowSource> open_if_columnar(const std::vector<std::string>& paths, int rank, int ranks) {
  std::vector<ColumnarFile> files;
  std::string text_path;
  for (const std::string& given : paths) {
    std::vector<std::string> members;
    if (given != "-" && std::filesystem::is_directory(given)) members = files_below(given);
    if (members.empty()) members = {given};
    for (const std::string& path : members) {
      if (std::optional<ColumnarFile> file = as_columnar(path)) {
        files.push_back(std::move(*file));
      } else {
        text_path = path;
      }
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
  std::unique_ptr<BatchFeed> feed;
  open(files, rank, ranks, feed);
  return open_batches(std::move(feed));
}

}  // namespace sortal
