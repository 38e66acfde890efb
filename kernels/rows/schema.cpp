#include "kernels/rows/schema.h"

#include "kernels/base/special_functions.h"

namespace sortal {

namespace {

// Above this, the Poisson score of a cell loses too many digits as a float, and the normal code is as short.
constexpr double kLargestPoissonCount = 4096;

}  // namespace

const char* name_of(CodeKind kind) {
  constexpr const char* kNames[] = {"categorical", "normal", "log-normal", "poisson", "bins"};
  return kNames[static_cast<size_t>(kind)];
}

size_t Schema::add_categorical(size_t values) {
  Column column;
  column.categories = add_categorical_feature(values);
  column.codes.push_back({CodeKind::kCategorical, {add_term(Family::kCategorical, column.categories)}});
  columns_.push_back(std::move(column));
  return columns_.size() - 1;
}

size_t Schema::add_numeric(NumericScale scale) {
  Column column;
  std::vector<uint32_t> flag_terms;
  if (scale.spike) {
    column.flag = add_categorical_feature(2);
    flag_terms.push_back(add_term(Family::kCategorical, column.flag));
  }
  const auto add_code = [&](CodeKind kind, Family family, uint32_t feature) {
    column.codes.push_back({kind, flag_terms});
    column.codes.back().terms.push_back(add_term(family, feature));
  };
  column.linear = add_real_feature(false);
  add_code(CodeKind::kNormal, Family::kNormal, column.linear);
  if (scale.has_log) {
    column.logarithm = add_real_feature(true);
    add_code(CodeKind::kLogNormal, Family::kNormal, column.logarithm);
  }
  if (scale.range.counts && scale.range.high <= kLargestPoissonCount &&
      scale.range.high <= kLinearSpreads * scale.spread) {
    add_code(CodeKind::kPoisson, Family::kPoisson, column.linear);
  }
  column.categories = add_categorical_feature(scale.bins());
  column.codes.push_back({CodeKind::kBins, {add_term(Family::kCategorical, column.categories)}});
  column.scale = std::move(scale);
  columns_.push_back(std::move(column));
  return columns_.size() - 1;
}

uint32_t Schema::add_categorical_feature(size_t values) {
  categorical_.push_back({static_cast<uint32_t>(values), static_cast<uint32_t>(slots()),
                          static_cast<uint32_t>(row_bytes_),
                          log_gamma(0.5 * static_cast<double>(values)) - static_cast<double>(values) * log_gamma(0.5)});
  prior_.insert(prior_.end(), values, 0.5);
  prior_.push_back(0.5 * static_cast<double>(values));
  row_bytes_ += categorical_.back().wide() ? 2 : 1;
  return categorical_.size() - 1;
}

uint32_t Schema::add_real_feature(bool logarithm) {
  real_.push_back({static_cast<uint32_t>(columns_.size()), static_cast<uint32_t>(slots()),
                   static_cast<uint32_t>(row_bytes_), logarithm});
  prior_.insert(prior_.end(), 3, 1.0);
  row_bytes_ += sizeof(float);
  return real_.size() - 1;
}

uint32_t Schema::add_term(Family family, uint32_t feature) {
  terms_.push_back({family, feature});
  return terms_.size() - 1;
}

}  // namespace sortal
