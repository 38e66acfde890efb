// Finds the categorical columns that write one variable: in several codes, or as an indicator for each of its values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sortal {

class Shards;

// In each row, its columns are all missing or all follow from one value. Every value but at most one is alone in
// giving some column some code, so the table's counts tell how often each occurs.
struct WrittenVariable {
  size_t values() const { return codes[0].size(); }

  std::vector<uint32_t> columns;
  std::vector<std::vector<uint32_t>> codes;  // [column][value]
};

// Those that hold on all rows, and too widely for chance. Every process calls it.
std::vector<WrittenVariable> find_written_variables(const Shards& rows);

}  // namespace sortal
