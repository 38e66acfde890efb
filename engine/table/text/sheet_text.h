// One sheet of a workbook as the CSV that a spreadsheet would save of it, so that both are read by the same rules.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/table/read_options.h"
#include "engine/table/text/byte_stream.h"

namespace sortal {

struct SheetChoice {
  std::string place;  // The file and the sheet, for messages.
  std::string note;   // Empty unless other sheets were passed over unasked.
  char decimal_mark = '.';
};

// If the stream is a workbook, replaces it by the text of one sheet, with commas between the cells.
std::optional<SheetChoice> open_sheet(std::unique_ptr<ByteStream>& stream, const TextFormat& format,
                                      const std::string& name);

}  // namespace sortal
