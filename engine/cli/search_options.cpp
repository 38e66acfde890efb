#include "engine/cli/search_options.h"

#include <fmt/core.h>

#include <boost/tokenizer.hpp>

#include "engine/cli/console.h"
#include "engine/cli/table_options.h"
#include "engine/output/wording.h"
#include "engine/table/cells/lexicon.h"

namespace sortal {
namespace {

template <class Value>
constexpr bool kIsWhole = std::is_same_v<Value, uint64_t> || std::is_same_v<Value, std::optional<uint64_t>>;

// What the parser makes of a member's text. A whole number is signed, or -1 would be read as the largest.
template <class Value>
using Parsed = std::conditional_t<kIsWhole<Value>, int64_t,
                                  std::conditional_t<std::is_same_v<Value, std::optional<double>>, double, Value>>;

template <class Value>
po::value_semantic* semantic_of(const FitOption& option, Value FitOptions::* /*member*/) {
  if constexpr (std::is_same_v<Value, bool>) {
    return po::bool_switch();
  } else {
    return po::value<Parsed<Value>>()->value_name(option.value_name);
  }
}

template <class Value>
void set_member(const FitOption& option, const po::variable_value& given, Value& member) {
  const auto& parsed = given.as<Parsed<Value>>();
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    const boost::escaped_list_separator<char> commas("", ",", "\"");
    for (const std::string& list : parsed) {
      for (const std::string& item : boost::tokenizer(list, commas)) member.emplace_back(trimmed(item));
    }
  } else {
    if constexpr (kIsWhole<Value>) {
      if (parsed < 0) option.refuse_number(std::to_string(parsed));
    } else if constexpr (std::is_same_v<Value, std::string>) {
      if (parsed.empty()) throw UsageError(fmt::format("--{} needs a value", option.name));
    }
    member = parsed;
  }
}

}  // namespace

std::optional<size_t> count_option(const Invocation& invocation, const char* name, int64_t least, int64_t most) {
  const auto count = invocation.value<int64_t>(name);
  if (count && (*count < least || *count > most)) {
    throw UsageError(fmt::format("--{} takes a number from {} to {}, not {}", name, least, most, *count));
  }
  return count;
}

void add_fit_options(po::options_description& options, Task task) {
  for (const FitOption& option : fit_option_table()) {
    if (option.help.empty() || !option.is_used_by(task)) continue;
    const auto* semantic = std::visit([&](auto member) { return semantic_of(option, member); }, option.member);
    options.add_options()(option.name, semantic, option.help.c_str());
  }
}

FitOptions fit_options(const Invocation& invocation, Task task) {
  FitOptions options;
  for (const FitOption& option : fit_option_table()) {
    if (!option.is_used_by(task) || !invocation.given.contains(option.name)) continue;
    std::visit([&](auto member) { set_member(option, invocation.given[option.name], options.*member); }, option.member);
  }
  return options;
}

ReadOptions reading_options(const Invocation& invocation, const Model* model) {
  ReadOptions options = table_options(invocation.given);
  options.threads = invocation.threads;
  if (model != nullptr && !invocation.given.contains("missing")) options.missing = model->missing;
  return options;
}

FitPlan fit_plan(const Invocation& invocation, Task task, const Model* saved) {
  FitPlan plan = plan_of(task, fit_options(invocation, task), reading_options(invocation, saved), saved);
  if (plan.quote_rows && !invocation.given.contains("output"))
    throw UsageError("--quote-rows is for report.html; add -o DIR");
  return plan;
}

Control console_control(const Invocation& invocation) {
  const auto show = [](const Progress& best) {
    print_progress(fmt::format("Searching, {:.1f} s: {}, {} bits on {} {}", best.seconds,
                               counted(best.classes, "class", "classes"), grouped(best.bits),
                               best.rows < best.total_rows ? "a sample of" : "all", counted(best.rows, "row")),
                   {{"seconds", best.seconds},
                    {"work", best.work},
                    {"rows", best.rows},
                    {"k", best.classes},
                    {"bits", best.bits}});
  };
  return {.threads = invocation.threads, .progress = show};
}

}  // namespace sortal
