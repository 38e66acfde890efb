// The version of this build.
#pragma once

namespace sortal {

const char* version();

}  // namespace sortal
