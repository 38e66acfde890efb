// Reads a partition that was saved by this program or another.
#pragma once

#include <string>
#include <vector>

#include "engine/table/dataset.h"
#include "kernels/base/statistics.h"

namespace sortal {

struct GivenLabels {
  std::vector<Label> labels;       // For each of this process's rows of the data.
  std::vector<std::string> names;  // Of the classes.
  // What a message codes: the column `part`, if the file has one that divides its classes, or else the labels.
  std::vector<Label> parts;
  size_t part_count = 0;
};

// The file has one class name a line, or is a table in which one column can be the labels. If such a table has the
// data's IDs or a column `row`, its lines may be in any order. Throws InputError unless every row gets one class.
GivenLabels read_labels(const std::string& path, const Dataset& data, int threads);

}  // namespace sortal
