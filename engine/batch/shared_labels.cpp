#include "engine/batch/shared_labels.h"

#include <numeric>

#include "engine/batch/process_group.h"
#include "engine/output/labels_csv.h"
#include "engine/table/agreement.h"
#include "kernels/base/errors.h"

namespace sortal {

void write_shared_labels(OutputFile* labels, const Dataset& data, const FitResult& result, Collective& processes) {
  std::string path;
  std::vector<std::string> held;
  uint64_t size = 0;
  if (labels != nullptr) {
    if (labels->temporary().empty()) throw UsageError("several processes can write labels.csv only to a plain file");
    path = std::filesystem::absolute(labels->temporary());
    write_label_lines(data, result, [&](std::string_view lines) { labels->write(lines); });
    size = std::filesystem::file_size(path);
  } else {
    write_label_lines(data, result, [&](std::string_view lines) { size += held.emplace_back(lines).size(); });
  }
  path = first_text(processes, path);
  const std::vector<uint64_t> sizes = gather_values(processes, size);
  if (labels != nullptr) labels->close();
  if (!held.empty()) {
    OutputFile part(path, std::accumulate(sizes.begin(), sizes.begin() + processes.rank(), uint64_t{0}), size);
    for (const std::string& lines : held) part.write(lines);
    part.close();
  }
  wait_for_all(processes);
}

}  // namespace sortal
