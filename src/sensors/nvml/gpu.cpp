#include "sensors/nvml/gpu.hpp"

#include "base/text.hpp"

namespace warpglass {
namespace {

int read_text(const nvml::Api::Call<nvml::Handle, char*, unsigned>& call, nvml::Handle handle, std::string& into) {
  std::array<char, nvml::kTextBytes + 1> text{};
  const int code = call(handle, text.data(), nvml::kTextBytes);
  into = code == 0 ? repaired_utf8(text.data()) : "";
  return code;
}

// Fails only when there is no UUID.
int identify(Gpu& gpu) {
  const nvml::Api& api = *gpu.api;
  if (const int code = read_text(api.uuid, gpu.handle, gpu.uuid)) return code;
  if (!gpu.is_mig()) gpu.board_uuid = gpu.uuid;
  read_text(api.name, gpu.handle, gpu.name);
  nvml::Memory memory;
  gpu.memory_bytes = api.memory(gpu.handle, &memory) == 0 ? static_cast<std::int64_t>(memory.total) : 0;
  api.compute_capability(gpu.board, &gpu.compute_major, &gpu.compute_minor);
  return 0;
}

std::vector<Gpu> mig_instances_of(const Gpu& board) {
  const nvml::Api& api = *board.api;
  std::vector<Gpu> instances;
  unsigned slots = 0;
  if (api.mig_slot_count(board.handle, &slots) != 0) return instances;
  for (unsigned slot = 0; slot < slots; ++slot) {
    Gpu instance = board;
    if (api.mig_device_at(board.handle, slot, &instance.handle) == 0 &&
        api.mig_instance_id(instance.handle, &instance.mig_instance) == 0) {
      instances.push_back(std::move(instance));
    }
  }
  return instances;
}

}  // namespace

bool Gpu::has_uuid(std::string_view other) const {
  constexpr std::size_t kPrefixLength = 4;
  return other.size() == uuid.size() && other.size() > kPrefixLength && uuid.ends_with(other.substr(kPrefixLength));
}

void Gpu::describe(Device& device) const {
  if (device.name.empty()) device.name = name;
  if (is_mig()) device.mig_parent_uuid = board_uuid;
  if (device.limits.memory_bytes == 0) device.limits.memory_bytes = memory_bytes;
  if (device.limits.compute_major == 0) {
    device.limits.compute_major = compute_major;
    device.limits.compute_minor = compute_minor;
  }
}

Expected<std::vector<Gpu>, int> open_board(const std::shared_ptr<const nvml::Api>& api, unsigned index) {
  nvml::Handle handle = nullptr;
  if (const int code = api->device_at(index, &handle)) return code;
  std::vector<Gpu> parts{{.api = api, .handle = handle, .board = handle, .index = index}};
  if (const int code = identify(parts.front())) return code;
  for (Gpu& instance : mig_instances_of(parts.front())) {
    if (identify(instance) == 0) parts.push_back(std::move(instance));
  }
  return parts;
}

std::vector<Gpu> list_gpus() {
  const auto started = nvml::start();
  unsigned count = 0;
  if (!started || started->device_count(&count) != 0) return {};
  const auto api = std::make_shared<const nvml::Api>(*started);

  std::vector<Gpu> gpus;
  for (unsigned index = 0; index < count; ++index) {
    const auto parts = open_board(api, index);
    if (parts) gpus.insert(gpus.end(), parts->begin() + (parts->size() > 1 ? 1 : 0), parts->end());
  }
  return gpus;
}

}  // namespace warpglass
