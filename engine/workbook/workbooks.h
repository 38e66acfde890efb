// The two kinds of workbook.
#pragma once

#include <memory>

#include "engine/table/text/sheet_cells.h"
#include "engine/workbook/xml_package.h"

namespace sortal {

inline constexpr double kSecondsInDay = 86'400;
inline constexpr const char* kUncomputedFormula =
    "its formula has no saved result. Open the workbook in a spreadsheet program, and save it again";

// Each is null if the package holds another kind of document.
std::unique_ptr<Workbook> open_xlsx(XmlPackage package);
std::unique_ptr<Workbook> open_ods(XmlPackage package);

}  // namespace sortal
