// Finds the classes in a table.
#pragma once

#include <string>
#include <vector>

#include "kernels/rows/shards.h"
#include "search/options.h"

namespace sortal {

// Throws UsageError for options that cannot be met. Every process of `rows` must call it, with the same options.
SearchResult search(const Shards& rows, const SearchOptions& options, const SearchHooks& hooks = {});

struct StrategyInfo {
  std::string name;
  std::string description;
};
std::vector<StrategyInfo> strategies();

}  // namespace sortal
