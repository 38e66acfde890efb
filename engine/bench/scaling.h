// What more cores would gain on a whole fit, with its reading and writing: a simulation, from timed tasks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/bench/replay.h"
#include "engine/table/read_options.h"
#include "search/options.h"

namespace sortal {

struct ScalingRow {
  std::string table;
  std::string strategy;
  int workers = 1;
  double seconds = 0;
  double speed_up = 1;
  double processor_seconds = 0;  // Of all the tasks, when the work is cut for so many.
  double bits = 0;
};

// Fits the table on the calling thread, once for one worker and once for each of the other numbers. The results go to a
// temporary folder.
std::vector<ScalingRow> simulate_scaling(const std::string& table, ReadOptions reading, SearchOptions search,
                                         std::span<const int> workers, const TaskCosts& costs);

std::string scaling_text(std::span<const ScalingRow> rows, const TaskCosts& costs);
std::string scaling_json(std::span<const ScalingRow> rows, const TaskCosts& costs);

}  // namespace sortal
