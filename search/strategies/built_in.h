// The strategies that come with Sortal, one to a file.
#pragma once

#include "search/strategy.h"

namespace sortal {

std::unique_ptr<Strategy> automatic_strategy();
std::unique_ptr<Strategy> greedy_strategy();
std::unique_ptr<Strategy> em_strategy();
std::unique_ptr<Strategy> split_merge_strategy();
std::unique_ptr<Strategy> gibbs_strategy();
std::unique_ptr<Strategy> population_strategy();
std::unique_ptr<Strategy> exhaustive_strategy();

}  // namespace sortal
