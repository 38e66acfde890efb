#include "engine/decide/classes/row_plans.h"

#include <cmath>

namespace sortal::decide {
namespace {

// One thread's share of the work.
class RowPlanWriter {
 public:
  RowPlanWriter(const Predictor& predictor, const ClassProblem& problem, const RowPlanOptions& options)
      : predictor_(predictor),
        problem_(problem),
        planner_(problem, options.depth, options.max_steps),
        classes_(class_cells(predictor.model())),
        open_(problem.measurements.size()) {
    const Schema& schema = predictor.model().shaping.schema();
    for (const Measurement& measurement : problem.measurements) {
      features_.push_back(
          schema.categorical()[schema.columns()[predictor.column(measurement.name).info->number].categories]);
    }
  }

  void write_batch(const Batch& batch, CsvLines& lines) {
    predictor_.scorer().visit_beliefs(batch.table, [&](const RowBelief& belief) {
      lines.integer(batch.first_row + belief.row + 1);
      if (batch.ids.size() > 0) lines.text(batch.ids[belief.row]);
      lines.raw(classes_[belief.label]);
      write(plan(batch.table.blocks()[0], belief), lines);
    });
  }

 private:
  const RowPlan& plan(const Block& block, const RowBelief& belief) {
    for (size_t i = 0; i < open_.size(); ++i) open_[i] = block.code(features_[i], belief.row) == features_[i].values;
    weights_.clear();
    for (const auto& [k, share] : belief.members) weights_.push_back({static_cast<uint32_t>(k), share});
    return planner_.plan(weights_, open_);
  }

  void write(const RowPlan& plan, CsvLines& lines) const {
    lines.text(problem_.actions[plan.action]);
    lines.decimal(plan.action_utility);
    plan.measure < 0 ? lines.raw("") : lines.text(problem_.measurements[plan.measure].name);
    lines.decimal(plan.plan_utility);
    for (const double gain : plan.gains) std::isnan(gain) ? lines.raw("") : lines.decimal(gain);
    lines.end_line();
  }

  const Predictor& predictor_;
  const ClassProblem& problem_;
  MeasurementPlanner planner_;
  std::vector<std::string> classes_;
  std::vector<CategoricalFeature> features_;  // For each measurement. A numeric column's bins show a missing cell too.
  std::vector<uint8_t> open_;
  std::vector<ClassWeight> weights_;
};

}  // namespace

BatchSummary write_row_plans(const Predictor& predictor, const ClassProblem& problem, const RowPlanOptions& options,
                             OutputFile& file) {
  std::vector<std::string> names = {"class", "action", "expected_utility", "measure", "plan_utility"};
  for (const Measurement& measurement : problem.measurements) names.push_back("gain_" + measurement.name);
  const RowPlanWriter blank(predictor, problem, options);
  LineFormat format;
  format.header = [&](const InputHeader& header) { return row_header(header.id, names); };
  // A copy for each batch is made on the thread that uses it, so no two threads write to one cache line.
  format.lines = [&](const Batch& batch, CsvLines& lines) { RowPlanWriter(blank).write_batch(batch, lines); };
  return stream_lines(predictor.reader(), options.input, format, file);
}

}  // namespace sortal::decide
