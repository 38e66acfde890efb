#include "engine/predict/predictor.h"

#include <algorithm>

namespace sortal {

Predictor::Predictor(Model model)
    : model_(std::move(model)),
      scorer_(model_.shaping),
      dependent_(model_.shaping),
      reader_(model_.columns, model_.shaping.background.schema) {
  const std::vector<double> saved = model_.shaping.nats_saved();
  for (const ColumnInfo& info : model_.columns) {
    const ColumnSet* set = model_.set_of(info);
    if (set == nullptr) continue;
    ModelledColumn& column = columns_.emplace_back();
    column.info = &info;
    column.distribution = ColumnDistribution::of(*set, info.number);
    if (!column.shapes()) continue;
    const CategoricalFeature& feature = set->schema().categorical()[set->schema().columns()[info.number].categories];
    const double nats =
        set->background.columns[info.number].nats - (set->roles[info.number] == kBackground ? 0 : saved[info.number]);
    column.usual_nats = nats / set->background.total.of(0)[feature.slot + feature.values];
  }
}

const ModelledColumn& Predictor::column(std::string_view name) const {
  const ColumnInfo* info = &model_.modelled_column(name);
  return *std::find_if(columns_.begin(), columns_.end(), [&](const auto& column) { return column.info == info; });
}

BatchReader Predictor::full_reader() const {
  if (!model_.described) return reader_;
  return {model_.columns, model_.shaping.background.schema, model_.described->background.schema};
}

}  // namespace sortal
