// Chooses the command, parses its options, and turns errors into exit statuses.
#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>

#include "engine/batch/process_group.h"
#include "engine/cli/command.h"
#include "engine/cli/console.h"
#include "engine/cli/option_file.h"
#include "engine/cli/option_group.h"
#include "engine/cli/search_options.h"
#include "engine/system/files.h"
#include "engine/system/threads.h"
#include "engine/system/version.h"
#include "engine/table/csv_cell.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/simd/simd_target.h"

namespace sortal {
namespace {

std::string program_help() {
  std::string help =
      "Sortal finds the classes in a table, and how many there are, by minimum message length.\n\n"
      "Usage: sortal COMMAND [ARGUMENTS]\n\nCommands:\n";
  for (const Command& command : commands()) help += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return help + "\nStart with 'sortal fit table.csv -o out'. 'sortal COMMAND --help' lists a command's options.\n";
}

Command command_named(const std::string& name) {
  std::string known;
  for (const Command& command : commands()) {
    if (name == command.name) return command;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", command.name);
  }
  if (std::error_code absent; std::filesystem::is_regular_file(name, absent)) {
    throw UsageError(fmt::format("give a command first; to classify that file, run 'sortal fit {} -o out'", name));
  }
  throw UsageError(fmt::format("there is no command '{}'; choose from {}", name, known));
}

po::options_description options_of(const Command& command) {
  po::options_description options = option_group("Options");
  command.add_options(options);
  po::options_description common = option_group("Every command");
  auto add = common.add_options();
  add("threads", po::value<int>()->value_name("N"), "threads to use (default: the cores that this job may use)");
  add("simd", po::value<std::string>()->value_name("TARGET"), "one of the instruction sets that --version lists");
  add("options", po::value<std::string>()->value_name("FILE"), "take more options from lines such as 'seed = 3'");
  add("progress", po::value<std::string>()->value_name("FORM"), "text (default), or json for one object a line");
  add("raw-text", po::bool_switch(), "in CSV files, put no apostrophe before text that a spreadsheet would run");
  add("quiet,q", po::bool_switch(), "show no progress");
  add("help,h", "show this help");
  return options.add(common);
}

std::string usage_of(const Command& command) {
  return fmt::format("sortal {} {} [OPTIONS]", command.name, command.operands);
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  std::istringstream expected(command.operands);
  size_t most = 0;
  bool repeats = false;
  for (std::string word; expected >> word; ++most) {
    if (most >= operands.size() && !word.starts_with('[')) {
      throw UsageError(fmt::format("{} is missing; usage: {}", word.substr(0, word.find('.')), usage_of(command)));
    }
    repeats = repeats || word.find("...") != std::string::npos;
  }
  if (!repeats && operands.size() > most) {
    throw UsageError(fmt::format("'{}' is one argument too many; usage: {}", operands[most], usage_of(command)));
  }
}

// The words that these options choose among are all in lower case.
void fold_choices(po::parsed_options& parsed) {
  const std::set<std::string_view> choices = {"mpi", "progress"};
  for (po::option& option : parsed.options) {
    const FitOption* of_fit = find_fit_option(option.string_key);
    if (choices.contains(option.string_key) || (of_fit != nullptr && of_fit->is_word)) {
      option.value[0] = folded(option.value[0]);
    }
  }
}

ExitStatus run_command(const Command& command, Invocation& invocation) {
  const po::options_description options = options_of(command);
  try {
    // An abbreviation would stop working on the day that an option is added.
    po::parsed_options parsed =
        po::command_line_parser(std::vector(invocation.words.begin() + 2, invocation.words.end()))
            .options(options)
            .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
            .run();
    add_options_from_file(parsed);
    fold_choices(parsed);
    po::store(parsed, invocation.given);
    if (invocation.given.contains("help")) {
      std::ostringstream list;
      list << options;
      print_result(fmt::format("Usage: {}\n       {}\n\n{}", usage_of(command), command.summary, list.str()));
      return ExitStatus::kDone;
    }
    invocation.operands = po::collect_unrecognized(parsed.options, po::include_positional);
    for (const po::option& option : parsed.options) {
      if (option.position_key < 0)
        invocation.typed.emplace(option.string_key, option.value.empty() ? "" : option.value[0]);
    }
    check_operands(command, invocation.operands);
    po::notify(invocation.given);
  } catch (const po::error& error) {
    throw UsageError(fmt::format("{}; see 'sortal {} --help'", error.what(), command.name));
  }
  const std::string progress = invocation.value<std::string>("progress").value_or("text");
  if (progress != "text" && progress != "json") {
    throw UsageError(fmt::format("--progress takes text or json, not '{}'", progress));
  }
  set_json_progress(progress == "json");
  set_quiet(invocation.flag("quiet"));
  if (const auto target = invocation.value<std::string>("simd")) use_simd_target(*target);
  if (invocation.flag("raw-text")) write_raw_text();
  const auto threads = invocation.value<int>("threads");
  invocation.threads = settle_threads(threads);
  if (threads > invocation.threads) {
    print_warning(fmt::format("this job's limits on memory and processes leave room for {} of the {} threads",
                              invocation.threads, *threads));
  }
  const ExitStatus status = command.run(invocation);
  if (take_formula_guarded()) warn_of_guarded_text();
  return status;
}

ExitStatus run_program(std::vector<std::string> words) {
  if (words.size() < 2) throw UsageError("give a command\n\n" + program_help());
  if (words[1] == "--version") {
    std::string targets;
    for (const std::string& target : simd_targets()) targets += " " + target;
    print_result(fmt::format("sortal {}\nSIMD targets:{}\n", version(), targets));
    return ExitStatus::kDone;
  }
  if (words[1] == "--help" || words[1] == "-h" || words[1] == "help") {
    if (words.size() == 2) {
      print_result(program_help());
      return ExitStatus::kDone;
    }
    words = {words[0], words[2], "--help"};
  }
  Invocation invocation;
  invocation.words = std::move(words);
  return run_command(command_named(invocation.words[1]), invocation);
}

ExitStatus failed(const char* message, ExitStatus status) {
  print_error(message);
  return status;
}

ExitStatus run_and_report(int count, char** words) {
  try {
    return run_program({words, words + count});
  } catch (const UsageError& error) {
    return failed(error.what(), ExitStatus::kBadInput);
  } catch (const InputError& error) {
    return failed(error.what(), ExitStatus::kBadInput);
  } catch (const BrokenPipe& error) {
    // The temporary files are gone by now, so end as any filter does when its reader has had enough.
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
    return failed(error.what(), ExitStatus::kFailure);
  } catch (const std::bad_alloc&) {
    return failed("out of memory; allow this job more, or give it a smaller input", ExitStatus::kFailure);
  } catch (const std::exception& error) {
    return failed(error.what(), ExitStatus::kFailure);
  }
}

}  // namespace
}  // namespace sortal

int main(int count, char** words) {
  using sortal::ExitStatus;
  sortal::prepare_standard_streams();
  // Past a limit on file size, a write should fail as on a full disk, so that its temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  ExitStatus status = sortal::run_and_report(count, words);
  if (std::fflush(stdout) != 0 && errno != EPIPE) {
    status = sortal::failed("cannot write standard output", ExitStatus::kFailure);
  }
  // MPICH takes leave of its launcher in an exit handler, without which the launcher loses the status.
  if (sortal::mpi_was_started()) return static_cast<int>(status);
  // Every file is closed by now, and winding down the thread pools would only take time.
  std::quick_exit(static_cast<int>(status));
}
