// report.html: one page about a fit, with no scripts and nothing to fetch. It reads none of the table's rows but the
// notable and the sampled ones, and its size has a bound whatever the number of rows, columns and classes.
#pragma once

#include <string>
#include <vector>

#include "engine/fit/fit.h"

namespace sortal {

struct ReportSection {
  std::string title;  // Plain text.
  std::string html;   // A section with none is left out.
};

struct ReportRequest {
  std::vector<std::string> files = {};   // Where the table came from, if from files.
  std::vector<ReportSection> more = {};  // What a command has found besides the classes. It follows the columns.
  // A page gets passed around, so it names a row by its number alone, unless this asks for its ID and cells.
  bool quote_rows = false;
};

std::string report_html(const Dataset& data, const FitResult& result, const ReportRequest& request);

}  // namespace sortal
