#include "engine/cli/option_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "engine/cli/command.h"
#include "engine/system/files.h"
#include "engine/table/cells/lexicon.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::string without_spaces(std::string_view text) { return std::string(trimmed(text)); }

// With the line ends of any system.
std::vector<std::string> lines_in(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

// A comment starts a line or follows a space, outside double quotes. So a column may be named order#.
std::string without_comment(const std::string& line) {
  bool quoted = false;
  for (size_t at = 0; at < line.size(); ++at) {
    quoted = quoted != (line[at] == '"');
    if (line[at] == '#' && !quoted && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t')) {
      return line.substr(0, at);
    }
  }
  return line;
}

// As in a shell, quotes around the whole value are not part of it.
std::string without_quotes(const std::string& value) {
  const bool quoted =
      value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.find(value[0], 1) == value.size() - 1;
  return quoted ? value.substr(1, value.size() - 2) : value;
}

// Nothing for a switch that is off. Throws po::error.
std::optional<po::option> option_in(const std::string& line, const po::options_description& known) {
  const size_t start = std::min(line.find_first_not_of('-'), line.size());
  const size_t end = std::min({line.find_first_of("= \t"), line.find("\u00A0"), line.size()});
  const std::string name = folded(line.substr(start, end - start));
  std::string value = without_spaces(line.substr(end));
  const bool assigned = value.starts_with('=');
  value = without_quotes(without_spaces(value.substr(assigned ? 1 : 0)));

  const po::option_description* description = name.empty() ? nullptr : known.find_nothrow(name, false);
  if (description == nullptr || name == "options") {
    throw po::error(fmt::format("{} is not an option that can stand here; write 'name = value'", shown(name)));
  }
  if (description->semantic()->max_tokens() > 0) {
    if (value.empty() && !assigned) throw po::error(fmt::format("{} needs a value", name));
    return po::option(name, {value});
  }
  if (folded(value) == "false") return {};
  if (!value.empty() && folded(value) != "true") throw po::error(fmt::format("{} takes true or false", name));
  return po::option(name, {});
}

}  // namespace

void add_options_from_file(po::parsed_options& parsed) {
  std::string path;
  std::set<std::string> typed;
  for (const po::option& option : parsed.options) {
    typed.insert(option.string_key);
    if (option.string_key == "options") path = option.value[0];
  }
  if (!typed.contains("options")) return;
  const std::string text = read_file(path);
  if (valid_utf8_length(text) < text.size())
    throw UsageError(fmt::format("{} is not UTF-8 text; save it as that", path));

  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::vector<std::string> lines =
      lines_in(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  po::parsed_options from_file(parsed.description);
  size_t number = 1;
  try {
    for (; number <= lines.size(); ++number) {
      const std::string line = without_spaces(without_comment(lines[number - 1]));
      const std::optional<po::option> option = line.empty() ? std::nullopt : option_in(line, *parsed.description);
      if (!option) continue;
      // Storing all so far finds a bad value or a repeat while its line is known.
      from_file.options.push_back(*option);
      po::variables_map scratch;
      po::store(from_file, scratch);
      if (!typed.contains(option->string_key)) parsed.options.push_back(*option);
    }
  } catch (const po::error& error) {
    throw po::error(fmt::format("{}, line {}: {}", path, number, error.what()));
  }
}

}  // namespace sortal
