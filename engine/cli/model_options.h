// What the commands that use a saved model share. Their first operand is the model.
#pragma once

#include "engine/cli/command.h"
#include "engine/output/prediction_csv.h"

namespace sortal {

// --output, for one file.
void add_file_options(po::options_description& options);
// The path to write, or "-". Throws UsageError if that is the model or one of `inputs`.
std::string output_path(const Invocation& invocation, const std::vector<std::string>& inputs);

void add_weighing_option(po::options_description& options);
Weighing weighing_option(const Invocation& invocation);

// New rows are read with the model's texts for missing, unless --missing gives others.
InputFiles input_files(const Invocation& invocation, const Model& model, std::vector<std::string> paths);
// Warns of unseen values and absent columns.
void print_notes(const BatchSummary& summary);

}  // namespace sortal
