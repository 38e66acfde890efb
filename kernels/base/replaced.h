// Sets a variable until the end of a scope, however that ends.
#pragma once

#include <utility>

namespace sortal {

template <class Value>
class Replaced {
 public:
  Replaced(Value& variable, Value value) : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Replaced(const Replaced&) = delete;
  Replaced& operator=(const Replaced&) = delete;
  ~Replaced() { variable_ = std::move(before_); }

 private:
  Value& variable_;
  Value before_;
};

}  // namespace sortal
