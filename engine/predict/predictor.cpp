#include "engine/predict/predictor.h"

#include <algorithm>

namespace sortal {

Predictor::Predictor(Model model)
    : model_(std::move(model)),
      scorer_(model_),
      anomaly_scorer_(model_),
      joint_(model_),
      reader_(model_.columns, model_.shaping.background.schema,
              model_.regression ? model_.described.value().background.schema : nullptr, true) {
  const std::vector<double> saved = model_.mixtures()[0].nats_saved();
  std::vector<PartSource> shaping;
  std::vector<PartSource> described;
  for (const ColumnSet& set : model_.mixtures()) {
    for (size_t k = 0; k < set.statistics.classes(); ++k) {
      if (model_.described) described.push_back({&*model_.described, model_.class_of(shaping.size())});
      shaping.push_back({&set, k});
    }
  }
  for (const ColumnInfo& info : model_.columns) {
    const ColumnSet* set = model_.set_of(info);
    if (set == nullptr) continue;
    ModelledColumn& column = columns_.emplace_back();
    column.info = &info;
    column.distribution = ColumnDistribution::of(column.shapes() ? shaping : described, info.number, info.ordered);
    if (!column.shapes()) continue;
    const CategoricalFeature& feature = set->schema().categorical()[set->schema().columns()[info.number].categories];
    const double nats = set->background.columns[info.number].nats -
                        (model_.mixtures()[0].by_class(info.number) ? saved[info.number] : 0);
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
