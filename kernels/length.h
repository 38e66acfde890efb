// The length of the message, in nats, from statistics alone.
#pragma once

#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "kernels/background/background.h"
#include "kernels/base/statistics.h"
#include "kernels/roles.h"

namespace sortal {

enum class Objective : uint8_t { kMixture, kPartition };

struct Message {
  Objective objective = Objective::kMixture;
  bool all_columns = false;  // Every column by class, and no roles part.
};

inline double to_bits(double nats) { return nats / std::numbers::ln2; }

struct Length {
  double classes = 0;
  double assignments = 0;
  double roles = 0;
  double data = 0;
  double entropy = 0;  // Of fractional memberships: the bits back.

  double total() const { return classes + assignments + roles + data - entropy; }
};

// All that the length needs to know of some classes. It adds up over classes.
struct Costs {
  explicit Costs(const Schema& schema) : terms(schema.terms().size()) {}
  Costs(const Schema& schema, std::span<const double> one_class);
  Costs(const Schema& schema, const Statistics& statistics, const Workers& workers = {});

  void add(const Costs& other, double factor = 1);

  double classes = 0;
  double mass = 0;
  double sizes = 0;           // The sum of lgamma(mass + 1/2) - lgamma(1/2).
  std::vector<double> terms;  // The cost of each term of the schema.

 private:
  void add_classes(const Schema& schema, std::span<const double> values, const Workers& workers);
};

// One class's part of Costs::sizes.
double size_nats(double mass);

struct Scored {
  Length length;
  Roles roles;
};

// The length under the best roles. No class may be empty.
Scored message_length(const Background& background, const Costs& costs, Message message, double entropy = 0);

// The parts `classes` and `assignments` together.
double partition_nats(double classes, double mass, double sizes, Objective objective);

// The column's length by class under its shortest code, and that code.
struct ColumnLength {
  double nats = 0;
  int8_t code = 0;
};
ColumnLength by_class_length(const Background& background, const Costs& costs, size_t column);

// Every column by class, each in its shortest code.
Roles all_by_class(const Background& background, const Costs& costs);

// Marks the items that should take their second code, so that codes and marks together are shortest.
// extra[i] is what item i's second code costs more than its first. Returns the cost of the marks.
double choose_marks(std::span<const double> extra, std::span<const double> flag_nats, std::vector<uint8_t>& marks);

// The length of a sequence with these counts of its possible values: the product of the paper's equation 10.
double code_nats(std::span<const double> counts);

}  // namespace sortal
