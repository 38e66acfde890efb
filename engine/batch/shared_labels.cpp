#include "engine/batch/shared_labels.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

#include "engine/batch/process_group.h"
#include "engine/output/labels_csv.h"
#include "engine/table/agreement.h"
#include "kernels/errors.h"

namespace sortal {
namespace {

// Returns false, with errno set, if it fails.
bool write_in_place(const std::string& path, uint64_t offset, uint64_t size, const std::vector<std::string>& pieces) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "r+be"), std::fclose);
  if (!file || ::fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) != 0) return false;
  // Without a lock on its range, an NFS client may write whole pages, and so blank a neighbour's bytes.
  // File systems that refuse the lock do not need it.
  struct flock range = {};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(size);
  ::fcntl(::fileno(file.get()), F_SETLKW, &range);
  for (const std::string& piece : pieces) {
    if (std::fwrite(piece.data(), 1, piece.size(), file.get()) != piece.size()) return false;
  }
  return std::fflush(file.get()) == 0 && ::fdatasync(::fileno(file.get())) == 0;
}

}  // namespace

void collect_labels(OutputFile& labels, Collective& processes) {
  if (labels.temporary().empty()) throw UsageError("several processes can write labels.csv only to a plain file");
  first_text(processes, std::filesystem::absolute(labels.temporary()));
  gather_values<uint64_t>(processes, std::filesystem::file_size(labels.temporary()));
  labels.close();
  wait_for_all(processes);
}

void contribute_labels(const Dataset& data, const FitResult& result, Collective& processes) {
  std::vector<std::string> pieces;
  uint64_t size = 0;
  write_label_lines(data, result, [&](std::string_view lines) { size += pieces.emplace_back(lines).size(); });
  const std::string path = first_text(processes, "");
  const std::vector<uint64_t> sizes = gather_values(processes, size);
  const uint64_t offset = std::accumulate(sizes.begin(), sizes.begin() + processes.rank(), uint64_t{0});
  if (size > 0 && !write_in_place(path, offset, size, pieces)) {
    const char* cause = std::strerror(errno);
    throw SystemError(fmt::format("process {} cannot write its labels to {}: {}", processes.rank(), path, cause));
  }
  wait_for_all(processes);
}

}  // namespace sortal
