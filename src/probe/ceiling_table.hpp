#pragma once

#include <array>
#include <string_view>

#include "model/definitions.hpp"

namespace warpglass::probe {

enum class Ceiling : std::uint8_t { memory, fp32, tensor, upload, download, launch };

struct CeilingInfo {
  Ceiling ceiling;
  std::string_view title;
  std::string_view key;   // in JSON and in the saved files
  std::string_view unit;  // empty for a time
  std::int64_t Ceilings::*field;
};

inline constexpr std::array kCeilings{
    CeilingInfo{Ceiling::memory, "Memory", "memory_bytes_per_second", "B/s", &Ceilings::memory_bytes_per_second},
    CeilingInfo{Ceiling::fp32, "FP32", "fp32_flops", "FLOP/s", &Ceilings::fp32_flops},
    CeilingInfo{Ceiling::tensor, "Tensor", "tensor_flops", "FLOP/s", &Ceilings::tensor_flops},
    CeilingInfo{Ceiling::upload, "Upload", "upload_bytes_per_second", "B/s", &Ceilings::upload_bytes_per_second},
    CeilingInfo{Ceiling::download, "Download", "download_bytes_per_second", "B/s",
                &Ceilings::download_bytes_per_second},
    CeilingInfo{Ceiling::launch, "Launch", "launch_ns", "", &Ceilings::launch_ns}};

}  // namespace warpglass::probe
