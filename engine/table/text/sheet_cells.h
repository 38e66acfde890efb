// How the module in engine/workbook hands over the cells of a sheet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sortal {

// How a sheet shows a number.
struct NumberLook {
  // The last three are times: seconds from the start of 1970, or for a clock from midnight.
  enum class Kind : uint8_t { kPlain, kPercent, kDate, kMoment, kClock };

  Kind kind = Kind::kPlain;
  size_t least_digits = 0;  // A whole number has zeros in front to make so many.
};

// Rows and columns count from 0. Cells come row by row, from the left. Any function may throw InputError.
class SheetCells {
 public:
  virtual ~SheetCells() = default;

  virtual void add_text(size_t row, size_t column, std::string_view text) = 0;
  virtual void add_number(size_t row, size_t column, double number, NumberLook look) = 0;
  [[noreturn]] virtual void refuse(size_t row, size_t column, std::string_view complaint) = 0;
};

class Workbook {
 public:
  struct Sheet {
    std::string name;
    bool hidden = false;
  };

  virtual ~Workbook() = default;

  const std::vector<Sheet>& sheets() const { return sheets_; }
  virtual void read(size_t sheet, SheetCells& cells) const = 0;

 protected:
  std::vector<Sheet> sheets_;
};

// The module's entry. The bytes must outlive the workbook. `name` is for messages. Failures throw InputError.
using OpenWorkbook = void(std::string_view bytes, const std::string& name, std::unique_ptr<Workbook>& workbook);

}  // namespace sortal
