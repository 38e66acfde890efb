// The options that say how to read a table, each defined and checked once, for the command line and for set_option().
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/table/read_options.h"

namespace sortal {

struct ReadOption {
  enum class Form : uint8_t { kSwitch, kText, kList };

  const char* name;  // On the command line, without the dashes.
  Form form;
  const char* value_name;
  const char* help;
  // Called if the option is given. A switch has no items, and a text one. Throws UsageError for a bad value.
  void (*apply)(const std::vector<std::string>& items, ReadOptions& options);
  bool for_new_rows = false;  // Whether a BatchReader uses it too.
};

const std::vector<ReadOption>& read_option_table();

}  // namespace sortal
