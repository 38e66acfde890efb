// A gate is the probability of each class before a row's cells are seen.
#pragma once

#include <memory>

#include "kernels/base/statistics.h"
#include "kernels/simd/class_tables.h"

namespace sortal {

enum class Objective : uint8_t { kMixture, kPartition };

// What a gate needs to know of the sizes of some classes. It adds up over classes.
struct Sizes {
  double classes = 0;
  double mass = 0;
  double log_gammas = 0;  // The sum of size_nats().
};

// lgamma(mass + 1/2) - lgamma(1/2)
double size_nats(double mass);

class Gate {
 public:
  virtual ~Gate() = default;
  // The length of the number of classes and of each row's class, before any bits back.
  virtual double nats(const Sizes& sizes, Objective objective) const = 0;
  // Sets the tables' base scores.
  virtual void compile(const Statistics& classes, ClassTables& tables) const = 0;
};

// Each row's class is sent by the paper's equation 10.
std::shared_ptr<const Gate> dirichlet_gate();

}  // namespace sortal
