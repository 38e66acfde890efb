#include <catch2/catch.hpp>
#include <cmath>

#include "engine/decide/classes/measurement_planner.h"
#include "engine/decide/limits.h"

namespace sortal::decide {
namespace {

const ClassProblem kParts{
    2, {"keep", "scrap"}, {10, -50, -10, 0}, {{"a", 2, 2, {0.2, 0.8, 0.8, 0.2}}, {"b", 1, 2, {0.1, 0.9, 0.6, 0.4}}}};

const Measurement* const kA = kParts.measurements.data();
const Measurement* const kB = kA + 1;

RowPlan plan_for_empty_row(size_t depth, const std::vector<const Measurement*>& open) {
  return MeasurementPlanner(kParts, depth, 1000).plan(std::vector<ClassWeight>{{0, 0.7}, {1, 0.3}}, open);
}

}  // namespace

TEST_CASE("One measurement ahead, the sharper attribute is worth its cost") {
  const RowPlan plan = plan_for_empty_row(1, {kA, kB});
  CHECK(kParts.actions[plan.action] == "scrap");
  CHECK(plan.action_utility == Approx(-7));
  CHECK(plan.gains[0] == Approx(6.2));
  CHECK(plan.gains[1] == Approx(5.6));
  CHECK(plan.measure == 0);
}

TEST_CASE("Two measurements ahead, the cheaper one comes first") {
  const RowPlan plan = plan_for_empty_row(2, {kA, kB});
  CHECK(plan.measure == 1);
  CHECK(plan.plan_utility == Approx(-0.62));
  CHECK(plan.action_utility + plan.gains[0] == Approx(-0.74));
}

TEST_CASE("A known attribute is not measured again, and a sure class needs nothing") {
  const RowPlan plan = plan_for_empty_row(2, {nullptr, kB});
  CHECK(std::isnan(plan.gains[0]));
  CHECK(plan.gains[1] == Approx(5.6));
  const RowPlan sure = MeasurementPlanner(kParts, 2, 1000).plan(std::vector<ClassWeight>{{0, 1}}, std::vector{kA, kB});
  CHECK(sure.measure == -1);
  CHECK(sure.gains == std::vector<double>{-2, -1});
  CHECK_THROWS_AS(MeasurementPlanner(kParts, 2, 7), LimitError);
}

}  // namespace sortal::decide
