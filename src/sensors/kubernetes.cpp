#include "sensors/kubernetes.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {

// Each is POD_NAMESPACE_CONTAINER-ID.log, and none of the three names may hold an underscore.
std::map<std::string, KubernetesContainer> kubernetes_containers(const Sysroot& root) {
  constexpr std::string_view kEnding = ".log";
  std::map<std::string, KubernetesContainer> containers;
  for (const std::string& file : list_directory(root / "/var/log/containers")) {
    const std::size_t dash = file.rfind('-');
    const auto names = split(std::string_view{file}.substr(0, dash), '_');
    if (dash == std::string::npos || names.size() != 3 || !file.ends_with(kEnding)) continue;
    containers[file.substr(dash + 1, file.size() - kEnding.size() - dash - 1)] = {
        std::string(names[0]), std::string(names[1]), std::string(names[2])};
  }
  return containers;
}

}  // namespace warpglass
