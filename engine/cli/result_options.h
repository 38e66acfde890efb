// The options that say where a fit's results go, and the end of every command that fits.
#pragma once

#include <memory>

#include "engine/api/fit_run.h"
#include "engine/cli/command.h"
#include "engine/output/results.h"

namespace sortal {

// --output and --overwrite.
void add_folder_options(po::options_description& options);
// Those and --save-table.
void add_result_options(po::options_description& options);

// The command and those of its options that affect results.
std::string run_settings(const Invocation& invocation);

// Throws UsageError if one is given without --output.
void refuse_options_that_need_folder(const Invocation& invocation);

// Null without --output. The run is known by its inputs and the options that affect results. When `resuming`, the
// results in the folder are this run's own unfinished ones.
std::unique_ptr<ResultFolder> open_result_folder(const Invocation& invocation, RunInputs inputs, bool resuming = false);

// Writes the files, if there is a folder, and prints the summary. `record` is for what a batch job adds.
void deliver_results(const Invocation& invocation, ResultFolder* folder, const FitRun& run, RunRecord record = {});

}  // namespace sortal
