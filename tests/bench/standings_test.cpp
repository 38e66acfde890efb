#include "engine/bench/standings.h"

#include <catch2/catch.hpp>
#include <cmath>

#include "engine/bench/contest_report.h"
#include "engine/bench/records.h"

namespace sortal {
namespace {

constexpr uint64_t kRows = 100;

// A run of ten seconds, from (seconds, bits). A second is 1,000 units of work.
ContestRun run_through(const Curve& steps) {
  ContestRun run;
  for (const ChartPoint& step : steps) run.trace.push_back({step.x, 1000 * step.x, kRows, 3, step.y * std::log(2)});
  run.classes = 3;
  run.bits = steps.back().y;
  run.seconds = 10;
  run.moves = {{"split", 5, 2}};
  return run;
}

// With a target of 101 bits, "quick" needs 1 s, 4 s and for ever, and "steady" 2 s each time.
Contest worked_example() {
  Contest contest;
  contest.rules.strategies = {"quick", "steady", "fussy"};
  contest.rules.seeds = 3;
  contest.rules.tolerance = 0.01;
  const Entrant quick{{run_through({{1, 100}}), run_through({{1, 150}, {4, 100.5}}), run_through({{3, 120}})}, ""};
  const Entrant steady{std::vector(3, run_through({{2, 100.9}})), ""};
  contest.heats.push_back({"=a,<b>", kRows, 4, {}, {quick, steady, {{}, "too many rows"}}});
  return contest;
}

void check_curve(const Curve& curve, const Curve& expected) {
  REQUIRE(curve.size() == expected.size());
  for (size_t i = 0; i < curve.size(); ++i) {
    CHECK(curve[i].x == Approx(expected[i].x));
    CHECK(curve[i].y == Approx(expected[i].y));
  }
}

}  // namespace

TEST_CASE("a curve holds only improvements on the whole table") {
  ContestRun run = run_through({{1, 5}, {2, 90}, {3, 95}, {4, 80}});
  run.trace[0].rows = kRows / 10;
  check_curve(best_so_far(run, kRows, Cost::kSeconds), {{2, 90}, {4, 80}});
  check_curve(best_so_far(run, kRows, Cost::kWork), {{2000, 90}, {4000, 80}});
}

TEST_CASE("the median curve starts when half of the runs have a value") {
  check_curve(median_curve({{{1, 9}, {5, 1}}, {{2, 7}}, {{3, 8}, {4, 2}}}), {{2, 9}, {3, 8}, {4, 7}, {5, 2}});
  CHECK(median_curve({}).empty());
}

TEST_CASE("a run that misses the target counts against its strategy") {
  const Contest contest = worked_example();
  const Standing quick = standing_of(contest.heats[0], contest.heats[0].entrants[0], 0.01);
  CHECK(quick.reached == 2);
  CHECK(quick.seconds.lower_quartile == 1);
  CHECK(quick.seconds.median == 4);
  CHECK(std::isinf(quick.seconds.upper_quartile));
  CHECK(quick.work.median == 4000);
  CHECK(quick.expected_seconds == (1 + 4 + 10) / 2.0);
  CHECK(quick.moves.at(0).tries == 15);
  CHECK(quick.moves.at(0).wins == 6);
}

TEST_CASE("a given target replaces the tolerance") {
  Heat heat = worked_example().heats[0];
  CHECK(standing_of(heat, heat.entrants[0], 0).reached == 1);
  heat.given_target_bits = 130;
  CHECK(standing_of(heat, heat.entrants[0], 0).reached == 3);
}

TEST_CASE("performance profiles match a case worked by hand") {
  const std::vector<Curve> profiles = performance_profiles(worked_example(), Cost::kSeconds);
  check_curve(profiles.at(0), {{1, 1 / 3.0}, {2, 2 / 3.0}});
  check_curve(profiles.at(1), {{1, 2 / 3.0}, {2, 1}});
  check_curve(profiles.at(2), {{1, 0}});
}

TEST_CASE("every form of the results keeps names as text and shows misses and refusals") {
  using Catch::Contains;
  const Contest contest = worked_example();
  const std::vector<Records> records = contest_records(contest);
  CHECK_THAT(records_csv(records.at(0)),
             Contains("\"'=a,<b>\",quick,3,2,100,100.5,120,3,1,4,,7.5,1000,4000,\n") && !Contains("fussy"));
  CHECK_THAT(contest_json(contest, records), Contains("\"seconds_q3\": null") && Contains("too many rows"));
  CHECK_THAT(contest_html(contest), Contains("=a,&lt;b&gt;") && !Contains("<b>") && Contains("too many rows"));
  CHECK_THAT(contest_text(contest), Contains("2 of 3") && Contains("fussy did not run: too many rows"));
}

}  // namespace sortal
