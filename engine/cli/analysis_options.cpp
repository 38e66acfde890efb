#include "engine/cli/analysis_options.h"

#include "engine/analysis/grouping.h"
#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/model/model_file.h"
#include "engine/system/files.h"
#include "kernels/base/errors.h"

namespace sortal {

void add_analysis_options(po::options_description& options, const char* output_help) {
  auto add = options.add_options();
  add("json", po::bool_switch(), "print JSON");
  add("output,o", po::value<std::string>()->value_name("FILE"), output_help);
}

std::optional<std::string> analysis_output(const Invocation& invocation) {
  if (!invocation.given.contains("output")) return {};
  std::string path = output_path(invocation, invocation.operands);
  if (path == "-") throw UsageError("-o takes the name of a file here; --json gives the results on standard output");
  return path;
}

void save_groups(const std::string& path, const Model& model, std::span<const Label> groups) {
  write_file(path, model_to_json(group_classes(model, groups)));
  print_log("Saved the model of these groups as " + path);
}

}  // namespace sortal
