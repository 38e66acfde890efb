// What the commands that use a saved model share. Their first operand is the model.
#pragma once

#include "engine/api/sortal/sortal.h"
#include "engine/cli/command.h"
#include "engine/output/prediction_csv.h"

namespace sortal {

// Loads it, and warns if its search was interrupted.
ClassModel open_model(const Invocation& invocation);
// The same, with a column for each site if it is of an alignment.
ClassModel open_model_by_cell(const Invocation& invocation);
// Those after the model.
std::vector<std::string> table_operands(const Invocation& invocation);

// --output, for one file.
void add_file_options(po::options_description& options);
// The path to write, or "-". Throws UsageError if that is the model, the file of options or one of `inputs`.
std::string output_path(const Invocation& invocation, const std::vector<std::string>& inputs);

void add_weighing_option(po::options_description& options);
Weighing weighing_option(const Invocation& invocation);

// New rows are read with the model's texts for missing, unless --missing gives others.
InputFiles input_files(const Invocation& invocation, const Model& model, std::vector<std::string> paths);
// Warns of unseen values and absent columns.
void print_notes(const BatchSummary& summary);

}  // namespace sortal
