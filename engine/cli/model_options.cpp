#include "engine/cli/model_options.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/cli/console.h"
#include "engine/cli/search_options.h"
#include "engine/model/plain_sites.h"
#include "engine/output/wording.h"
#include "engine/system/files.h"
#include "kernels/base/errors.h"

namespace sortal {

ClassModel open_model(const Invocation& invocation) {
  ClassModel model = ClassModel::load(invocation.operands[0]);
  for (const std::string& note : model.notes()) print_warning(note);
  return model;
}

ClassModel open_model_by_cell(const Invocation& invocation) {
  ClassModel saved = open_model(invocation);
  const ColumnInfo* matrix = find_matrix_column(saved.predictor().model().columns);
  if (matrix == nullptr || !matrix->sites) return saved;
  return ClassModel(std::make_shared<const Predictor>(with_plain_sites(saved.predictor().model())));
}

std::vector<std::string> table_operands(const Invocation& invocation) {
  return {invocation.operands.begin() + 1, invocation.operands.end()};
}

void add_file_options(po::options_description& options) {
  options.add_options()("output,o", po::value<std::string>()->value_name("FILE"),
                        "the CSV file to write (default: standard output)");
}

std::string output_path(const Invocation& invocation, const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  std::string path = invocation.value<std::string>("output").value_or("-");
  if (path.empty() || path.ends_with('/') || (path != "-" && fs::is_directory(path))) {
    throw UsageError(fmt::format("-o takes the name of a file here, and '{}' is not one", path));
  }
  std::vector<fs::path> kept(inputs.begin(), inputs.end());
  for (const std::string& input : inputs) {
    // A folder of parts is one table.
    if (std::error_code absent; input == invocation.operands[0] || !fs::is_directory(input, absent)) continue;
    for (const auto& part : fs::recursive_directory_iterator(input, fs::directory_options::skip_permission_denied)) {
      kept.push_back(part);
    }
  }
  if (const auto options = invocation.value<std::string>("options")) kept.emplace_back(*options);
  kept.emplace_back(invocation.operands[0]);
  kept.push_back(kept.back() / "model.json");
  for (const fs::path& input : kept) refuse_overwriting(input, path);
  return path;
}

void add_weighing_option(po::options_description& options) {
  options.add_options()("single-class", po::bool_switch(),
                        "use the most probable class alone, not all by their shares");
}

Weighing weighing_option(const Invocation& invocation) {
  return invocation.flag("single-class") ? Weighing::kSingleClass : Weighing::kAllClasses;
}

InputFiles input_files(const Invocation& invocation, const Model& model, std::vector<std::string> paths) {
  return {std::move(paths), reading_options(invocation, &model)};
}

void print_notes(const BatchSummary& summary) {
  for (const std::string& note : summary.notes) print_warning(printable(note, note.size()));
}

}  // namespace sortal
