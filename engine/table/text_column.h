// A column of text, stored as runs of bytes with four more for each row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sortal {

struct TextRun {
  std::string bytes;
  std::vector<uint32_t> ends;

  size_t size() const { return ends.size(); }
  void push_back(std::string_view text) {
    bytes.append(text);
    ends.push_back(static_cast<uint32_t>(bytes.size()));
  }
  std::string_view operator[](size_t row) const {
    const uint32_t begin = row == 0 ? 0 : ends[row - 1];
    return {bytes.data() + begin, ends[row] - begin};
  }
};

// In a Dataset, run i holds the rows of the table's block i.
class TextColumn {
 public:
  void append(TextRun run);

  size_t size() const { return starts_.back(); }
  bool empty() const { return size() == 0; }
  const std::vector<TextRun>& runs() const { return runs_; }
  std::string_view operator[](size_t row) const;

 private:
  std::vector<TextRun> runs_;
  std::vector<size_t> starts_{0};
};

}  // namespace sortal
