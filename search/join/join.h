// Joins the parts of a mixture into classes, and the classes into coarser levels.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "search/join/borders.h"

namespace sortal {

// Parts that only mend the shape of a class grow in number with the rows. Those of a mixture that fits do not.
enum class Stability : uint8_t { kUnknown, kSameOnFewerRows, kSameOnMoreRows };

// Regions that are joined two at a time, those with the strongest border first.
class Joining {
 public:
  explicit Joining(std::vector<Region> parts);

  // Joins neighbours with a strong border and no valley at all, such as a core and its tails.
  void join_indistinct();
  // Joins neighbours with a strong border, and fragments to their neighbours. It leaves at least two large groups.
  void join_close();
  // Joins a ring, a crescent or a continuum: groups with weak borders but no deep valley, and a gap all round them.
  // The more `doubt`, the flatter they must be.
  void join_continua(double doubt);
  // These two join regions even across a valley.
  void join_smaller_than(double share);
  void join_down_to(size_t groups);

  size_t groups() const { return open_.size(); }
  // Whether so many links cross between the groups that the nearest rows say little of them.
  bool is_blurred() const;
  // For each part: its group, numbered by mass.
  std::vector<Label> group_of() const;

 private:
  struct Pair {
    Label a;
    Label b;
    Border border;
    double strength;  // The links over those that chance would give, times about the height.
    double lesser_mass;
  };

  // Whether the region that these joints made is one, with a gap all round it.
  bool is_continuum(Label whole, std::span<const Pair> joints, double doubt) const;

  // Returns the pair, if any neighbours are allowed.
  template <class Allowed>
  std::optional<Pair> join_best(const Allowed& allowed);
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
