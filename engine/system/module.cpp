#include "engine/system/module.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <filesystem>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::filesystem::path engine_file() {
  Dl_info place{};
  link_map* object = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&engine_file), &place, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  // The program itself has no name there.
  std::error_code gone;
  return object == nullptr || *object->l_name == '\0' ? std::filesystem::read_symlink("/proc/self/exe", gone)
                                                      : std::filesystem::canonical(object->l_name, gone);
}

}  // namespace

void* module_entry(const std::string& name) {
  static const std::filesystem::path home = engine_file().parent_path();
  if (home.empty()) return nullptr;
  for (const std::filesystem::path& folder : {home, home / "../lib/sortal"}) {
    const std::filesystem::path path = folder / fmt::format("libsortal_{}.so", name);
    if (!std::filesystem::exists(path)) continue;
    // Open MPI loads plug-ins of its own, which need its symbols. Others would displace those of a host's own copies.
    void* library = ::dlopen(path.c_str(), RTLD_LAZY | (name == "mpi" ? RTLD_GLOBAL : RTLD_LOCAL));
    void* entry = library == nullptr ? nullptr : ::dlsym(library, fmt::format("sortal_{}_entry", name).c_str());
    if (entry == nullptr) throw SystemError(fmt::format("cannot load {}: {}", path.string(), ::dlerror()));
    return entry;
  }
  return nullptr;
}

}  // namespace sortal
