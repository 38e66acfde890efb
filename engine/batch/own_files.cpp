#include "engine/batch/own_files.h"

#include <algorithm>

#include "engine/table/agreement.h"
#include "engine/table/staging/row_source.h"
#include "kernels/base/errors.h"

namespace sortal {

Dataset read_shares(std::vector<std::string> paths, const ReadOptions& options, Collective& processes) {
  constexpr std::string_view kRank = "{rank}";
  const auto is_own = [&](const std::string& path) { return path.find(kRank) != std::string::npos; };
  if (std::none_of(paths.begin(), paths.end(), is_own)) return read_dataset(paths, options, processes);
  if (!std::all_of(paths.begin(), paths.end(), is_own)) {
    throw UsageError("put {rank} in every path or in none; every process would count the rows of a path without it");
  }
  for (std::string& path : paths) {
    while (is_own(path)) path.replace(path.find(kRank), kRank.size(), std::to_string(processes.rank()));
  }
  Collective alone;
  std::unique_ptr<RowSource> source;
  together(processes, [&] { source = open_files(paths, options.format, alone); });
  const std::vector<char> marks = gather_values(processes, source->style().decimal_mark);
  if (std::count(marks.begin(), marks.end(), marks[0]) != processes.size()) {
    throw InputError("the files of the processes seem to have different decimal marks. Give --decimal");
  }
  return read_own_share(*source, options, processes);
}

}  // namespace sortal
