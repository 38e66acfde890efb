// The content of summary.json, and of the smaller answers that share its parts.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "engine/fit/fit.h"

namespace sortal {

// All that the result itself knows. write_results() adds the command, the files and the other timings.
nlohmann::ordered_json summary_json(const Dataset& data, const FitResult& result);

// The number of a class, or the label that the user gave it.
nlohmann::ordered_json class_json(const Model& model, size_t k);

// k, bits, one_class_bits and paper_bits.
nlohmann::ordered_json score_json(const PartitionScore& score);

// Indented, with a final line break.
std::string json_text(const nlohmann::ordered_json& json);

}  // namespace sortal
