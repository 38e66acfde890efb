// Writes the table that was fitted again, with each row's class.
#pragma once

#include "engine/fit/fit.h"
#include "engine/output/line_stream.h"

namespace sortal {

inline constexpr const char* kClassifiedFile = "classified.csv";

// Reads the files once more, and every cell keeps its text. The result must have the labels of all their rows.
// Throws InputError if it has not.
void write_classified(InputFiles source, const FitResult& result, OutputFile& file);

}  // namespace sortal
