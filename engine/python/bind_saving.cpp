// Model files with the key "python", which holds the labels of columns and classes. The engine passes over it.
#include <nlohmann/json.hpp>

#include "engine/model/json_checksum.h"
#include "engine/python/binding.h"
#include "engine/system/files.h"

namespace sortal::python {
namespace {

void save_with_labels(const ClassModel& model, const std::string& path, const std::optional<std::string>& labels) {
  if (!labels) return model.save(path);
  auto json = nlohmann::ordered_json::parse(model.to_json());
  json["python"] = nlohmann::ordered_json::parse(*labels);
  json["checksum"] = nullptr;
  json["checksum"] = json_checksum(json);
  write_file(path, json.dump() + "\n");
}

std::pair<ClassModel, std::optional<std::string>> load_with_labels(const std::string& path) {
  ClassModel model = ClassModel::load(path);
  const std::string file = std::filesystem::is_directory(path) ? path + "/model.json" : path;
  const std::string text = std::filesystem::is_regular_file(file) ? read_file(file) : "";
  if (text.find("\"python\"") == std::string::npos) return {std::move(model), std::nullopt};
  const auto json = nlohmann::ordered_json::parse(text);
  return {std::move(model), json.contains("python") ? std::optional(json["python"].dump()) : std::nullopt};
}

}  // namespace

void bind_saving(nb::module_& module) {
  using Released = nb::call_guard<nb::gil_scoped_release>;
  module.def("save", &save_with_labels, nb::arg("model"), nb::arg("path"), nb::arg("labels").none(), Released());
  module.def("load", &load_with_labels, Released());
}

}  // namespace sortal::python
