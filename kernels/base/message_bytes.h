// Plain values as bytes, for another process or a later run of the same build.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace sortal {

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

}  // namespace sortal
