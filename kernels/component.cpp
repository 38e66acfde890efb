#include "kernels/component.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/background/background.h"
#include "kernels/base/errors.h"

namespace sortal {

const std::vector<double>& recorded(const Record& record, std::string_view key, size_t size) {
  const auto found = record.find(key);
  if (found == record.end() || (size != SIZE_MAX && found->second.size() != size) ||
      !std::all_of(found->second.begin(), found->second.end(), [](double number) { return std::isfinite(number); }))
    throw InputError(fmt::format("a component's '{}' is missing or not valid", key));
  return found->second;
}

std::vector<uint32_t> recorded_numbers(const Record& record, std::string_view key, size_t limit) {
  std::vector<uint32_t> numbers;
  for (const double number : recorded(record, key)) {
    if (number < 0 || number >= static_cast<double>(limit))
      throw InputError(fmt::format("a component's '{}' is out of range", key));
    numbers.push_back(static_cast<uint32_t>(number));
  }
  return numbers;
}

double Component::close(const Background& background, double /*classes*/, std::span<double> costs) const {
  for (uint32_t code = 0; code < codes_.size(); ++code) {
    if (codes_[code].real != Column::kNone) costs[code] += background.density_nats(real_of(code));
  }
  return 0;
}

double Component::row_nats(ClassSums without, ClassSums with, CodeList codes, const Block& /*block*/, size_t /*row*/,
                           double /*weight*/) const {
  std::vector<double> costs(2 * codes_.size());
  add_costs(without, codes, costs.data());
  add_costs(with, codes, costs.data() + codes_.size());
  double nats = 0;
  for (const uint32_t code : codes) nats += costs[codes_.size() + code] - costs[code];
  return nats;
}

void Component::add_common_parts(CodeList codes, const Block& block, std::span<double> log_probabilities) const {
  for (const uint32_t code : codes) {
    if (codes_[code].real == Column::kNone) continue;
    const LogStep step(scale_of(code), real_of(code).logarithm);
    const float* cells = block.cells<float>(real_of(code).offset);
    for (size_t row = 0; row < block.rows(); ++row)
      log_probabilities[row] += std::isnan(cells[row]) ? 0 : step.at(cells[row]);
  }
}

std::vector<double> Component::saved_features() const {
  std::vector<double> features;
  features.reserve(codes_.size());
  for (const Code& code : codes_) features.push_back(code.real);
  return features;
}

void Component::add_real_codes(std::span<const uint32_t> features, const char* name, const char* log_name) {
  for (const uint32_t number : features) {
    const RealFeature& feature = schema_->real()[number];
    codes_.push_back({.column = feature.column, .name = feature.logarithm ? log_name : name, .real = number});
  }
}

}  // namespace sortal
