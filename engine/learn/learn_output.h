// What `learn` says besides the results of any fit.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "engine/learn/learn.h"
#include "engine/report/report.h"

namespace sortal {

std::string learning_text(const LearnResult& result);
nlohmann::ordered_json learning_json(const LearnResult& result);
ReportSection learning_section(const LearnResult& result);

}  // namespace sortal
