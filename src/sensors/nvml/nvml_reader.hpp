#pragma once

#include "sensors/backend.hpp"

namespace warpglass {

std::unique_ptr<DeviceReader> nvml_reader(const Gpu& gpu, const DeviceIdentity& identity, const Sysroot& root);

// Where a Jetson tells its GPU's load, if this is one. Its NVML answers with errors, or with zeros.
std::optional<std::string> tegra_load_file(const Sysroot& root);
std::unique_ptr<DeviceReader> tegra_reader(const std::optional<Gpu>& gpu, const Sysroot& root);

}  // namespace warpglass
