#include "engine/python/binding.h"
#include "engine/system/version.h"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  using namespace sortal;
  using namespace sortal::python;
  const nb::exception<InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<UsageError> usage_error(module, "UsageError", PyExc_ValueError);
  const nb::exception<SystemError> machine_error(module, "MachineError", PyExc_OSError);
  // A model that a daemon thread or an interactive session still holds at exit is no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = std::string(version());
  module.def("available_threads", &available_threads);
  module.def("release_threads", &release_threads);
  bind_input(module);
  bind_model(module);
  bind_saving(module);
  bind_fitting(module);
  bind_decide(module);
}
