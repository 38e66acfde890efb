// A small table of named rows of numbers, read as any other table is.
#pragma once

#include <string>
#include <vector>

namespace sortal::decide {

struct SmallTable {
  std::vector<std::string> columns;  // Without the first, which holds the names.
  std::vector<std::string> names;
  std::vector<std::vector<double>> rows;
};

// `layout` describes the file that is wanted, for messages. Names must differ, and every number must be there.
// A file that has all the `usual` columns is read as if it had only those, in that order.
SmallTable read_small_table(const std::string& path, const char* layout, const std::vector<std::string>& usual = {});

}  // namespace sortal::decide
