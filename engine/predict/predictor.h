// A model made ready for new rows. Build it once; any number of threads may then use it.
#pragma once

#include <memory>
#include <vector>

#include "engine/predict/anomaly.h"
#include "engine/predict/joint_columns.h"
#include "engine/predict/row_scorer.h"
#include "engine/table/batch_reader.h"

namespace sortal {

// A column that the model has a distribution for.
struct ModelledColumn {
  const ColumnInfo* info = nullptr;
  std::unique_ptr<const ColumnDistribution> distribution;
  double usual_nats = 0;  // The mean length of a cell in the training table.

  bool shapes() const { return info->use == ColumnUse::kShapes; }
  const Block& block_in(const Batch& batch) const { return (shapes() ? batch.table : batch.described).blocks()[0]; }
};

class Predictor {
 public:
  explicit Predictor(Model model);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  const Model& model() const { return model_; }
  const RowScorer& scorer() const { return scorer_; }
  const AnomalyScorer& anomaly_scorer() const { return anomaly_scorer_; }
  // In the order of the training table.
  const std::vector<ModelledColumn>& columns() const { return columns_; }
  // Throws UsageError if there is none of this name.
  const ModelledColumn& column(std::string_view name) const;

  const JointColumns& joint() const { return joint_; }
  // Calls use(distribution) with that of the column given the row's other cells in `shaping`, in the parts of
  // `members` at least.
  template <class Use>
  auto given_row(const ModelledColumn& column, const Block& shaping, size_t row, Memberships members, Use use) const {
    if (!column.shapes() || !joint_.is_joint(column.info->number)) return use(*column.distribution);
    const std::unique_ptr<ColumnDistribution> own = column.distribution->copy();
    for (const Membership& member : members) joint_.condition(column.info->number, member.label, shaping, row, *own);
    return use(*own);
  }

  // Reads the columns that shape the classes, and any covariates.
  const BatchReader& reader() const { return reader_; }
  // Reads the described ones too.
  BatchReader full_reader() const;

 private:
  Model model_;
  RowScorer scorer_;
  AnomalyScorer anomaly_scorer_;
  JointColumns joint_;
  BatchReader reader_;
  std::vector<ModelledColumn> columns_;
};

}  // namespace sortal
