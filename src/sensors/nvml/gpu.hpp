#pragma once

#include <memory>
#include <vector>

#include "model/definitions.hpp"
#include "sensors/nvml/nvml.hpp"

namespace warpglass {

// What a program can compute on: a whole GPU, or one MIG instance.
struct Gpu {
  std::shared_ptr<const nvml::Api> api;
  nvml::Handle handle = nullptr;
  nvml::Handle board = nullptr;  // the whole GPU, which has the power, the clocks and the temperature
  unsigned index = 0;            // NVML's, of the board
  std::string uuid;
  std::string board_uuid;
  std::string name;
  unsigned mig_instance = 0;
  std::int64_t memory_bytes = 0;
  int compute_major = 0;
  int compute_minor = 0;

  bool is_mig() const { return handle != board; }
  // Whatever the prefix: CUDA gives a UUID as bytes, which do not say "GPU-" or "MIG-".
  bool has_uuid(std::string_view other) const;
  // Fills in what the row does not say yet.
  void describe(Device& device) const;
};

// The board of this index and then its MIG instances, or NVML's error code.
Expected<std::vector<Gpu>, int> open_board(const std::shared_ptr<const nvml::Api>& api, unsigned index);

// What programs can compute on, in NVML's order, whatever CUDA_VISIBLE_DEVICES says. Those that do not answer are left
// out.
std::vector<Gpu> list_gpus();

}  // namespace warpglass
