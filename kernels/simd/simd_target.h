// Which instruction set the kernels run on.
#pragma once

#include <string>
#include <vector>

namespace sortal {

// Highway's name of the target in use, such as AVX3 (which is AVX-512), AVX2 or NEON.
std::string simd_target();
// The targets that both this build and this processor have, the best first.
std::vector<std::string> simd_targets();
// Uses this one of simd_targets() from now on, or the best if the name is empty. No kernel may be running.
void use_simd_target(const std::string& name);

}  // namespace sortal
