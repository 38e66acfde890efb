// What the labels and the measure of a variable say of its type. docs/input.md states the rules.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/table/labelled/labelled_file.h"
#include "engine/table/staging/declared.h"

namespace sortal {

// The text of a cell without its label.
std::string code_text(const LabelledColumn& column, double cell);

// By cell. Labels that several codes share end in the code, so that those stay apart.
std::map<double, std::string> distinct_labels(const LabelledColumn& column);

struct VariableMeaning {
  Declared declared = Declared::kNothing;  // With kLevels, the labels stand for their codes.
  Levels levels;
  std::vector<std::string> likely_missing;  // Among amounts: labelled codes that lie apart, such as 99 for Refused.
};

// `parts` are the variable's columns in the files that make the table.
VariableMeaning meaning_of(std::span<const LabelledColumn* const> parts);

}  // namespace sortal
