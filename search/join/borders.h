// How the parts of a mixture touch one another, measured on a sample of rows.
#pragma once

#include <map>
#include <vector>

#include "kernels/rows/shards.h"
#include "search/options.h"

namespace sortal {

struct Border {
  double links() const { return links_out + links_in; }
  double height() const { return weighted_height / links(); }

  double links_out = 0;  // From this side's rows to those of their nearest rows that lie on the other.
  double links_in = 0;
  // The lowest density between the two sides as a share of the lower peak, times the links.
  double weighted_height = 0;
};

// A part, or several that have been joined.
struct Region {
  double mass = 0;   // In the whole table.
  double links = 0;  // All that end here, its own among them.
  std::vector<double> centre;
  std::map<Label, Border> borders;
};

// One region for each part. Every process of `rows` must call it, and gets the same.
std::vector<Region> survey_parts(const Shards& rows, const Structure& structure, const Statistics& parts,
                                 uint64_t most_rows, uint64_t seed);

}  // namespace sortal
