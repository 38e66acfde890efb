#include "engine/html/graph_layout.h"

#include <algorithm>
#include <cstddef>

namespace sortal {
namespace {

constexpr double kPassingArcHeight = 0.35;
constexpr int kLayoutSweeps = 24;
constexpr double kPullToMiddle = 0.1;  // Keeps a long chain from drifting up or down.

// Each node as early as it can be, and then each that leads somewhere as late as it can be, which shortens the arcs.
std::vector<size_t> columns_of(const Graph& graph) {
  std::vector<Graph::Arc> arcs = graph.arcs;
  std::stable_sort(arcs.begin(), arcs.end(), [](const Graph::Arc& a, const Graph::Arc& b) { return a.from < b.from; });
  std::vector<size_t> columns(graph.nodes.size());
  std::vector<int> pull(graph.nodes.size());
  for (const Graph::Arc& arc : arcs) {
    columns[arc.to] = std::max(columns[arc.to], columns[arc.from] + 1);
    ++pull[arc.from];
    --pull[arc.to];
  }
  for (size_t node = columns.size(); node-- > 0;) {
    size_t latest = SIZE_MAX;
    for (const Graph::Arc& arc : arcs) latest = arc.from == node ? std::min(latest, columns[arc.to] - 1) : latest;
    if (pull[node] > 0) columns[node] = latest;
  }
  return columns;
}

class RowArranger {
 public:
  RowArranger(GraphLayout& layout, size_t nodes)
      : spots_(layout.spots), nodes_(nodes), before_(spots_.size()), after_(spots_.size()) {
    for (size_t spot = 0; spot < spots_.size(); ++spot) {
      columns_.resize(std::max(columns_.size(), spots_[spot].column + 1));
      spots_[spot].row = static_cast<double>(columns_[spots_[spot].column].size());
      columns_[spots_[spot].column].push_back(spot);
    }
    for (const std::vector<size_t>& route : layout.routes) {
      for (size_t i = 1; i < route.size(); ++i) {
        before_[route[i]].push_back(route[i - 1]);
        after_[route[i - 1]].push_back(route[i]);
      }
    }
  }

  void arrange() {
    std::vector<GraphLayout::Spot> best = spots_;
    size_t fewest = SIZE_MAX;
    for (int sweep = 0; sweep < kLayoutSweeps; ++sweep) {
      const bool forward = sweep % 2 == 0;
      for (size_t i = 0; i < columns_.size(); ++i)
        settle(columns_[forward ? i : columns_.size() - 1 - i], forward, !forward, true);
      if (const size_t count = crossings(); count < fewest) {
        fewest = count;
        best = spots_;
      }
    }
    spots_ = best;
    for (std::vector<size_t>& column : columns_)
      std::sort(column.begin(), column.end(), [&](size_t a, size_t b) { return spots_[a].row < spots_[b].row; });
    for (int sweep = 0; sweep < kLayoutSweeps; ++sweep) {
      for (std::vector<size_t>& column : columns_) settle(column, true, true, false);
    }
  }

 private:
  double height_of(size_t spot) const { return spot < nodes_ ? 1 : kPassingArcHeight; }

  // Puts each spot as near to the mean of its neighbours as the others in its column allow.
  void settle(std::vector<size_t>& column, bool by_before, bool by_after, bool reorder) {
    for (const size_t spot : column) {
      std::vector<size_t> neighbours = by_before ? before_[spot] : std::vector<size_t>();
      if (by_after) neighbours.insert(neighbours.end(), after_[spot].begin(), after_[spot].end());
      if (!neighbours.empty()) spots_[spot].row = 0;
      for (const size_t other : neighbours)
        spots_[spot].row += spots_[other].row / static_cast<double>(neighbours.size());
    }
    for (const size_t spot : column) spots_[spot].row *= 1 - kPullToMiddle;
    if (reorder)
      std::stable_sort(column.begin(), column.end(), [&](size_t a, size_t b) { return spots_[a].row < spots_[b].row; });
    // Less the room that those above need, the rows must not fall: pool adjacent violators.
    struct Block {
      double sum = 0;
      double count = 0;
    };
    std::vector<Block> blocks;
    std::vector<double> offsets;
    double top = 0;
    for (const size_t spot : column) {
      Block block{spots_[spot].row - offsets.emplace_back(top + height_of(spot) / 2), 1};
      top += height_of(spot);
      for (; !blocks.empty() && blocks.back().sum / blocks.back().count > block.sum / block.count; blocks.pop_back())
        block = {block.sum + blocks.back().sum, block.count + blocks.back().count};
      blocks.push_back(block);
    }
    size_t place = 0;
    for (const Block& block : blocks) {
      for (const size_t end = place + static_cast<size_t>(block.count); place < end; ++place)
        spots_[column[place]].row = block.sum / block.count + offsets[place];
    }
  }

  size_t crossings() const {
    size_t count = 0;
    for (const std::vector<size_t>& column : columns_) {
      std::vector<double> ends;  // Of the arcs from the spots above.
      for (const size_t spot : column) {
        for (const size_t next : after_[spot])
          count += std::count_if(ends.begin(), ends.end(), [&](double row) { return row > spots_[next].row; });
        for (const size_t next : after_[spot]) ends.push_back(spots_[next].row);
      }
    }
    return count;
  }

  std::vector<GraphLayout::Spot>& spots_;
  size_t nodes_;
  std::vector<std::vector<size_t>> before_;
  std::vector<std::vector<size_t>> after_;
  std::vector<std::vector<size_t>> columns_;
};

void place_subtree(const std::vector<std::vector<size_t>>& children, size_t node, GraphLayout& layout, double& leaves) {
  for (const size_t child : children[node]) {
    layout.spots[child].column = layout.spots[node].column + 1;
    place_subtree(children, child, layout, leaves);
  }
  layout.spots[node].row =
      children[node].empty() ? leaves++
                             : (layout.spots[children[node].front()].row + layout.spots[children[node].back()].row) / 2;
}

}  // namespace

GraphLayout layered_layout(const Graph& graph) {
  GraphLayout layout;
  const std::vector<size_t> columns = columns_of(graph);
  for (const size_t column : columns) layout.spots.push_back({column, 0});
  std::vector<std::vector<size_t>> trunks(graph.nodes.size());  // The long arcs from one node share their spots.
  for (const Graph::Arc& arc : graph.arcs) {
    std::vector<size_t>& trunk = trunks[arc.from];
    const size_t passed = columns[arc.to] - columns[arc.from] - 1;
    while (trunk.size() < passed) {
      trunk.push_back(layout.spots.size());
      layout.spots.push_back({columns[arc.from] + trunk.size(), 0});
    }
    std::vector<size_t>& route = layout.routes.emplace_back(1, arc.from);
    route.insert(route.end(), trunk.begin(), trunk.begin() + static_cast<std::ptrdiff_t>(passed));
    route.push_back(arc.to);
  }
  RowArranger(layout, graph.nodes.size()).arrange();
  return layout;
}

GraphLayout tree_layout(const Graph& tree) {
  GraphLayout layout;
  layout.spots.resize(tree.nodes.size());
  std::vector<std::vector<size_t>> children(tree.nodes.size());
  for (const Graph::Arc& arc : tree.arcs) {
    children[arc.from].push_back(arc.to);
    layout.routes.push_back({arc.from, arc.to});
  }
  double leaves = 0;
  if (!tree.nodes.empty()) place_subtree(children, 0, layout, leaves);
  return layout;
}

}  // namespace sortal
