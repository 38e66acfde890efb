// Writes a fit's files.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "engine/fit/fit.h"
#include "engine/output/result_folder.h"

namespace sortal {

struct RunRecord {
  std::vector<std::string> command = {};
  double read_seconds = 0;
  std::function<void(nlohmann::ordered_json& summary)> extend_summary = {};  // For keys of a command's own.
  std::function<std::string()> report = {};                                  // Makes report.html.
  std::function<void(OutputFile& labels)> write_labels = {};  // In place of the usual way, after the header.
};

// Adds labels.csv, model.json, profiles.csv, the report and summary.json to whatever the folder has been given, and
// commits it.
void write_results(ResultFolder& folder, const Dataset& data, const FitResult& result, const RunRecord& record);

}  // namespace sortal
