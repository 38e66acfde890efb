// A fitted model. Results are tuples, whose parts _core.pyi names.
#include "engine/python/binding.h"

namespace sortal::python {
namespace {

nb::tuple predict_rows(const ClassModel& model, const Input& input, bool memberships, int threads) {
  RowEstimates rows =
      EngineCall(threads).run([&](const Control& control) { return model.predict(input, memberships, control); });
  return nb::make_tuple(to_numpy(std::move(rows.labels)), to_numpy(std::move(rows.probability)),
                        to_numpy(std::move(rows.log_likelihood)), to_numpy(std::move(rows.new_class_probability)),
                        to_numpy(std::move(rows.anomaly)), to_numpy(std::move(rows.memberships)), rows.notes);
}

nb::tuple ask_rows(const ClassModel& model, const Input& input, const std::string& column, int threads) {
  ColumnAnswers found =
      EngineCall(threads).run([&](const Control& control) { return model.ask(input, column, control); });
  return nb::make_tuple(found.column, found.headings, to_numpy(std::move(found.answers)), found.notes);
}

nb::tuple impute_rows(const ClassModel& model, const Input& input, std::optional<uint64_t> seed, int threads) {
  FilledCells cells =
      EngineCall(threads).run([&](const Control& control) { return model.impute(input, seed, control); });
  nb::list columns;
  for (auto& [rows, values] : cells.columns) {
    columns.append(nb::make_tuple(to_numpy(std::move(rows)), to_numpy(std::move(values))));
  }
  return nb::make_tuple(columns, cells.notes);
}

nb::tuple sample_rows(const ClassModel& model, size_t rows, uint64_t seed, std::optional<size_t> only_class,
                      int threads) {
  DrawnRows drawn =
      EngineCall(threads).run([&](const Control& control) { return model.sample(rows, seed, only_class, control); });
  return nb::make_tuple(to_numpy(std::move(drawn.labels)), to_numpy(std::move(drawn.values)));
}

nb::list profile_tuples(const ClassModel& model) {
  nb::list lines;
  for (const auto& [column, value, in_class, overall] : model.profiles()) {
    lines.append(nb::make_tuple(column, value, in_class, overall));
  }
  return lines;
}

nb::list merge_tuples(const ClassModel& model) {
  nb::list merges;
  for (const ClassMerge& merge : EngineCall(0).run([&](const Control&) { return model.merges(); })) {
    merges.append(nb::make_tuple(merge.first, merge.second, merge.bits, merge.classes));
  }
  return merges;
}

}  // namespace

void bind_model(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  using nb::arg;
  nb::class_<ColumnDescription>(module, "Column")
      .def_ro("name", &ColumnDescription::name)
      .def_ro("type", &ColumnDescription::type)
      .def_ro("feature", &ColumnDescription::feature)
      .def_ro("modelled", &ColumnDescription::modelled)
      .def_ro("width", &ColumnDescription::width)
      .def_ro("values", &ColumnDescription::values)
      .def_ro("missing_is_value", &ColumnDescription::missing_is_value);
  nb::class_<ClassModel>(module, "Model")
      .def("__getstate__", &ClassModel::to_json)
      .def("__setstate__",
           [](ClassModel& model, std::string_view text) { new (&model) ClassModel(ClassModel::from_json(text)); })
      .def("class_names", &ClassModel::class_names)
      .def("class_shares", &ClassModel::class_shares)
      .def("parts", &ClassModel::parts)
      .def("notes", &ClassModel::notes)
      .def("supervised", &ClassModel::supervised)
      .def("columns", &ClassModel::columns)
      .def("profiles", &profile_tuples)
      .def("predict", &predict_rows)
      .def("ask", &ask_rows)
      .def("impute", &impute_rows, arg("input"), arg("seed").none(), arg("threads"))
      .def("sample", &sample_rows, arg("rows"), arg("seed"), arg("only_class").none(), arg("threads"))
      .def("hierarchy", &ClassModel::hierarchy, Released())
      .def("merges", &merge_tuples)
      .def("merged", &ClassModel::merged, Released());
}

}  // namespace sortal::python
