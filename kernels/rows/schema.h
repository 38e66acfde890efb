// The columns that take part in the message, and the codes that each may use.
//
// A column is stored as one or more features. A term is the cost of one feature in one class, under one family of
// distributions. A code is one way to send the column by class: a set of terms. A categorical column has one of each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/rows/numeric_scale.h"

namespace sortal {

inline constexpr size_t kMaxValues = 65535;  // In one categorical column.
inline constexpr size_t kMaxClasses = 16384;

// Cells are codes below `values`; the code `values` itself means missing.
struct CategoricalFeature {
  uint32_t values = 0;
  uint32_t slot = 0;                          // Statistics: one count for each value from here on, then their sum.
  uint32_t offset = 0;                        // Bytes for each row that come before this feature in a block.
  double empty_nats = 0;                      // lgamma(Q/2) - Q lgamma(1/2), which makes the cost of an empty class 0.
  bool wide() const { return values > 255; }  // Two bytes a cell, not one.
};

// Cells are floats; NaN means missing, or the column's spike.
struct RealFeature {
  uint32_t column = 0;
  uint32_t slot = 0;  // Statistics: count, sum, sum of squares.
  uint32_t offset = 0;
  bool logarithm = false;
};

enum class Family : uint8_t { kCategorical, kNormal, kPoisson };

struct Term {
  Family family = Family::kCategorical;
  uint32_t feature = 0;  // Among the categorical features for kCategorical, else among the real ones.
};

enum class CodeKind : uint8_t { kCategorical, kNormal, kLogNormal, kPoisson, kBins };
const char* name_of(CodeKind kind);

struct Code {
  CodeKind kind = CodeKind::kCategorical;
  std::vector<uint32_t> terms;
};

struct Column {
  static constexpr uint32_t kNone = UINT32_MAX;

  std::optional<NumericScale> scale;  // Absent for a categorical column.
  uint32_t categories = kNone;        // The categorical feature with the column's values, or its bins.
  uint32_t flag = kNone;              // The categorical feature that is 1 at the spike, else 0.
  uint32_t linear = kNone;            // The real feature with standard values.
  uint32_t logarithm = kNone;         // The real feature with standard logarithms.
  std::vector<Code> codes;
};

class Schema {
 public:
  // Each returns the number of the new column.
  size_t add_categorical(size_t values);
  size_t add_numeric(NumericScale scale);

  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<CategoricalFeature>& categorical() const { return categorical_; }
  const std::vector<RealFeature>& real() const { return real_; }
  const std::vector<Term>& terms() const { return terms_; }
  size_t row_bytes() const { return row_bytes_; }

  // The statistics of one class are this many numbers. Slot 0 is its mass.
  size_t slots() const { return prior_.size(); }
  // For each slot: 1/2 for the count of a value, Q/2 for the sum of Q counts, and 1 for the rest.
  const std::vector<double>& prior() const { return prior_; }

 private:
  uint32_t add_categorical_feature(size_t values);
  uint32_t add_real_feature(bool logarithm);
  uint32_t add_term(Family family, uint32_t feature);

  std::vector<Column> columns_;
  std::vector<CategoricalFeature> categorical_;
  std::vector<RealFeature> real_;
  std::vector<Term> terms_;
  std::vector<double> prior_{1.0};
  size_t row_bytes_ = 0;
};

}  // namespace sortal
