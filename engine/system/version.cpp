#include "engine/system/version.h"

namespace sortal {

const char* version() { return SORTAL_VERSION; }

}  // namespace sortal
