// Options that a binding gives by name, with their values as text.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/api/fit_options.h"
#include "engine/api/read_option_table.h"
#include "engine/table/unicode.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

struct NamedValues {
  const std::string& single() const {
    if (values.size() == 1 && !values[0].empty()) return values[0];
    throw UsageError(fmt::format("{} takes one value", spelled(name)));
  }
  bool truth() const {
    if (single() == "true" || single() == "false") return single() == "true";
    throw UsageError(fmt::format("{} is true or false, not {}", spelled(name), shown(single())));
  }
  template <class Number>
  Number number() const {
    Number number = 0;
    const char* const end = single().data() + single().size();
    if (const auto [next, error] = std::from_chars(single().data(), end, number); error == std::errc() && next == end)
      return number;
    throw UsageError(fmt::format("{} takes {}, not {}", spelled(name),
                                 std::is_integral_v<Number> ? "a whole number that is not negative" : "a number",
                                 shown(single())));
  }

  void give(bool& member) const { member = truth(); }
  void give(uint64_t& member) const { member = number<uint64_t>(); }
  void give(std::optional<uint64_t>& member) const { member = number<uint64_t>(); }
  void give(std::optional<double>& member) const { member = number<double>(); }
  void give(std::string& member) const { member = single(); }
  void give(std::vector<std::string>& member) const { member = values; }

  std::string_view name;
  const std::vector<std::string>& values;
};

}  // namespace

void set_option(std::string_view name, const std::vector<std::string>& values, FitOptions& options,
                ReadOptions& reading) {
  const NamedValues given{name, values};
  if (const FitOption* option = find_fit_option(name)) {
    return std::visit([&](auto member) { given.give(options.*member); }, option->member);
  }
  std::string known;
  for (const FitOption& option : fit_option_table()) known += ", " + spelled(option.name);
  for (const ReadOption& option : read_option_table()) {
    known += ", " + spelled(option.name);
    if (option.name != name) continue;
    if (option.form == ReadOption::Form::kList) option.apply(values, reading);
    if (option.form == ReadOption::Form::kText) option.apply({given.single()}, reading);
    if (option.form == ReadOption::Form::kSwitch && given.truth()) option.apply({}, reading);
    return;
  }
  throw UsageError(fmt::format("there is no option {}. The options are {}", spelled(name), known.substr(2)));
}

void spell_options_by(std::function<std::string(std::string_view, std::string_view)> spelling) {
  set_option_spelling(std::move(spelling));
}

}  // namespace sortal
