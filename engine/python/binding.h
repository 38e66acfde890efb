// What the parts of the Python module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "engine/api/sortal/sortal.h"
#include "engine/system/stopwatch.h"

namespace sortal::python {

namespace nb = nanobind;

void bind_input(nb::module_& module);
void bind_model(nb::module_& module);
void bind_saving(nb::module_& module);
void bind_fitting(nb::module_& module);
void bind_decide(nb::module_& module);

// One call of the engine. It runs without the GIL, and takes it now and then to hear signals and report progress.
class EngineCall {
 public:
  explicit EngineCall(int threads, nb::handle progress = nb::none());
  EngineCall(const EngineCall&) = delete;

  // Returns work(control). An exception from a signal handler or from `progress` stops the work, and is raised.
  template <class Work>
  auto run(const Work& work) {
    try {
      std::optional<nb::gil_scoped_release> released(std::in_place);
      auto result = work(control_);
      released.reset();
      if (!interruption_) return result;
    } catch (...) {
      if (!interruption_) throw;
    }
    std::rethrow_exception(interruption_);
  }

 private:
  bool should_stop();
  void report(nb::handle progress, const Progress& best);

  Control control_;
  Stopwatch watch_;
  double next_poll_;
  std::exception_ptr interruption_;
};

// A NumPy array that owns the items.
template <class Item>
nb::object to_numpy(std::vector<Item>&& items) {
  auto* kept = new std::vector<Item>(std::move(items));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<Item>*>(vector); });
  return nb::ndarray<nb::numpy, Item, nb::ndim<1>>(kept->data(), {kept->size()}, owner).cast();
}

}  // namespace sortal::python
