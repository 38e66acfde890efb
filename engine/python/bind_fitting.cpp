// The functions that read a whole table.
#include <fmt/core.h>
#include <nanobind/stl/map.h>

#include <algorithm>

#include "engine/api/fit_options.h"
#include "engine/python/binding.h"
#include "kernels/base/option_spelling.h"

namespace sortal::python {
namespace {

std::string with_underscores(std::string_view option) {
  std::string name(option);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

// `own` has the options whose names are not the command line's. Three dots in one stand for its value.
void spell_options(std::map<std::string, std::string> own) {
  set_option_spelling([own = std::move(own)](std::string_view option, std::string_view value) {
    const auto found = own.find(std::string(option));
    std::string name = found == own.end() ? with_underscores(option) : found->second;
    if (value.empty()) return fmt::format("`{}`", name);
    const bool number = value.find_first_not_of("0123456789") == std::string_view::npos;
    const std::string literal = number ? std::string(value) : fmt::format("\"{}\"", value);
    const size_t dots = name.find("...");
    return fmt::format("`{}`", dots == std::string::npos ? name + "=" + literal : name.replace(dots, 3, literal));
  });
}

void set_fit_option(FitOptions& options, std::string name, nb::handle value) {
  std::replace(name.begin(), name.end(), '_', '-');
  const FitOption* option = find_fit_option(name);
  if (option == nullptr) throw nb::attribute_error(name.c_str());
  if (!std::visit([&](auto member) { return nb::try_cast(value, options.*member); }, option->member)) {
    throw nb::type_error(name.c_str());
  }
}

std::vector<std::string> options_of(const std::string& task) {
  const std::map<std::string, Task> tasks = {{"fit", Task::kFit},
                                             {"learn", Task::kLearn},
                                             {"update", Task::kUpdate},
                                             {"score", Task::kScore},
                                             {"criteria", Task::kCriteria}};
  std::vector<std::string> names;
  for (const FitOption& option : fit_option_table()) {
    if (option.is_used_by(tasks.at(task))) names.push_back(with_underscores(option.name));
  }
  return names;
}

nb::tuple fitted_tuple(Fitted fitted) {
  return nb::make_tuple(fitted.model, to_numpy(std::move(fitted.labels)), to_numpy(std::move(fitted.parts)),
                        to_numpy(std::move(fitted.probability)), fitted.summary_json, fitted.summary_text,
                        fitted.report_html, fitted.levels, fitted.averaged);
}

nb::tuple cluster_rows(const Input& input, const FitOptions& options, int threads, nb::handle progress) {
  return fitted_tuple(
      EngineCall(threads, progress).run([&](const Control& control) { return cluster(input, options, control); }));
}

nb::tuple learn_rows(const Input& input, const Supervision& given, const FitOptions& options, int threads,
                     nb::handle progress) {
  return fitted_tuple(
      EngineCall(threads, progress).run([&](const Control& control) { return learn(input, given, options, control); }));
}

nb::tuple update_rows(const ClassModel& model, const Input& input, const FitOptions& options, int threads,
                      nb::handle progress) {
  return fitted_tuple(EngineCall(threads, progress).run([&](const Control& control) {
    return update(model, input, options, control);
  }));
}

double score_rows(const Input& input, const nb::ndarray<const uint16_t, nb::ndim<1>, nb::c_contig>& labels,
                  const FitOptions& options, int threads) {
  return EngineCall(threads).run([&](const Control& control) {
    return partition_bits(input, {labels.data(), labels.size()}, options, control);
  });
}

std::string criteria_lines(const Input& input, size_t fewest, size_t most, size_t starts, size_t ratio_resamples,
                           const FitOptions& options, int threads) {
  const ClassRange range{fewest, most, starts, ratio_resamples};
  const auto work = [&](const Control& control) { return criteria(input, range, options, control); };
  return criteria_as_json(EngineCall(threads).run(work));
}

nb::list bootstrap_tuples(const ClassModel& model, const Input& input, const Resampling& resampling, int threads) {
  const auto work = [&](const Control& control) { return bootstrap(model, input, resampling, control); };
  nb::list lines;
  for (const auto& [label, figure, column, value, interval] : EngineCall(threads).run(work)) {
    lines.append(nb::make_tuple(label, figure, column, value, interval.estimate, interval.standard_error, interval.low,
                                interval.high));
  }
  return lines;
}

}  // namespace

void bind_fitting(nb::module_& module) {
  using nb::arg;
  module.def("spell_options", &spell_options);
  nb::class_<FitOptions>(module, "FitOptions").def(nb::init<>()).def("__setattr__", &set_fit_option);
  module.def("options_of", &options_of);
  nb::class_<Supervision>(module, "Supervision").def(nb::init<std::string, bool, std::vector<std::string>>());
  module.def("cluster", &cluster_rows, arg("input"), arg("options"), arg("threads"), arg("progress").none());
  module.def("learn", &learn_rows, arg("input"), arg("given"), arg("options"), arg("threads"), arg("progress").none());
  module.def("update", &update_rows, arg("model"), arg("input"), arg("options"), arg("threads"),
             arg("progress").none());
  module.def("partition_bits", &score_rows);
  module.def("criteria", &criteria_lines);
  nb::class_<Resampling>(module, "Resampling")
      .def(nb::init<>())
      .def_rw("resamples", &Resampling::resamples)
      .def_rw("level", &Resampling::level)
      .def_rw("effort", &Resampling::effort)
      .def_rw("seed", &Resampling::seed);
  module.def("bootstrap", &bootstrap_tuples);
}

}  // namespace sortal::python
