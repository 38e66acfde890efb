#include "engine/decide/language/rational.h"

#include <algorithm>
#include <utility>

#include "engine/decide/source.h"

namespace sortal::decide {
namespace {

[[noreturn]] void overflow() {
  throw Fault("arithmetic overflow: numbers are exact fractions of up to 18 digits. Use fewer digits or other units.");
}

}  // namespace

Rational Rational::reduced(Wide numerator, Wide denominator) {
  if (denominator == 0) throw Fault("division by zero. Test the divisor first, as in X =\\= 0.");
  Wide divisor = numerator;
  for (Wide rest = denominator; rest != 0;) divisor = std::exchange(rest, divisor % rest);
  if ((divisor < 0) != (denominator < 0)) divisor = -divisor;
  numerator /= divisor;
  denominator /= divisor;
  if (numerator > INT64_MAX || numerator < -INT64_MAX || denominator > INT64_MAX) overflow();
  Rational result(static_cast<int64_t>(numerator));
  result.denominator_ = static_cast<int64_t>(denominator);
  return result;
}

Rational Rational::from_decimal(std::string_view text) {
  const size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  std::string_view digits = text.substr(0, exponent_at);
  int64_t exponent = 0;
  for (const char digit : text.substr(exponent_at)) {
    if (digit >= '0' && digit <= '9') exponent = std::min<int64_t>(exponent * 10 + (digit - '0'), 1000);
  }
  if (text.find('-') != std::string_view::npos) exponent = -exponent;
  if (const size_t point = digits.find('.'); point != std::string_view::npos) {
    digits = digits.substr(0, digits.find_last_not_of('0') + 1);
    exponent -= static_cast<int64_t>(digits.size() - point - 1);
  }
  Wide whole = 0;
  for (const char digit : digits) {
    if (digit != '.') whole = whole * 10 + (digit - '0');
    if (whole > INT64_MAX) overflow();
  }
  Rational result(static_cast<int64_t>(whole));
  for (; exponent > 0 && whole != 0; --exponent) result = result * Rational(10);
  for (; exponent < 0 && whole != 0; ++exponent) result = result / Rational(10);
  return result;
}

std::string Rational::text() const {
  constexpr int64_t kDecimalScale = 1'000'000'000'000'000'000;
  if (is_whole()) return std::to_string(numerator_);
  if (kDecimalScale % denominator_ != 0) return fmt::format("{}/{}", numerator_, denominator_);
  const int64_t size = numerator_ < 0 ? -numerator_ : numerator_;
  std::string text = fmt::format("{}{}.{:018}", numerator_ < 0 ? "-" : "", size / denominator_,
                                 size % denominator_ * (kDecimalScale / denominator_));
  return text.erase(text.find_last_not_of('0') + 1);
}

Rational Rational::operator+(Rational other) const {
  return reduced(Wide{numerator_} * other.denominator_ + Wide{other.numerator_} * denominator_,
                 Wide{denominator_} * other.denominator_);
}

Rational Rational::operator*(Rational other) const {
  return reduced(Wide{numerator_} * other.numerator_, Wide{denominator_} * other.denominator_);
}

Rational Rational::operator/(Rational other) const {
  return reduced(Wide{numerator_} * other.denominator_, Wide{denominator_} * other.numerator_);
}

Rational Rational::operator-() const { return reduced(-Wide{numerator_}, denominator_); }

std::strong_ordering Rational::operator<=>(Rational other) const {
  return Wide{numerator_} * other.denominator_ <=> Wide{other.numerator_} * denominator_;
}

}  // namespace sortal::decide
