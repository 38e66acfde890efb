// What the components of a sparse column have in common: a Dirichlet prior that is learnt from two numbers.
#pragma once

#include "kernels/families.h"

namespace sortal {

// An item's pseudocount is `strength` times how common it is, to the power of `lean` / 2. Any lean above 0 makes the
// message state the items' levels.
struct ItemPrior {
  static constexpr size_t kLeans = 3;

  bool learnt = false;  // If not, it is the paper's, and is never refitted.
  size_t lean = 0;
  double strength = 0.5;
};

inline constexpr const char* kItems = "items";

class ItemComponent : public Component {
 public:
  const ItemPrior& prior() const { return prior_; }
  virtual std::shared_ptr<const ItemComponent> with_prior(ItemPrior prior) const = 0;
  // For each item. A pattern's first item has the consensus.
  virtual std::vector<double> pseudocounts() const = 0;

  const char* family() const final { return kItems; }
  bool joint() const final { return true; }
  Record save() const final;
  void add_costs(ClassSums sums, CodeList codes, double* costs) const final;
  double close(const Background& background, double classes, std::span<double> costs) const final;
  ComponentPtr refit(const Background& background, const Classes& classes, Refit depth) const final;
  Marginal marginal(uint32_t code, ClassSums sums) const final;

 protected:
  // The points of locate() have this many coordinates. Each item adds to one of them, with a random sign.
  static constexpr size_t kCoordinates = 256;
  static void add_coordinate(uint32_t item, double value, float* point);

  ItemComponent(const Schema& schema, const char* code_name);

  const SparseLayout& layout() const { return *schema().sparse(); }
  virtual double class_nats(ClassSums sums) const = 0;
  // `counts` has the number of items at each level.
  void price_levels(std::vector<double> counts);

  ItemPrior prior_;

 private:
  double prior_nats() const;

  double level_nats_ = 0;
};

// The component of the schema's sparse column, under the paper's prior.
std::shared_ptr<const ItemComponent> item_component(const Schema& schema);
// That of a structure which has a sparse column.
const ItemComponent& item_component_of(const Structure& structure);

Family items_family();

}  // namespace sortal
