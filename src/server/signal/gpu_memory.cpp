#include "server/signal/gpu_memory.hpp"

#include "gpu/device.hpp"

namespace warpglass::service {
namespace {

std::span<const gpu::Device> started_gpus() {
  return gpu::is_warm() ? *gpu::devices() : std::span<const gpu::Device>{};
}

}  // namespace

Status start_gpus() {
  const auto devices = gpu::devices();
  if (!devices) return devices.error();
  for (const gpu::Device& device : *devices) {
    if (const auto stream = device.stream(); !stream) return stream.error();
  }
  return {};
}

std::optional<GpuMemory> gpu_memory() {
  const auto devices = started_gpus();
  if (devices.empty()) return std::nullopt;
  GpuMemory memory{.first_device = devices.front().properties().ordinal};
  for (const gpu::Device& device : devices) {
    const gpu::PoolUse pool = device.memory().use();
    const gpu::PoolUse pinned = device.pinned_memory().use();
    memory.used_bytes += pool.lent_bytes;
    memory.total_bytes += pool.lent_bytes + pool.spare_bytes;
    memory.pinned_bytes += pinned.lent_bytes + pinned.spare_bytes;
    memory.free_blocks += pool.spare_blocks;
  }
  return memory;
}

void free_spare_gpu_memory() {
  for (const gpu::Device& device : started_gpus()) {
    device.memory().free_spares();
    device.pinned_memory().free_spares();
  }
}

}  // namespace warpglass::service
