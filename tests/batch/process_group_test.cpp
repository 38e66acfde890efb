#include "engine/batch/process_group.h"

#include <catch2/catch.hpp>

namespace sortal {
namespace {

// A group whose other processes have spoken already, or that keeps what one of them says.
struct Overheard : Collective {
  std::vector<std::string> said;

  int size() const override { return 2; }
  std::vector<std::string> all_gather(std::string bytes) override {
    said.push_back(std::move(bytes));
    return said;
  }
};

// The share of the last process.
int last_share(const std::vector<std::vector<ProcessorPool>>& processes) {
  Overheard group;
  int share = 0;
  for (const std::vector<ProcessorPool>& pools : processes) share = share_of_processors(group, pools);
  return share;
}

TEST_CASE("processes divide each mask and each quota among those that are under it") {
  const ProcessorPool mask{"all cores", 64};
  const ProcessorPool job{"job", 8};
  CHECK(last_share({{mask}, {mask}}) == 32);
  CHECK(last_share({{mask, job}, {mask, job}, {mask, job}, {mask, job}}) == 2);
  CHECK(last_share({{{"first socket", 32}, job}, {{"second socket", 32}, job}}) == 4);
  CHECK(last_share({{mask, {"first task", 8}}, {mask, {"second task", 8}}}) == 8);
  CHECK(last_share({{mask, {"small", 1}}, {mask, {"small", 1}}}) == 1);
}

}  // namespace
}  // namespace sortal
