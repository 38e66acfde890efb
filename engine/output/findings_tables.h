// The findings of a fit as tables for people, which the summary and the report both show.
#pragma once

#include <string>
#include <vector>

#include "engine/inference/findings.h"
#include "engine/model/model.h"

namespace sortal {

struct FindingsTable {
  std::string title;
  std::string caption;
  std::vector<std::vector<std::string>> lines;  // The header first. None if the table is too large to show.
  size_t name_columns = 1;                      // The others hold numbers.
};

// With at most so many classes across, and lines down.
std::vector<FindingsTable> findings_tables(const Model& model, const Findings& findings, size_t most_classes,
                                           size_t most_lines);

std::string findings_text(const Model& model, const Findings& findings);

// Such as "age", "sex=f" or "intercept".
std::string term_name(const Coefficient& coefficient);
// Such as "0.042" or "<0.001".
std::string p_value_text(double p_value);

}  // namespace sortal
