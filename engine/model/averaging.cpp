#include "engine/model/averaging.h"

#include <fmt/core.h>

namespace sortal {

Model average_of(std::span<const Model> models) {
  Model average = models[0];
  average.class_names.clear();
  std::vector<ColumnSet> mixtures;
  std::vector<Label> class_of;
  for (size_t number = 0; number < models.size(); ++number) {
    const Model& model = models[number];
    if (class_of.size() + model.part_count() > kMaxClasses) break;
    mixtures.push_back(model.mixtures()[0]);
    for (size_t part = 0; part < model.part_count(); ++part)
      class_of.push_back(average.class_names.size() + model.class_of(part));
    if (number > 0 && average.described && model.described) {
      average.described->statistics.append(model.described->statistics.values());
      average.described->squeezed.classes.append(model.described->squeezed.classes.values());
    }
    for (size_t k = 0; k < model.classes(); ++k)
      average.class_names.push_back(fmt::format("{}.{}", number + 1, model.class_name(k)));
  }
  average.set_parts(std::move(mixtures), std::move(class_of));
  return average;
}

}  // namespace sortal
