#pragma once

// Where a job runs: `--device auto|cpu|cuda`.

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "base/enum_names.hpp"
#include "base/function_ref.hpp"
#include "base/result.hpp"

namespace warpglass::gpu {

class Device;

enum class Choice : std::uint8_t { automatic, cpu, cuda };
constexpr auto enum_names(Choice) { return std::array{"auto", "cpu", "cuda"}; }
Result<Choice> parse_choice(std::string_view text);

// Rough times for a job. That of the GPU includes its copies, but not the start of CUDA.
struct Estimate {
  double cpu_seconds = 0;
  double gpu_seconds = 0;
};

struct Placement {
  bool is_gpu = false;
  bool fell_back = false;  // a GPU would have been faster, but is missing or failed: worth a notice
  std::string why;         // "the CPU is faster for a job of this size"
};

// Does the job in the place that was asked for, or else in the faster one. Only `auto` falls back to the CPU, also when
// `on_gpu` fails, so check the input first. The driver is not loaded for a job that stays on the CPU.
Result<Placement> run_placed(Choice choice, Estimate estimate, FunctionRef<Status(std::span<const Device>)> on_gpu,
                             FunctionRef<Status()> on_cpu);

}  // namespace warpglass::gpu
