#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "base/files.hpp"

namespace warpglass {

Result<SharedLibrary> SharedLibrary::open(const std::string& name_or_path) {
  void* handle = dlopen(name_or_path.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (!handle) return Error{dlerror()};
  return SharedLibrary{handle};
}

void* SharedLibrary::find(const char* name) const { return dlsym(handle_, name); }

std::string SharedLibrary::path() const {
  const link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* found) {
        if (*info->dlpi_name != '\0') static_cast<std::vector<std::string>*>(found)->emplace_back(info->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

std::optional<std::string> loaded_library(std::string_view name_prefix) {
  for (const std::string& path : loaded_libraries()) {
    if (file_name_of(path).starts_with(name_prefix)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> library_holding(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || !info.dli_fname) return std::nullopt;
  return info.dli_fname;
}

}  // namespace warpglass
