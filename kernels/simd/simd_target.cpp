#include "kernels/simd/simd_target.h"

#include <fmt/core.h>
#include <hwy/highway.h>

#include "kernels/base/errors.h"

namespace sortal {

namespace {

// Read before any call of use_simd_target() hides some of them.
const std::vector<int64_t>& available_targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

std::string simd_target() { return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()); }

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const int64_t target : available_targets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

void use_simd_target(const std::string& name) {
  std::string known;
  for (const int64_t target : available_targets()) {
    if (name.empty() || name == hwy::TargetName(target))
      return hwy::SetSupportedTargetsForTest(name.empty() ? 0 : target);
    known += fmt::format("{}{}", known.empty() ? "" : ", ", hwy::TargetName(target));
  }
  throw UsageError(fmt::format("this processor and build have no SIMD target '{}'; choose from {}", name, known));
}

}  // namespace sortal
