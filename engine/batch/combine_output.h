// What is printed and written of a combination of runs.
#pragma once

#include <string>

#include "engine/batch/combine.h"
#include "engine/output/result_folder.h"

namespace sortal {

std::string combination_text(const Combination& combination);
std::string combination_json_text(const Combination& combination);

// The best run's files, its summary with the key "combined", and agreement.csv. Commits the folder.
void write_combination(ResultFolder& folder, const Combination& combination, int threads);

}  // namespace sortal
