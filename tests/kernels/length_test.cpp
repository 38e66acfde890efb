// The message length against the paper's equations and against enumeration.
#include "kernels/length.h"

#include <bit>

#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

// Equation 10, one value after another.
class SequenceCoder {
 public:
  explicit SequenceCoder(size_t values) : counts_(values) {}

  double send(size_t value) {
    const double nats = -std::log((counts_[value] + 0.5) / (total_ + static_cast<double>(counts_.size()) / 2));
    counts_[value] += 1;
    total_ += 1;
    return nats;
  }

 private:
  std::vector<double> counts_;
  double total_ = 0;
};

std::vector<double> flag_lengths(size_t items) {
  std::vector<double> lengths;
  for (size_t marked = 0; marked <= items; ++marked) {
    SequenceCoder coder(2);
    lengths.push_back(0);
    for (size_t item = 0; item < items; ++item) lengths.back() += coder.send(item < marked ? 1 : 0);
  }
  return lengths;
}

double shortest_of_all_subsets(const std::vector<double>& extra) {
  const std::vector<double> flags = flag_lengths(extra.size());
  double shortest = INFINITY;
  for (uint32_t subset = 0; subset < 1U << extra.size(); ++subset) {
    double nats = flags[std::popcount(subset)];
    for (size_t item = 0; item < extra.size(); ++item) nats += (subset >> item & 1) != 0 ? extra[item] : 0;
    shortest = std::min(shortest, nats);
  }
  return shortest;
}

}  // namespace

TEST_CASE("the closed form equals the product of equation 10 in any order of the rows") {
  const TableShape shape{.rows = 300, .classes = 5, .values = {2, 3, 7, 300}, .missing = 0.1};
  const Counted counted(shape);
  const Structure structure = paper_structure(counted.table.shared_schema());
  const Costs costs(structure, counted.statistics);
  const Length partition = message_length(counted.background, structure, costs, {Objective::kPartition, true}).length;
  const Length mixture = message_length(counted.background, structure, costs, {Objective::kMixture, true}).length;
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const PlainTable plain = counted.plain.select(shuffled_rows(shape.rows, Random(seed)));
    SequenceCoder classes(shape.classes);
    double assignments = 0;
    for (const Label label : plain.labels) assignments += classes.send(label);
    double data = 0;
    for (size_t column = 0; column < shape.values.size(); ++column) {
      std::vector<SequenceCoder> coders(shape.classes, SequenceCoder(shape.values[column]));
      for (size_t row = 0; row < shape.rows; ++row) {
        const size_t code = plain.codes[column][row];
        if (code < shape.values[column]) data += coders[plain.labels[row]].send(code);
      }
    }
    CHECK(partition.data == Approx(data).epsilon(1e-12));
    CHECK(mixture.total() == Approx(std::log(5) + assignments + data).epsilon(1e-12));
    CHECK(partition.total() == Approx(mixture.total() - std::log(120)).epsilon(1e-12));
  }
}

TEST_CASE("choose_marks finds the shortest of all subsets") {
  Random random(1);
  for (size_t trial = 0; trial < 200; ++trial) {
    std::vector<double> extra(1 + trial % 9);
    const double centre = draw_normal(random);
    for (double& nats : extra) nats = centre + 2 * draw_normal(random);
    std::vector<uint8_t> marks;
    double nats = choose_marks(extra, flag_lengths(extra.size()), marks);
    for (size_t item = 0; item < extra.size(); ++item) nats += marks[item] * extra[item];
    REQUIRE(nats == Approx(shortest_of_all_subsets(extra)).margin(1e-12));
  }
}

TEST_CASE("message_length takes the shortest of all roles") {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Counted counted(
        {.rows = 40, .values = {2, 2, 3, 4, 5}, .numbers = kEveryKindOfNumber, .distinctness = 0.4, .seed = seed});
    const Structure structure = paper_structure(counted.table.shared_schema());
    const Costs costs(structure, counted.statistics);
    const CodeLengths codes(counted.background, structure, costs);
    double nats = counted.background.flat_flag_nats;
    std::vector<double> extra;
    for (const ColumnBackground& column : counted.background.columns) {
      nats += column.nats;
      double shortest = INFINITY;
      for (const int32_t code : structure.choices(extra.size())) shortest = std::min(shortest, codes.nats[code]);
      extra.push_back(shortest - column.nats);
    }
    const Length length = message_length(counted.background, structure, costs, {}).length;
    CHECK(length.roles + length.data == Approx(nats + shortest_of_all_subsets(extra)).epsilon(1e-12));
  }
}

}  // namespace sortal::testing
