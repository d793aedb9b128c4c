#include "sensors/nvml/visibility.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "sensors/cuda_driver.hpp"

namespace warpglass {
namespace {

// An entry is an index or the start of a UUID. One that names a board in MIG mode means its first instance.
bool names(std::string_view entry, const Gpu& gpu) {
  if (entry.starts_with("GPU-")) return gpu.board_uuid.starts_with(entry);
  if (entry.starts_with("MIG-")) return gpu.uuid.starts_with(entry);
  return entry == std::to_string(gpu.index);
}

std::vector<Gpu> gpus_named(std::string_view list, const std::vector<Gpu>& all) {
  std::vector<Gpu> named;
  for (const std::string_view entry : split(list, ',')) {
    const auto is_named = [&](const Gpu& gpu) { return names(trimmed(entry), gpu); };
    const auto found = std::find_if(all.begin(), all.end(), is_named);
    if (found == all.end()) break;  // as CUDA does, which makes "-1" hide them all
    named.push_back(*found);
  }
  return named;
}

// CUDA numbers the fastest first, and equals by their place on the bus, as NVML numbers all.
bool is_numbered_as_by_cuda(const std::vector<Gpu>& all) {
  for (std::size_t place = 0; place < all.size(); ++place) {
    if (all[place].index != place || all[place].name != all.front().name) return false;
  }
  return true;
}

}  // namespace

std::vector<Gpu> visible_gpus(const std::vector<Gpu>& all) {
  // Set to nothing, it hides every GPU.
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list) return all;
  // Starting CUDA would delay the program by up to a second, so it is asked only when its answer could differ.
  if (is_numbered_as_by_cuda(all)) return gpus_named(list, all);
  const auto cuda = start_cuda_driver();
  if (!cuda) return gpus_named(list, all);

  std::vector<Gpu> visible;
  for (const std::string& uuid : cuda->uuids) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(visible),
                 [&](const Gpu& gpu) { return gpu.has_uuid(uuid); });
  }
  return visible;
}

}  // namespace warpglass
