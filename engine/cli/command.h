// One command of the program. To add one, define `Command NAME_command()` in NAME_command.cpp and list it in
// commands.cpp. A command reports failure by throwing one of kernels/base/errors.h.
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <boost/program_options/variables_map.hpp>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sortal {

namespace po = boost::program_options;

enum class ExitStatus : uint8_t { kDone = 0, kFailure = 1, kBadInput = 2, kResumable = 75 };

struct Invocation {
  std::vector<std::string> words;     // The whole command line.
  std::vector<std::string> operands;  // The arguments that are not options.
  po::variables_map given;
  std::multimap<std::string, std::string> typed;  // The options given, by their long names, as text.
  int threads = 1;                                // Already settled.

  bool flag(const char* name) const { return given.contains(name) && given[name].as<bool>(); }
  template <class Value>
  std::optional<Value> value(const char* name) const {
    return given.contains(name) ? std::optional(given[name].as<Value>()) : std::nullopt;
  }
};

struct Command {
  const char* name;
  // Such as "MODEL DATA... [MORE]". The operands given are counted against it.
  const char* operands;
  const char* summary;  // One line, in lower case.
  // Every command also has --threads, --simd, --options, --progress, --raw-text, --quiet and --help.
  void (*add_options)(po::options_description& options);
  ExitStatus (*run)(const Invocation& invocation);
};

std::vector<Command> commands();

// For a large result of a command, which the end of the process frees faster than its destructor would.
template <class Value>
Value& keep_until_exit(Value value) {
  static auto& kept = *new std::list<Value>;
  return kept.emplace_back(std::move(value));
}

}  // namespace sortal
