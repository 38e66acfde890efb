// The length of the message, in nats, from statistics alone.
#pragma once

#include <numbers>
#include <span>
#include <vector>

#include "kernels/background/background.h"
#include "kernels/mixture.h"

namespace sortal {

struct Message {
  Objective objective = Objective::kMixture;
  bool all_columns = false;  // Every column by class, and no roles part.
};

inline double to_bits(double nats) { return nats / std::numbers::ln2; }

struct Length {
  double classes = 0;
  double assignments = 0;
  double roles = 0;  // With what the components take to describe.
  double data = 0;
  double entropy = 0;  // Of fractional memberships: the bits back.

  double total() const { return classes + assignments + roles + data - entropy; }
};

// All that the length needs to know of some classes. Under one structure, it adds up over classes.
struct Costs {
  Costs() = default;  // Of no class.
  Costs(const Structure& structure, OneClass one_class);
  Costs(const Structure& structure, const Statistics& statistics, const Workers& workers = {});

  void add(const Costs& other, double factor = 1);

  Sizes sizes;
  std::vector<double> codes;
};

// The length of the columns under each code of a structure.
struct CodeLengths {
  CodeLengths(const Background& background, const Structure& structure, const Costs& costs);

  // The shortest of the codes that a column may choose among.
  int32_t best_choice(const Structure& structure, size_t column) const;

  std::vector<double> nats;  // With the spike, where the code needs one.
  double description = 0;
};

struct Scored {
  Length length;
  Roles roles;
};

// The length under the best roles. No class may be empty.
Scored message_length(const Background& background, const Structure& structure, const Costs& costs, Message message,
                      double entropy = 0);

// The same, from statistics, among which empty classes are passed over.
Scored message_length(const Background& background, const Structure& structure, const Statistics& statistics,
                      Message message, double entropy = 0);

// Marks the items that should take their second code, so that codes and marks together are shortest.
// extra[i] is what item i's second code costs more than its first. Returns the cost of the marks.
double choose_marks(std::span<const double> extra, std::span<const double> flag_nats, std::vector<uint8_t>& marks);

// The length of a sequence with these counts of its possible values: the product of the paper's equation 10.
double code_nats(std::span<const double> counts);

}  // namespace sortal
