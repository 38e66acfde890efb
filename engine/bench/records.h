// A contest's results for other programs: the same four tables as CSV files and as one JSON document.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "engine/bench/contest.h"

namespace sortal {

struct Records {
  using Field = std::variant<std::string, uint64_t, double>;  // An infinite number is written as missing.

  std::string name;
  std::vector<std::string> header;
  std::vector<std::vector<Field>> rows;
};

// standings, runs, traces and moves.
std::vector<Records> contest_records(const Contest& contest);

std::string records_csv(const Records& records);
// The rules, the tables and the refusals, and each of the records as a list of objects.
std::string contest_json(const Contest& contest, const std::vector<Records>& records);

}  // namespace sortal
