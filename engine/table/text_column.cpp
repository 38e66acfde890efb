#include "engine/table/text_column.h"

#include <algorithm>

namespace sortal {

void TextColumn::append(TextRun run) {
  starts_.push_back(size() + run.size());
  runs_.push_back(std::move(run));
}

std::string_view TextColumn::operator[](size_t row) const {
  const size_t run = std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
  return runs_[run][row - starts_[run]];
}

}  // namespace sortal
