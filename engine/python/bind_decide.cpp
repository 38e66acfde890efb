// Theories, diagrams, facts, and plans for the rows of a table.
#include <mutex>

#include "engine/api/reading.h"
#include "engine/decide/classes/class_problem.h"
#include "engine/decide/classes/row_planner.h"
#include "engine/decide/facts/fact_table.h"
#include "engine/decide/limits.h"
#include "engine/decide/session/session.h"
#include "engine/python/binding.h"

namespace sortal::python {
namespace {

// A session serves one thread at a time, and without the GIL nothing else would see to that.
class LockedSession {
 public:
  explicit LockedSession(const decide::DecideOptions& options) : session_(options) {}

  std::vector<std::string> warnings() {
    const std::lock_guard lock(mutex_);
    return session_.warnings();
  }
  std::string bifxml() {
    const std::lock_guard lock(mutex_);
    return session_.bifxml();
  }
  std::string graphviz() {
    const std::lock_guard lock(mutex_);
    return session_.graphviz();
  }
  std::string html() {
    const std::lock_guard lock(mutex_);
    return session_.html();
  }
  std::string summary(bool json) {
    const std::lock_guard lock(mutex_);
    return session_.summary(json ? decide::Format::kJson : decide::Format::kText);
  }
  std::string feed(const std::string& text) {
    const std::lock_guard lock(mutex_);
    return session_.feed(text, decide::Format::kJson);
  }

 private:
  std::mutex mutex_;
  decide::Session session_;
};

struct PlannedRows {
  std::vector<uint16_t> labels;
  std::vector<int32_t> choices;  // [row][action, measure]
  std::vector<double> values;    // [row][action's utility, plan's utility, each gain]
};

PlannedRows plan_batch(decide::RowPlanner planner, const Batch& batch) {
  PlannedRows rows;
  planner.plan(batch, [&](const RowBelief& belief, const decide::RowPlan& plan) {
    rows.labels.push_back(belief.label);
    rows.choices.insert(rows.choices.end(), {static_cast<int32_t>(plan.action), plan.measure});
    rows.values.insert(rows.values.end(), {plan.action_utility, plan.plan_utility});
    rows.values.insert(rows.values.end(), plan.gains.begin(), plan.gains.end());
  });
  return rows;
}

nb::tuple plan_rows(const ClassModel& model, const Input& input, const std::string& utilities, const std::string& costs,
                    size_t depth, int threads) {
  const Predictor& predictor = model.predictor();
  const decide::ClassProblem problem = decide::load_class_problem(predictor, utilities, costs);
  const decide::RowPlanner planner(predictor, problem, depth, decide::Limits{}.steps);
  auto plans = EngineCall(threads).run([&](const Control& control) {
    return BatchResults<PlannedRows>(predictor.model(), predictor.reader(), input, control,
                                     [&](const Batch& batch) { return plan_batch(planner, batch); });
  });
  nb::list measurements;
  for (const decide::Measurement& measurement : problem.measurements) measurements.append(measurement.name);
  return nb::make_tuple(problem.actions, measurements, to_numpy(plans.joined(&PlannedRows::labels)),
                        to_numpy(plans.joined(&PlannedRows::choices)), to_numpy(plans.joined(&PlannedRows::values)),
                        plans.notes);
}

std::pair<std::string, std::vector<std::string>> tabulate_files(const std::vector<std::string>& paths,
                                                                const std::string& rows, bool by_position) {
  std::vector<decide::Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back(decide::read_source(path));
  decide::FactTable table = decide::tabulate_facts(sources, {rows, by_position});
  return {std::move(table.csv), std::move(table.notes)};
}

void bind_decide_options(nb::module_& module) {
  using decide::DecideOptions;
  nb::class_<decide::Limits>(module, "Limits")
      .def_rw("steps", &decide::Limits::steps)
      .def_rw("cells", &decide::Limits::cells)
      .def_rw("states", &decide::Limits::states)
      .def_rw("situations", &decide::Limits::situations);
  nb::class_<DecideOptions>(module, "DecideOptions")
      .def(nb::init<>())
      .def_rw("path", &DecideOptions::path)
      .def_rw("examples", &DecideOptions::examples)
      .def_rw("reports", &DecideOptions::reports)
      .def_rw("look_ahead", &DecideOptions::look_ahead)
      .def_rw("stages", &DecideOptions::stages)
      .def_rw("without", &DecideOptions::without)
      .def_rw("beliefs", &DecideOptions::beliefs)
      .def_rw("hypotheses", &DecideOptions::hypotheses)
      .def_rw("seen_at_end", &DecideOptions::seen_at_end)
      .def_rw("tree", &DecideOptions::tree)
      .def_rw("information", &DecideOptions::information)
      .def_rw("sensitivity", &DecideOptions::sensitivity)
      .def_rw("thresholds", &DecideOptions::thresholds)
      .def_rw("why", &DecideOptions::why)
      .def_rw("given", &DecideOptions::given)
      .def_rw("runs", &DecideOptions::runs)
      .def_rw("truth", &DecideOptions::truth)
      .def_rw("seed", &DecideOptions::seed)
      .def_rw("limits", &DecideOptions::limits)
      .def_rw("threads", &DecideOptions::threads);
}

}  // namespace

void bind_decide(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  bind_decide_options(module);
  nb::class_<LockedSession>(module, "Session")
      .def(nb::init<const decide::DecideOptions&>(), Released())
      .def("warnings", &LockedSession::warnings, Released())
      .def("summary", &LockedSession::summary, Released())
      .def("feed", &LockedSession::feed, Released())
      .def("html", &LockedSession::html, Released())
      .def("bifxml", &LockedSession::bifxml, Released())
      .def("graphviz", &LockedSession::graphviz, Released());
  module.def("plan_rows", &plan_rows);
  module.def("tabulate_facts", &tabulate_files, Released());
}

}  // namespace sortal::python
