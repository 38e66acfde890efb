// The Matrix Market exchange format (Boisvert, Pozo and Remington, 1996).
#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <charconv>

#include "engine/table/sparse/matrix_files.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

class MarketReader {
 public:
  explicit MarketReader(LineReader& lines) : lines_(lines) {}

  std::shared_ptr<NumberMatrix> read(bool transposed) {
    constexpr uint64_t kMostEntriesOnTrust = uint64_t{1} << 24;
    read_banner();
    read_sizes(transposed);
    entries_.reserve(std::min(declared_, kMostEntriesOnTrust));
    for (uint64_t count = 0; count < declared_; ++count) {
      std::string_view line = next_line();
      if (line.empty())
        lines_.fail(fmt::format("the file ends after {} of its {} entries, so it is cut short", count, declared_));
      read_entry(line);
    }
    if (!next_line().empty())
      lines_.fail(fmt::format("there are more entries than the {} that it declares", declared_));
    if (!transposed) return entries_.finish(rows_, columns_);
    entries_.transpose();
    return entries_.finish(columns_, rows_);
  }

 private:
  // Empty at the end.
  std::string_view next_line() {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (!line->empty() && line->front() != '%') return *line;
    }
    return {};
  }

  void read_banner() {
    std::optional<std::string_view> line = lines_.next();
    while (line && line->empty()) line = lines_.next();
    std::string_view rest = line.value_or("");
    take_word(rest);
    const auto one_of = [&](std::initializer_list<const char*> words) {
      std::string word = folded(lines_.as_name(take_word(rest)));
      if (std::find(words.begin(), words.end(), word) != words.end()) return word;
      lines_.fail(fmt::format("{} cannot be read here; expected one of {}", shown(word),
                              shown_list({words.begin(), words.end()})));
    };
    one_of({"matrix"});
    is_array_ = one_of({"coordinate", "array"}) == "array";
    has_values_ = one_of({"integer", "unsigned-integer", "real", "double", "pattern"}) != "pattern" || is_array_;
    symmetric_ = one_of({"general", "symmetric"}) == "symmetric";
  }

  uint64_t take_whole(std::string_view& rest, const char* what) const {
    const std::string_view word = take_word(rest);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || end != word.data() + word.size()) fail_to_find(what, word);
    return number;
  }

  [[noreturn]] void fail_to_find(const char* what, std::string_view word) const {
    lines_.fail(word.empty() ? fmt::format("the line lacks {}. The file may be cut short", what)
                             : fmt::format("expected {}, and found {}", what, shown(word)));
  }

  void read_sizes(bool transposed) {
    std::string_view rest = next_line();
    rows_ = take_whole(rest, "the number of rows");
    columns_ = take_whole(rest, "the number of columns");
    declared_ = is_array_ ? UINT64_MAX : take_whole(rest, "the number of entries");
    if (!rest.empty()) fail_to_find("the end of the line", rest);
    check_matrix_size(transposed ? columns_ : rows_, transposed ? rows_ : columns_, declared_,
                      lines_.place() + ": the matrix");
    if (symmetric_ && rows_ != columns_) lines_.fail("a symmetric matrix must have as many rows as columns");
    if (is_array_) declared_ = symmetric_ ? rows_ * (rows_ + 1) / 2 : rows_ * columns_;
  }

  uint32_t take_index(std::string_view& rest, const char* what, uint64_t limit) const {
    const uint64_t index = take_whole(rest, what);
    if (index == 0 || index > limit)
      lines_.fail(fmt::format("{} is {}, which is out of range: it must be from 1 to {}", what, index, limit));
    return index - 1;
  }

  void read_entry(std::string_view rest) {
    const uint32_t row = is_array_ ? next_row_ : take_index(rest, "the row", rows_);
    const uint32_t column = is_array_ ? next_column_ : take_index(rest, "the column", columns_);
    if (is_array_ && ++next_row_ == rows_) {
      ++next_column_;
      next_row_ = symmetric_ ? next_column_ : 0;
    }
    double value = 1;
    if (has_values_) {
      std::string_view word = take_word(rest);
      if (word.starts_with('+')) word.remove_prefix(1);
      const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
      if (error != std::errc() || end != word.data() + word.size()) fail_to_find("a number", word);
    }
    if (!rest.empty()) fail_to_find("the end of the line", rest);
    const auto place = [this] { return lines_.place(); };
    entries_.add(row, column, value, place);
    if (symmetric_ && row != column) entries_.add(column, row, value, place);
  }

  LineReader& lines_;
  bool is_array_ = false;
  bool has_values_ = true;
  bool symmetric_ = false;
  uint64_t rows_ = 0;
  uint64_t columns_ = 0;
  uint64_t declared_ = 0;
  uint32_t next_row_ = 0;  // In an array, which goes down its columns.
  uint32_t next_column_ = 0;
  NumberMatrix::Builder entries_;
};

}  // namespace

std::shared_ptr<NumberMatrix> read_matrix_market(LineReader& lines, bool transposed) {
  return MarketReader(lines).read(transposed);
}

}  // namespace sortal
