#pragma once

#include <map>

#include "sensors/sysroot.hpp"

namespace warpglass {

struct KubernetesContainer {
  std::string pod;
  std::string space;  // its namespace
  std::string name;
};

// By container id. They come from the names of the kubelet's log files, so no API and no credential is needed.
std::map<std::string, KubernetesContainer> kubernetes_containers(const Sysroot& root);

}  // namespace warpglass
