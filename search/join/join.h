// Joins the parts of a mixture into classes, and the classes into coarser levels.
#pragma once

#include <vector>

#include "search/join/borders.h"

namespace sortal {

// Regions that are joined two at a time, those whose links most exceed chance first.
class Joining {
 public:
  explicit Joining(std::vector<Region> parts);

  // Joins neighbours that have no valley between them.
  void join_natural();
  // These two join regions even across a valley.
  void join_smaller_than(double share);
  void join_down_to(size_t groups);

  size_t groups() const { return open_.size(); }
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
  void join_nearest(Label region);
  void join(Label a, Label b);
  Label smallest() const;

  std::vector<Region> regions_;
  std::vector<Label> open_;
  std::vector<Label> region_of_;
  double links_ = 0;
  double mass_ = 0;
};

// Fills `class_of` and `levels`. Where more rows gave the search no more parts, the mixture `fits`, and each part is a
// class. Every process of `rows` must call it.
void join_parts(const Shards& rows, const SearchOptions& options, bool fits, SearchResult& found);

}  // namespace sortal
