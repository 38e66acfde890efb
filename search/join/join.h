// Joins the parts of a mixture into classes, and the classes into coarser levels.
#pragma once

#include <vector>

#include "search/join/borders.h"

namespace sortal {

// Parts that only mend the shape of a class grow in number with the rows. Those of a mixture that fits do not.
enum class Stability : uint8_t { kUnknown, kSameOnFewerRows, kSameOnMoreRows };

// Regions that are joined two at a time, those whose links most exceed chance first.
class Joining {
 public:
  explicit Joining(std::vector<Region> parts);

  // Joins neighbours with many links and no valley, such as a core and its tails.
  void join_indistinct();
  // Joins neighbours with many links and a shallow valley.
  void join_close();
  // Joins the pieces of a long class, which have few links and next to no valley.
  void join_chains();
  // These two join regions even across a valley.
  void join_smaller_than(double share);
  void join_down_to(size_t groups);

  size_t groups() const { return open_.size(); }
  // Of the links: those that stay within a group.
  double share_within() const;
  // For each part: its group, numbered by mass.
  std::vector<Label> group_of() const;

 private:
  struct Pair {
    Label a;
    Label b;
    Border border;
    double affinity;  // The links over those that chance would give.
  };

  // Returns false if no pair of neighbours is allowed.
  template <class Allowed>
  bool join_best(const Allowed& allowed);
  void join_all(double shallow, double flat);
  // Between a value for many dimensions and one for two.
  double by_dimensions(double in_many, double in_two) const;
  void join_nearest(Label region);
  void join(Label a, Label b);
  Label smallest() const;

  std::vector<Region> regions_;
  std::vector<Label> open_;
  std::vector<Label> region_of_;
  double links_ = 0;
  double mass_ = 0;
};

// Fills `class_of` and `levels`. Every process of `rows` must call it.
void join_parts(const Shards& rows, const SearchOptions& options, Stability stability, SearchResult& found);

}  // namespace sortal
