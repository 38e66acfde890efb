#include "kernels/base/special_functions.h"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

constexpr double kPromisedError = 2e-14;

// The whole promised domain, and the halves that counts give. The size is not a multiple of any vector's.
std::vector<double> special_arguments() {
  std::vector<double> arguments;
  for (int step = 0; step <= 1100; ++step) arguments.push_back(std::pow(10, -3 + 0.03 * step));
  for (int half = 1; half <= 100; ++half) arguments.push_back(half / 2.0);
  for (int half = 4070; half <= 4120; ++half) arguments.push_back(half / 2.0);  // Where the table ends.
  return arguments;
}

std::vector<double> mapped(std::vector<double> values, double (*function)(double)) {
  for (double& value : values) value = function(value);
  return values;
}

double boost_log_gamma(double x) { return boost::math::lgamma(x); }
double boost_digamma(double x) { return boost::math::digamma(x); }
double plain_log(double x) { return std::log(x); }

}  // namespace

TEST_CASE("log_gamma and digamma agree with Boost.Math") {
  const std::vector<double> arguments = special_arguments();
  CHECK(worst_error(mapped(arguments, log_gamma), mapped(arguments, boost_log_gamma)) < kPromisedError);
  CHECK(worst_error(mapped(arguments, digamma), mapped(arguments, boost_digamma)) < kPromisedError);
}

TEST_CASE("map_sum agrees with Boost.Math, in place and at every length") {
  const std::vector<double> halves = mapped(special_arguments(), [](double x) { return x / 2; });
  for (const auto& pair : {std::pair{Function::kLog, &plain_log}, std::pair{Function::kLogGamma, &boost_log_gamma},
                           std::pair{Function::kDigamma, &boost_digamma}}) {
    const std::vector<double> all = mapped(special_arguments(), pair.second);
    on_every_target([&] {
      for (const size_t size : {size_t{0}, size_t{1}, size_t{7}, size_t{8}, size_t{9}, halves.size()}) {
        std::vector<double> truth = halves;
        std::copy_n(all.begin(), size, truth.begin());
        std::vector<double> values = halves;
        map_sum(pair.first, values.data(), halves.data(), std::span(values).first(size));
        CHECK(worst_error(values, truth) < kPromisedError);
      }
    });
  }
}

TEST_CASE("weighted_log_gamma is the plain sum") {
  Random random(1);
  for (const size_t size : {0, 1, 8, 255, 256, 257, 1003}) {
    std::vector<double> counts;
    std::vector<double> weights;
    const std::vector<double> priors(size, 0.5);
    double truth = 0;
    for (size_t i = 0; i < size; ++i) {
      counts.push_back(100 * draw_exponential(random));
      weights.push_back(draw_normal(random));
      truth += weights[i] * boost_log_gamma(counts[i] + 0.5);
    }
    on_every_target([&] { CHECK(std::abs(weighted_log_gamma(counts.data(), priors.data(), weights) - truth) < 1e-9); });
  }
}

}  // namespace sortal::testing
