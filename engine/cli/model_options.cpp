#include "engine/cli/model_options.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/cli/console.h"
#include "engine/cli/table_options.h"
#include "engine/output/wording.h"
#include "engine/system/files.h"
#include "kernels/base/errors.h"

namespace sortal {

void add_file_options(po::options_description& options) {
  options.add_options()("output,o", po::value<std::string>()->value_name("FILE"),
                        "the CSV file to write (default: standard output)");
}

std::string output_path(const Invocation& invocation, const std::vector<std::string>& inputs) {
  namespace fs = std::filesystem;
  std::string path = invocation.value<std::string>("output").value_or("-");
  if (path == "-") return path;
  if (path.empty() || path.ends_with('/') || fs::is_directory(path)) {
    throw UsageError(fmt::format("-o takes the name of a file here, and '{}' is not one", path));
  }
  std::vector<fs::path> kept(inputs.begin(), inputs.end());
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
  InputFiles source{std::move(paths), table_options(invocation.given)};
  source.options.threads = invocation.threads;
  if (!invocation.given.contains("missing")) source.options.missing = model.missing;
  return source;
}

void print_notes(const BatchSummary& summary) {
  for (const std::string& note : summary.notes) print_warning(printable(note, note.size()));
}

}  // namespace sortal
