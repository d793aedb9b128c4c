#pragma once

#include <future>
#include <map>

#include "sensors/backend.hpp"

namespace warpglass {

// Asks the driver for the GPU's address and the like.
FoundDevice nvidia_device(const Gpu& gpu, const Sysroot& root);

// Finds NVIDIA's boards and their MIG instances, and keeps listing those that do not answer.
class NvidiaBackend {
 public:
  explicit NvidiaBackend(Sysroot root) : root_(std::move(root)) {}

  // Call it again to see what has changed. While every GPU sleeps it leaves NVML closed, since that would wake them.
  Survey survey();

 private:
  using Board = Expected<std::vector<FoundDevice>, int>;

  Survey survey_boards(unsigned count, std::vector<DeviceIdentity> on_bus);

  Sysroot root_;
  std::shared_ptr<const nvml::Api> api_;
  std::map<unsigned, std::future<Board>> opening_;
};

struct NvidiaCard {
  std::string address;
  std::string driver;  // that holds it, if any
};
// The display and compute devices on the bus.
std::vector<NvidiaCard> nvidia_cards(const Sysroot& root);

// Whether there are NVIDIA GPUs and all are suspended.
bool nvidia_gpus_sleep(const Sysroot& root);

}  // namespace warpglass
