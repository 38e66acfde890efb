// Files to read, and ways to read them.
#pragma once

#include <hwy/targets.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "engine/table/staging/row_source.h"
#include "engine/table/staging/staging.h"
#include "kernels/base/errors.h"
#include "tests/table/dataset_text.h"

namespace sortal::testing {

using Rows = std::vector<std::vector<std::string>>;

class TextFile {
 public:
  explicit TextFile(const std::string& text) {
    static int made = 0;
    path_ = std::filesystem::temp_directory_path() / fmt::format("sortal-table-{}-{}.csv", getpid(), made++);
    std::ofstream(path_, std::ios::binary) << text;
  }
  TextFile(const TextFile&) = delete;
  ~TextFile() { std::filesystem::remove(path_); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

inline Dataset read_text(const std::string& text, const ReadOptions& options = {}) {
  Collective alone;
  return read_dataset({TextFile(text).path()}, options, alone);
}

// The whole dataset as text, or the error.
inline std::string outcome_of(const std::vector<std::string>& paths, const ReadOptions& options, size_t chunk_bytes) {
  Collective alone;
  try {
    const Dataset data = read_dataset(*open_files(paths, options.format, alone, chunk_bytes), options, alone);
    return columns_text(data) + rows_text(data);
  } catch (const InputError& error) {
    return error.what();
  }
}

// The names, and then the text of every cell.
inline Rows read_cells(const std::string& path, const ReadOptions& options, size_t chunk_bytes, Intake intake) {
  Collective alone;
  const auto source = open_files({path}, options.format, alone, chunk_bytes);
  Staging staging(*source, std::vector(source->names().size(), intake), options);
  Rows rows = {source->names()};
  for (const Piece& piece : staging.read(SIZE_MAX, alone)) {
    for (size_t row = 0; row < piece.rows; ++row) {
      rows.emplace_back();
      for (size_t column = 0; column < rows[0].size(); ++column)
        rows.back().push_back(staging.text(piece, column, row));
    }
  }
  return rows;
}

template <class Check>
void on_each_target(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

// An ID, words with quoted line breaks, letters, reals with missing cells, counts, and weights that may be 0.
inline std::string mixed_table(size_t rows, unsigned seed, const char* line_end = "\n") {
  std::mt19937 random(seed);
  const std::vector<std::string> words = {"plain",
                                          "\"with, comma\"",
                                          "\"two\n\nlines\"",
                                          "\"a \"\"b\"\"\r\nc\"",
                                          "5\" disk",
                                          "",
                                          " Plain ",
                                          "NA",
                                          "a value of more than sixteen bytes"};
  std::string text = fmt::format("serial,word,letter,mass,visits,weight{}", line_end);
  for (size_t row = 0; row < rows; ++row) {
    const std::string mass = random() % 9 == 0 ? "n/a" : fmt::format("{:.3f}", random() % 100000 / 1000.0 - 30);
    text += fmt::format("{},{},", 1000 + 3 * row, words[random() % words.size()]);
    text += fmt::format("{},{},", "xyz"[random() % 3], mass);
    text += fmt::format("{},", random() % 40);
    text += fmt::format("{}{}", random() % 4, line_end);
    if (random() % 20 == 0) text += line_end;
  }
  return text;
}

}  // namespace sortal::testing
