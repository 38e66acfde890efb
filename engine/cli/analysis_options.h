// What the commands that analyse a model share. Their first operand is the model.
#pragma once

#include <span>

#include "engine/cli/command.h"
#include "engine/model/model.h"

namespace sortal {

// --json, and --output for one file, with this help.
void add_analysis_options(po::options_description& options, const char* output_help);
// The file to write, if any. Throws UsageError if that is one of the operands.
std::optional<std::string> analysis_output(const Invocation& invocation);

// Writes the model whose classes are these groups.
void save_groups(const std::string& path, const Model& model, std::span<const Label> groups);

}  // namespace sortal
