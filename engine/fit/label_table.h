// A file of labels as it is written: which column holds the labels, and what its other columns say of the rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/table/text_column.h"

namespace sortal {

struct LabelTable {
  struct Key {
    std::string name;  // Empty for the index that R and pandas write.
    TextColumn cells;
  };

  std::vector<std::string> names;    // Of the classes.
  std::vector<uint16_t> codes;       // For each line. A blank is names.size().
  std::vector<Key> keys;             // The columns that may name or number the rows.
  std::vector<uint16_t> parts = {};  // For each line, if a column `part` beside `class` divides the classes further.
};

// `rows` and `id` are the data's number of rows and the name of its ID column, if it has one.
LabelTable read_label_table(const std::string& path, uint64_t rows, const std::string& id, int threads);

}  // namespace sortal
