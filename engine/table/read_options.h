// How to read a table: its text, and the part that each column plays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sortal {

// How a file is written. What is left unset is found from its first lines.
struct TextFormat {
  std::string encoding = "UTF-8";
  std::optional<bool> header;  // False: the first line is data, and the columns are named 1, 2, ...
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  size_t skip_rows = 0;                    // Lines at the top of each file that are not read.
  std::optional<size_t> header_rows = {};  // The first has the names, and the others are skipped.
  std::string sheet = {};                  // Of a workbook: its name, or its position from 1.
};

inline const std::vector<std::string> kDefaultMissing = {"NA", "N/A", "NaN", "?"};

// Sampling weights say whom a row stands for, and frequencies how many times it was seen.
enum class WeightKind : uint8_t { kFrequency, kSampling };

// Whether a matrix or an alignment is one sparse column, or has a plain column for each of its own.
enum class Store : uint8_t { kChosen, kSparse, kPlain };

struct MatrixOptions {
  Store store = Store::kChosen;
  // For a long table: its columns of rows, of items and, unless each line counts 1, of counts.
  std::vector<std::string> long_columns;
  bool transpose = false;  // The file's columns are the rows.
  // Files with a name on each line, for the rows and columns as they are once transposed.
  std::string row_names;
  std::string column_names;
  std::string row_table;  // A file of further columns for the rows. They do not shape the classes.
};

// A column is given by its name or, if no column has that name, by its position from 1 or a range such as 3-7.
struct ReadOptions {
  TextFormat format;
  // Texts that mean missing, in any letter case. A blank always does. With the default list, so do the marks and codes
  // of other programs, such as . and -999, where the table shows that they are no values.
  std::vector<std::string> missing = kDefaultMissing;
  bool missing_as_value = false;  // In categorical columns, missing is one more value.

  bool all_categorical = false;  // For the columns that no other option names.
  std::vector<std::string> categorical;
  std::vector<std::string> real;
  std::vector<std::string> count;
  std::vector<std::string> ordinal;    // Categories in the order of their numbers.
  std::vector<std::string> counts_of;  // Counts out of each row's total.
  std::vector<std::string> lists;      // Each cell lists choices, and each choice becomes a column of no and yes.
  std::vector<std::string> ignore;
  std::vector<std::string> describe;  // Described for each class, without shaping the classes.
  std::vector<std::string> labels;    // Kept aside as categories: classes that the user gives.
  std::string id;                     // Copied to the results. If empty, the first column that looks like an ID.
  std::string weights;
  std::vector<std::pair<std::string, double>> precision;

  bool needs_columns = true;  // A table with nothing to model is an error, unless its rows are all alike.
  int threads = 1;
  std::function<bool()> stop;  // Polled on the calling thread. If it returns true, ReadStopped is thrown.
  std::optional<WeightKind> weight_kind = {};  // If unset: sampling, unless all weights are whole.
  // By a column's name: the order of its values, if the list has them all. With `ordinal`, it is from lowest to
  // highest.
  std::map<std::string, std::vector<std::string>> orders = {};
  // These are described too, and are numeric if they hold numbers. A fit sets them from its options.
  std::vector<std::string> covariates = {};
  std::vector<std::string> outcomes = {};
  MatrixOptions matrix = {};
};

struct ReadStopped : std::exception {
  const char* what() const noexcept override { return "stopped while reading the table"; }
};

}  // namespace sortal
