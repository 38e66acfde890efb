#include "engine/system/threads.h"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>

namespace {

// A file system with only the files that a test puts in it.
struct FakeRoot {
  std::filesystem::path path = std::filesystem::temp_directory_path() / ("sortal-root-" + std::to_string(::getpid()));

  ~FakeRoot() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  void put(const char* name, const char* text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << text;
  }
};

}  // namespace

TEST_CASE("The tightest quota among a control group's ancestors binds, rounded up") {
  const FakeRoot root;
  CHECK_FALSE(sortal::cgroup_processors(root.path));
  root.put("proc/self/cgroup", "0::/jobs/one\n");
  root.put("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  CHECK_FALSE(sortal::cgroup_processors(root.path));
  root.put("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  root.put("sys/fs/cgroup/cpu.max", "800000 100000\n");
  CHECK(sortal::cgroup_processors(root.path) == 3);
}

TEST_CASE("A version 1 quota is found in a container, which sees only its own group") {
  const FakeRoot root;
  root.put("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n");
  root.put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(sortal::cgroup_processors(root.path));
  root.put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  CHECK(sortal::cgroup_processors(root.path) == 1);
}

TEST_CASE("Processes in two groups have one pool for their parent's quota, and one each for their own") {
  const FakeRoot root;
  root.put("sys/fs/cgroup/job/cpu.max", "800000 100000\n");
  root.put("sys/fs/cgroup/job/a/cpu.max", "600000 100000\n");
  root.put("sys/fs/cgroup/job/b/cpu.max", "600000 100000\n");
  root.put("proc/self/cgroup", "0::/job/a\n");
  const auto first = sortal::processor_pools(root.path);
  root.put("proc/self/cgroup", "0::/job/b\n");
  const auto second = sortal::processor_pools(root.path);
  REQUIRE(first.size() == 3);  // The last is the mask.
  REQUIRE(second.size() == 3);
  CHECK((first[0].processors == 6 && first[0].name != second[0].name));
  CHECK((first[1].processors == 8 && first[1].name == second[1].name));
}
