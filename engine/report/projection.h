// A few directions in which to look at a sample of rows: the discriminant axes of their groups and, where there are
// too few of those, the principal components within groups.
#pragma once

#include <span>
#include <vector>

namespace sortal {

struct MapProjection {
  bool discriminant = false;
  std::vector<double> places;        // Of each row.
  std::vector<double> correlations;  // Of each feature with the places.
};

// `cells` has the features of one row after another, each with mean 0 and a variance of about 1 or less. Groups are
// numbered from 0. Gives up to `most` axes, of which only the first two may be principal components.
std::vector<MapProjection> project_rows(std::span<const double> cells, std::span<const size_t> groups,
                                        std::span<const double> weights, size_t most);

}  // namespace sortal
