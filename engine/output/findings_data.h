// The findings of a fit, for programs. docs/latent-classes.md describes each field.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <vector>

#include "engine/inference/findings.h"
#include "engine/model/model.h"

namespace sortal {

inline constexpr const char* kFindingsFiles[] = {"estimates.csv", "covariates.csv", "outcomes.csv", "tests.csv",
                                                 "classification.csv"};

// The half-width of a 95% interval.
inline constexpr double kErrorsIn95 = 1.959963984540054;

// In the table over K, the message lengths stand between these two.
nlohmann::ordered_json likelihood_json(const LikelihoodFigures& figures);
nlohmann::ordered_json further_likelihood_json(const LikelihoodFigures& figures);

// The keys that summary.json gains. It has none for findings that are empty.
nlohmann::ordered_json findings_json(const Model& model, const Findings& findings);

// The name and the text of each of kFindingsFiles that has something to say.
std::vector<std::pair<std::string, std::string>> findings_csv(const Model& model, const Findings& findings);

// A list of objects, with a column for each of these keys, or else of the first one's. What an object lacks is a blank.
std::string records_csv(const nlohmann::ordered_json& records, std::vector<std::string> keys = {});

}  // namespace sortal
