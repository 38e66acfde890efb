// How the parts of a mixture touch one another, measured on a sample of rows.
#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "kernels/rows/shards.h"
#include "search/options.h"

namespace sortal {

struct Border {
  double links() const { return links_out + links_in; }
  double height() const { return weighted_height / links(); }
  // Far rows have nearest rows too, but are no row's nearest.
  bool mutual() const { return links_in > 0 && links_out > 0; }
  double room() const { return weighted_room / links(); }
  void add(const Border& other) {
    *this = {links_out + other.links_out, links_in + other.links_in, weighted_height + other.weighted_height,
             weighted_room + other.weighted_room};
  }

  double links_out = 0;  // From this side's rows to those of their nearest rows that lie on the other.
  double links_in = 0;
  // The lowest density between the two sides as a share of the lower peak, times the links.
  double weighted_height = 0;
  // A row's room is the log of the squared distance to the last of its nearest. This sums it over the links.
  double weighted_room = 0;
};

// A part, or several that have been joined.
struct Region {
  double mass = 0;                 // In the whole table.
  double links = 0;                // All that end here, its own among them.
  double links_between_parts = 0;  // Of its own.
  double least_room = INFINITY;    // Of the rows of one of its parts, on average.
  std::vector<double> centre;
  std::map<Label, Border> borders;
};

// One region for each part. Every process of `rows` must call it, and gets the same.
std::vector<Region> survey_parts(const Shards& rows, const Structure& structure, const Statistics& parts,
                                 uint64_t most_rows, uint64_t seed);

}  // namespace sortal
