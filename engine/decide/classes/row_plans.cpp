#include "engine/decide/classes/row_plans.h"

#include <cmath>

#include "engine/decide/classes/row_planner.h"

namespace sortal::decide {
namespace {

void write_plan(const ClassProblem& problem, const RowPlan& plan, CsvLines& lines) {
  lines.text(problem.actions[plan.action]);
  lines.decimal(plan.action_utility);
  plan.measure < 0 ? lines.raw("") : lines.text(problem.measurements[plan.measure].name);
  lines.decimal(plan.plan_utility);
  for (const double gain : plan.gains) std::isnan(gain) ? lines.raw("") : lines.decimal(gain);
  lines.end_line();
}

}  // namespace

BatchSummary write_row_plans(const Predictor& predictor, const ClassProblem& problem, const RowPlanOptions& options,
                             OutputFile& file) {
  std::vector<std::string> names = {"class", "action", "expected_utility", "measure", "plan_utility"};
  for (const Measurement& measurement : problem.measurements) names.push_back("gain_" + measurement.name);
  const RowPlanner blank(predictor, problem, options.depth, options.max_steps);
  const std::vector<std::string> classes = class_cells(predictor.model());
  LineFormat format;
  format.header = [&](const InputHeader& header) { return row_header(header.id, names); };
  // A copy for each batch is made on the thread that uses it, so no two threads write to one cache line.
  format.lines = [&](const Batch& batch, CsvLines& lines) {
    RowPlanner(blank).plan(batch, [&](const RowBelief& belief, const RowPlan& plan) {
      lines.integer(batch.first_row + belief.row + 1);
      if (batch.ids.size() > 0) lines.text(batch.ids[belief.row]);
      lines.raw(classes[belief.label]);
      write_plan(problem, plan, lines);
    });
  };
  return stream_lines(predictor.reader(), options.input, format, file);
}

}  // namespace sortal::decide
