// Exact fractions, so that 0.4 - 0.1 equals 0.3. Overflow and division by zero throw a Fault.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace sortal::decide {

class Rational {
 public:
  Rational() = default;
  explicit Rational(int64_t whole) : numerator_(whole) {}

  // Digits, with an optional fraction and exponent: 12, 0.25, 1e-3.
  static Rational from_decimal(std::string_view text);

  bool is_whole() const { return denominator_ == 1; }
  int64_t numerator() const { return numerator_; }
  double to_double() const { return static_cast<double>(numerator_) / static_cast<double>(denominator_); }
  // A decimal where one is exact, else a fraction such as 1/3.
  std::string text() const;

  Rational operator+(Rational other) const;
  Rational operator-(Rational other) const { return *this + -other; }
  Rational operator*(Rational other) const;
  Rational operator/(Rational other) const;
  Rational operator-() const;
  bool operator==(const Rational&) const = default;
  std::strong_ordering operator<=>(Rational other) const;

 private:
  __extension__ using Wide = __int128;
  static Rational reduced(Wide numerator, Wide denominator);

  int64_t numerator_ = 0;
  int64_t denominator_ = 1;  // Positive, with no factor in common with the numerator.
};

}  // namespace sortal::decide
