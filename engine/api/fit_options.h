// The options of a fit, each defined and checked once. The command line and the bindings are made from this table.
// To add one, give FitOptions a member, and fit_options.cpp an entry.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/api/sortal/sortal.h"
#include "engine/model/model.h"
#include "search/options.h"

namespace sortal {

// What options are given to. kDraw is drawing rows or cells from a model.
enum class Task : uint8_t { kFit, kLearn, kUpdate, kScore, kCriteria, kBootstrap, kHierarchy, kBench, kDraw };

// All that the options ask for, in the engine's terms.
struct FitPlan {
  ReadOptions reading;
  SearchOptions search = {};
  std::string start_file = {};
  bool report = false;
  bool quote_rows = false;
};

struct FitOption {
  template <class... Values>
  using MemberOf = std::variant<Values FitOptions::*...>;

  const char* name;             // On the command line, without the dashes.
  const char* value_name = "";  // In the help. A switch has none.
  std::string help = {};        // Without any, the command line does not have the option.
  std::vector<Task> tasks;      // Those that use it. Any other refuses it.
  MemberOf<bool, uint64_t, std::optional<uint64_t>, std::optional<double>, std::string, std::vector<std::string>>
      member;
  uint64_t least = 0;  // These two bound a whole number.
  uint64_t most = UINT64_MAX;
  bool is_word = false;  // One of a few words in lower case, which the command line takes in any case.
  // Called, in the table's order, only if the member is not at its default. Throws UsageError for a bad value.
  void (*apply)(const FitOptions& given, FitPlan& plan);

  bool is_used_by(Task task) const;
  // Throws UsageError for a whole number that is out of bounds.
  [[noreturn]] void refuse_number(std::string_view number) const;
};

const std::vector<FitOption>& fit_option_table();
const FitOption* find_fit_option(std::string_view name);  // Null if there is none.

// Checks the options, and throws UsageError for one that is wrong, or that the task has no use for. `reading` has its
// threads settled. With a `saved` model, its choices and its columns' types stand where none are given.
FitPlan plan_of(Task task, const FitOptions& given, ReadOptions reading, const Model* saved = nullptr);

}  // namespace sortal
