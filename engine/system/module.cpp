#include "engine/system/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "kernels/base/errors.h"

namespace sortal {

void* module_entry(const std::string& name) {
  const std::filesystem::path home = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const std::filesystem::path& folder : {home, home / "../lib/sortal"}) {
    const std::filesystem::path path = folder / fmt::format("libsortal_{}.so", name);
    if (!std::filesystem::exists(path)) continue;
    // Open MPI loads plug-ins of its own, which need its symbols.
    void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
    void* entry = library == nullptr ? nullptr : ::dlsym(library, fmt::format("sortal_{}_entry", name).c_str());
    if (entry == nullptr) throw SystemError(fmt::format("cannot load {}: {}", path.string(), ::dlerror()));
    return entry;
  }
  return nullptr;
}

}  // namespace sortal
