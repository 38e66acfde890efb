// A contest's results for people.
#pragma once

#include <string>

#include "engine/bench/contest.h"

namespace sortal {

// The standings on each table, for a terminal.
std::string contest_text(const Contest& contest);

// One page that needs no network: performance profiles, and each table's standings, curves and moves.
std::string contest_html(const Contest& contest);

}  // namespace sortal
