// What the processes that read one table tell each other: plain values, and their failures.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/base/collective.h"
#include "kernels/base/message_bytes.h"

namespace sortal {

// Runs work that makes no collective call. If it throws in any process, all throw what the lowest such process threw.
void together(Collective& collective, const std::function<void()>& work);

// The text of the lowest process that has any.
std::string first_text(Collective& collective, std::string text);

// Each process's value, by rank.
template <class Value>
std::vector<Value> gather_values(Collective& collective, const Value& value) {
  if (collective.size() == 1) return {value};
  MessageWriter writer;
  writer.put(value);
  std::vector<Value> values;
  for (const std::string& bytes : collective.all_gather(writer.take())) {
    values.push_back(MessageReader(bytes).get<Value>());
  }
  return values;
}

}  // namespace sortal
