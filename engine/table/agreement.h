// What the processes that read one table tell each other: plain values, and their failures.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kernels/base/collective.h"

namespace sortal {

// Runs work that makes no collective call. If it throws in any process, all throw what the lowest such process threw.
void together(Collective& collective, const std::function<void()>& work);

// The text of the lowest process that has any.
std::string first_text(Collective& collective, std::string text);

class MessageWriter {
 public:
  template <class Value>
  void put(const Value& value) {
    if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else if constexpr (requires { value.second; }) {
      put(value.first);
      put(value.second);
    } else {
      static_assert(std::is_trivially_copyable_v<Value>);
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Any container that was put can be got as a vector.
class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : bytes_(bytes) {}

  template <class Value>
  Value get() {
    Value value{};
    if constexpr (requires { value.size(); }) {
      value.resize(get<size_t>());
      for (auto& item : value) item = get<typename Value::value_type>();
    } else if constexpr (requires { value.second; }) {
      value.first = get<typename Value::first_type>();
      value.second = get<typename Value::second_type>();
    } else {
      std::memcpy(&value, bytes_.data(), sizeof value);
      bytes_.remove_prefix(sizeof value);
    }
    return value;
  }

 private:
  std::string_view bytes_;
};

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
