// The joint distribution of some categorical columns within one class, as a chain of conditional tables.
// A node's parents all lie in the family of one earlier node, its host. The families therefore form a junction tree,
// and a sum over missing cells is exact in one sweep. A Chow-Liu forest is the case of at most one parent.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/random.h"
#include "kernels/rows/table.h"

namespace sortal {

struct Network {
  struct Node {
    uint32_t feature = 0;
    std::vector<uint32_t> parents;  // Earlier nodes.
    // For each cell of the family: P(value | parents). The value runs fastest, then the first parent's, and so on.
    std::vector<double> probabilities = {};
  };

  // A combination of values whose probability the maximum-entropy distribution must match.
  struct Constraint {
    static constexpr int16_t kAny = -1;

    uint32_t node = 0;
    std::vector<int16_t> values;  // For the node and then each of its parents.
    double share = 0;
  };

  std::vector<Node> nodes;
  // Without any, each table follows equation 10 on its own counts. With some, the tables are those of the greatest
  // entropy that match them and each column's own frequencies.
  std::vector<Constraint> constraints;
};

// The cells of one node's table.
struct NodeCells {
  std::vector<uint32_t> members;  // The node, and then its parents.
  std::vector<uint32_t> radices;
  size_t size = 1;
  size_t first = 0;  // Among the cells of all nodes.
  uint32_t host = 0;
  std::vector<uint8_t> digits;      // [cell][member]
  std::vector<uint16_t> from_host;  // For each cell of the host: this node's cell over its own values.

  size_t values() const { return radices[0]; }
};

// Throws InputError if the network breaks the rules above.
std::vector<NodeCells> lay_out(const Schema& schema, const Network& network);

// Throws InputError unless the tables and constraints fit the cells.
void check_tables(const Network& network, const std::vector<NodeCells>& cells);

// A network as two lists of numbers. The first has the number of nodes; for each, its feature, the number of its
// parents, those, and the size of its table; the number of constraints; and for each, its node and its values.
void append_network(const Network& network, std::vector<double>& links, std::vector<double>& probabilities);
// Takes one from the front of both. Throws InputError.
Network take_network(std::span<const double>& links, std::span<const double>& probabilities);

// A bit for each row of the tile that misses a cell of the network.
uint64_t incomplete_rows(const Network& network, const Block& block, size_t start);

// Exact inference. One object serves one thread.
class NetworkSums {
 public:
  static constexpr int32_t kMissing = -1;

  // Both must outlive this object.
  NetworkSums(const Network& network, const std::vector<NodeCells>& cells);

  // For each node: its value, or kMissing.
  std::span<int32_t> values() { return values_; }
  // Takes the values from a row. Returns whether any is missing.
  bool hold(const Block& block, size_t row);

  // Of the values that are known.
  double log_probability();
  // Draws the missing values from their joint distribution given the others. Returns the log of that probability.
  double complete(Random& random);
  // The same for a row, with draws that follow from its known cells, so that they do not depend on where it lies.
  double complete_row(const Block& block, size_t row);
  // The cell of a node whose family is known.
  size_t cell(size_t node) const { return parents_cell(node) + values_[node]; }

 private:
  // The node's cell with its own value 0, or -1 if a parent is missing.
  int64_t parents_cell(size_t node) const;
  double eliminate(size_t node);

  const Network* network_;
  const std::vector<NodeCells>* cells_;
  std::vector<int32_t> values_;
  std::vector<int64_t> parents_cells_;
  std::vector<double> potentials_;  // Of the nodes that have a missing member.
  std::vector<double> message_;
};

}  // namespace sortal
