#include <array>
#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>

#include "engine/api/sortal/sortal.h"
#include "kernels/base/random.h"

namespace sortal {
namespace {

// Two classes, 40 apart in x. Within each, x has variance 4, and y = 30 x + noise of variance 900. z is noise.
struct Tilted {
  static constexpr size_t kLength = 3000;

  Tilted() {
    Random random(5);
    const auto normal = [&] {
      const double radius = std::sqrt(-2 * std::log1p(-random.uniform()));
      return radius * std::cos(2 * std::numbers::pi * random.uniform());
    };
    for (size_t row = 0; row < kLength; ++row) {
      const double offset = 2 * normal();
      kinds.push_back(row % 3 == 0 ? 1 : 0);
      ids.push_back("row" + std::to_string(row));
      x.push_back(-20 + 40 * kinds.back() + offset);
      y.push_back(30 * offset + 30 * normal());
      z.emplace_back(random.uniform() < 0.5 ? "a" : "b");
      kind_names.emplace_back(kinds.back() == 0 ? "left" : "right");
    }
    columns.add("id", ids);
    columns.add("z", z);
    columns.add("x", x);
    columns.add("y", y);
    columns.add("kind", kind_names);
  }

  Input input() const {
    Input described(columns);
    described.reading.describe = {"kind"};
    return described;
  }

  std::vector<uint16_t> kinds;
  std::vector<std::string> ids, z, kind_names;
  std::vector<double> x, y;
  Columns columns;
};

TEST_CASE("roles, codes, covariances and the reason for stopping are those of the planted table") {
  using Role = ColumnDescription::Role;
  const Tilted table;
  const Fitted fitted = cluster(table.input(), {.classes = 2});
  CHECK(fitted.stop_reason == Fitted::StopReason::kConverged);
  CHECK(fitted.model.notes().empty());
  const std::vector<ColumnDescription> columns = fitted.model.columns();
  const std::array roles = {Role::kId, Role::kBackground, Role::kByClass, Role::kByClass, Role::kDescribed};
  for (size_t column = 0; column < roles.size(); ++column) CHECK(columns.at(column).role == roles[column]);
  CHECK_FALSE(columns[1].code);
  CHECK(columns[2].code == ColumnDescription::Code::kNormal);
  CHECK(columns[4].code == ColumnDescription::Code::kCategorical);

  const Covariances found = fitted.model.covariances();
  REQUIRE(found.columns == std::vector<size_t>{2, 3});
  REQUIRE(found.matrices.size() == 8);
  const std::array truth = {4.0, 120.0, 120.0, 4500.0};
  for (size_t cell = 0; cell < 8; ++cell) CHECK(found.matrices[cell] == Approx(truth[cell % 4]).epsilon(0.15));
  CHECK(found.means[0] == Approx(-20).margin(0.3));
  CHECK(found.means[2] == Approx(20).margin(0.3));
  CHECK(cluster(table.input(), {.dependencies = "none", .classes = 2}).model.covariances().columns.empty());
  CHECK(cluster(table.input(), {.time_limit = 1e-9}).stop_reason == Fitted::StopReason::kTimeLimit);
}

TEST_CASE("an option that a function has no use for is refused by name") {
  const Tilted table;
  const auto names = [](const char* option) { return Catch::StartsWith(std::string(option) + " changes nothing"); };
  CHECK_THROWS_WITH(learn(table.columns, {"kind"}, {.classes = 3}), names("--classes"));
  CHECK_THROWS_WITH(learn(table.columns, {"kind"}, {.objective = "mixture"}), names("--objective"));
  CHECK_THROWS_WITH(partition_bits(table.input(), table.kinds, {.seed = 2}), names("--seed"));
  CHECK_THROWS_WITH(criteria(table.input(), {}, {.time_limit = 1}), names("--time-limit"));
}

TEST_CASE("an update keeps the model's choices unless it is given others, even the usual ones") {
  const Tilted table;
  const FitOptions first{.objective = "partition", .effort = "quick", .dependencies = "none", .classes = 2};
  const ClassModel model = cluster(table.input(), first).model;
  const Fitted kept = update(model, table.input(), {.effort = "quick", .classes = 2});
  CHECK_THAT(kept.summary_json, Catch::Contains(R"("objective": "partition")"));
  CHECK(kept.model.covariances().columns.empty());

  const FitOptions others{.objective = "mixture", .dependencies = "covariance", .average = 2, .classes = 2};
  const Fitted changed = update(model, table.input(), others);
  CHECK_THAT(changed.summary_json, Catch::Contains(R"("objective": "mixture")"));
  CHECK(changed.model.covariances().columns.size() == 2);
  CHECK(changed.averaged.value_or(changed.model).classes() == 4);
}

}  // namespace
}  // namespace sortal
