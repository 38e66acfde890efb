// Tells the files of matrices and alignments by their first bytes, and reads them.
#pragma once

#include "engine/table/read_options.h"
#include "engine/table/sparse/wide_input.h"
#include "engine/table/text/text_source.h"

namespace sortal {

struct WideFiles {
  std::shared_ptr<const WideInput> input;  // Null if the files are of another kind.
  bool is_matrix = false;
  // In that case: the first, if it could be opened. A pipe cannot be opened again.
  std::unique_ptr<TextSource> first;
};

WideFiles read_if_wide(const std::vector<std::string>& paths, const ReadOptions& options, bool looks_into_pipes);

}  // namespace sortal
