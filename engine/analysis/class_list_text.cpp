#include "engine/analysis/class_list_text.h"

#include <fmt/core.h>

#include "engine/output/wording.h"

namespace sortal {

std::string class_list_text(const Model& model, std::span<const Label> classes, size_t width) {
  std::string text;
  for (size_t i = 0; i < classes.size(); ++i) {
    const std::string name = printable(model.class_name(classes[i]), width);
    if (i > 0 && text.size() + name.size() > width) return fmt::format("{} and {} more", text, classes.size() - i);
    text += (i == 0 ? "" : ", ") + name;
  }
  return text;
}

}  // namespace sortal
