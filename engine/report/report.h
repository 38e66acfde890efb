// report.html: one page about a fit, with no scripts and nothing to fetch. It reads none of the table's rows but the
// notable ones, and its size has a bound whatever the number of rows, columns and classes.
#pragma once

#include <string>
#include <vector>

#include "engine/fit/fit.h"

namespace sortal {

struct ReportSection {
  std::string title;  // Plain text.
  std::string html;   // A section with none is left out.
};

// `more` is for what a command has found besides the classes. It follows the section on columns. A page gets passed
// around, so it names a row by its number alone, unless `quote_rows` asks for its ID and cells.
std::string report_html(const Dataset& data, const FitResult& result, const std::vector<ReportSection>& more,
                        bool quote_rows);

}  // namespace sortal
