// The options that steer a search, shared by the commands that run one.
#pragma once

#include "engine/cli/command.h"
#include "search/options.h"

namespace sortal {

// Throws UsageError for a number outside these bounds.
std::optional<size_t> count_option(const Invocation& invocation, const char* name, int64_t least, int64_t most);

void add_seed_option(po::options_description& options);
uint64_t seed_option(const Invocation& invocation);
void add_all_columns_option(po::options_description& options);
void add_dependencies_option(po::options_description& options);
void read_dependencies_option(const Invocation& invocation, SearchOptions& options);
// --seed and --effort.
void add_effort_options(po::options_description& options, const std::string& usual);

// Those, and the rest.
void add_search_options(po::options_description& options);
SearchOptions search_options(const Invocation& invocation);

// Hooks that show the search's progress on standard error.
SearchHooks progress_hooks(uint64_t total_rows);

}  // namespace sortal
