#include "engine/batch/shared_labels.h"

#include <numeric>

#include "engine/batch/process_group.h"
#include "engine/output/labels_csv.h"
#include "engine/table/agreement.h"
#include "kernels/errors.h"

namespace sortal {

void write_shared_labels(OutputFile* labels, const Dataset& data, const FitResult& result, Collective& processes) {
  std::string path;
  if (labels != nullptr) {
    if (labels->temporary().empty()) throw UsageError("several processes can write labels.csv only to a plain file");
    path = std::filesystem::absolute(labels->temporary());
    labels->close();
  }
  path = first_text(processes, path);
  // Making the lines twice is quicker than holding them until the earlier processes have written theirs.
  uint64_t size = 0;
  write_label_lines(data, result, [&](std::string_view lines) { size += lines.size(); });
  const std::vector<uint64_t> sizes = gather_values(processes, size);
  OutputFile part(path, std::accumulate(sizes.begin(), sizes.begin() + processes.rank(), labels_header(data).size()),
                  size);
  write_label_lines(data, result, [&](std::string_view lines) { part.write(lines); });
  part.close();
  wait_for_all(processes);
}

}  // namespace sortal
