#include "engine/output/marks_csv.h"

#include <fmt/core.h>

#include "engine/model/marks.h"
#include "engine/output/csv_line.h"

namespace sortal {

std::string marks_csv(const Model& model) {
  constexpr size_t kMarksOfAClass = 20;
  CsvLines lines;
  lines.raw("class,column,value,in_class,all");
  lines.end_line();
  for (size_t k = 0; k < model.classes(); ++k) {
    for (const Mark& mark : class_marks(model, k, kMarksOfAClass)) {
      lines.text(model.class_name(k));
      lines.text(mark.column->name);
      lines.text(mark.value.value_or(""));
      lines.raw(fmt::format("{:.6g},{:.6g}", mark.in_class, mark.overall));
      lines.end_line();
    }
  }
  return std::string(lines.view());
}

}  // namespace sortal
