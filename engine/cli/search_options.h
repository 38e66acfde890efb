// The library's options for fitting, as options of a command.
#pragma once

#include "engine/api/fit_options.h"
#include "engine/cli/command.h"

namespace sortal {

// Throws UsageError for a number outside these bounds.
std::optional<size_t> count_option(const Invocation& invocation, const char* name, int64_t least, int64_t most);

// Those that the task takes.
void add_fit_options(po::options_description& options, Task task);
// Only plan_of() checks their values.
FitOptions fit_options(const Invocation& invocation, Task task);

// The options for reading the table. With a model, its texts for missing stand, unless --missing gives others.
ReadOptions reading_options(const Invocation& invocation, const Model* model = nullptr);
// Both kinds of option, checked.
FitPlan fit_plan(const Invocation& invocation, Task task, const Model* saved = nullptr);

// Shows a search's progress on standard error.
Control console_control(const Invocation& invocation);

}  // namespace sortal
