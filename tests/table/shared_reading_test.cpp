#include <barrier>
#include <catch2/catch.hpp>
#include <thread>

#include "tests/table/reading_fixtures.h"

namespace sortal::testing {
namespace {

struct Meeting {
  explicit Meeting(int size) : barrier(size), parts(size) {}
  std::barrier<> barrier;
  std::vector<std::string> parts;
};

class ThreadCollective : public Collective {
 public:
  ThreadCollective(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}
  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(meeting_.parts.size()); }

  std::vector<std::string> all_gather(std::string bytes) override {
    meeting_.parts[rank_] = std::move(bytes);
    meeting_.barrier.arrive_and_wait();
    std::vector<std::string> parts = meeting_.parts;
    meeting_.barrier.arrive_and_wait();
    return parts;
  }
  void sum(std::span<double> values) override {
    const std::vector<double> all = concatenate(std::vector(values.begin(), values.end()));
    std::fill(values.begin(), values.end(), 0);
    for (size_t i = 0; i < all.size(); ++i) values[i % values.size()] += all[i];
  }

 private:
  Meeting& meeting_;
  int rank_;
};

struct Share {
  std::string columns;  // Or the error.
  std::string rows;
  size_t row_count = 0;
};

// Checks that the processes agree, and that together they hold what one process reads.
std::vector<Share> check_shares(const std::vector<std::string>& paths, const ReadOptions& options, int ranks) {
  Meeting meeting(ranks);
  std::vector<Share> shares(ranks);
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      ThreadCollective collective(meeting, rank);
      try {
        const Dataset data = read_dataset(paths, options, collective);
        shares[rank] = {columns_text(data), rows_text(data), data.table.rows()};
      } catch (const InputError& error) {
        shares[rank].columns = error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::string joined = shares[0].columns;
  for (const Share& share : shares) {
    CHECK(share.columns == shares[0].columns);
    joined += share.rows;
  }
  INFO(ranks << " ranks: " << joined.substr(0, 900));
  CHECK((joined == outcome_of(paths, options, 0)));
  return shares;
}

TEST_CASE("processes hold even shares of one file, under one schema") {
  const TextFile file(mixed_table(12'000, 5));
  ReadOptions options;
  options.weights = GENERATE("", "weight");
  for (const Share& share : check_shares({file.path()}, options, 3))
    CHECK(share.row_count == Approx(4000).epsilon(0.05));
}

TEST_CASE("shares may start anywhere: in titles, quotes, line ends and blank rows") {
  const TextFile file("A \"title\"\n\n" + mixed_table(14, 6, GENERATE("\n", "\r\n", "\r")) +
                      ",,,,,\n,,,,,\n,,,,,\n,,,,,\n");
  for (int ranks = 2; ranks <= 20; ++ranks) check_shares({file.path()}, {}, ranks);
}

TEST_CASE("shares agree on a footer, and on what a code for missing and a tick are") {
  std::string text = "mass,box,kind\n";
  for (int row = 0; row < 24; ++row) {
    text += fmt::format("{},{},{}\n", row % 20 == 2 ? -999 : row * 1.5, row % 3 == 0 ? "x" : "",
                        row == 9       ? "\\N"
                        : row % 2 == 0 ? "a"
                                       : "b");
  }
  const TextFile file(text + ",,\n\"Source: a survey of some length\",,\nWeighted by age and by region,,\n");
  CHECK_THAT(outcome_of({file.path()}, {}, 0), Catch::Matchers::Contains("24 rows"));
  for (int ranks = 2; ranks <= 12; ++ranks) check_shares({file.path()}, {}, ranks);
}

TEST_CASE("a share may lie wholly inside quotes") {
  std::string rows;
  for (int row = 0; row < 200; ++row) rows += "x,y\n";
  const TextFile file("left,right\np,\"" + rows + "\"\nq,r\np,r\n");
  check_shares({file.path()}, {}, 5);
}

TEST_CASE("a long share may end in quotes that open just before its end, or long before") {
  std::string rows;
  for (int row = 0; row < 110'000; ++row) rows += row % 3 == 0 ? "p,q\n" : "\"r\",s\n";
  std::string cell;
  for (int line = GENERATE(100, 200'000); line > 0; --line) cell += "x,y\n";
  const TextFile file("left,right\n" + rows + "p,\"" + cell + "\"\n" + rows);
  check_shares({file.path()}, {}, 2);
}

TEST_CASE("processes share many files") {
  const TextFile first(mixed_table(50, 7));
  const TextFile second(mixed_table(0, 8));
  const TextFile third(mixed_table(170, 9));
  ReadOptions options;
  options.format.encoding = GENERATE("UTF-8", "latin1");  // Decoded files, like compressed ones, are read forwards.
  for (const int ranks : {2, 3, 5}) check_shares({first.path(), second.path(), third.path()}, options, ranks);
}

TEST_CASE("a fault in one process is thrown in all, with its true line") {
  const std::string above = mixed_table(400, 10);
  const TextFile file(above + GENERATE("1,ragged\n", "1,a,x,oops,1,1\n", "1,a,x,1,1,-1\n", "Total,,,1,1,1\n"));
  ReadOptions options;
  options.weights = "weight";
  CHECK_THAT(check_shares({file.path()}, options, 3)[0].columns,
             Catch::Matchers::Contains(fmt::format("line {}:", std::count(above.begin(), above.end(), '\n') + 1)));
}

}  // namespace
}  // namespace sortal::testing
