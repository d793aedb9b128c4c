#include "gpu/placement.hpp"

#include "gpu/device.hpp"

namespace warpglass::gpu {
namespace {

// Roughly, to load the driver, make a context and load our kernels.
constexpr double kStartSeconds = 0.5;

Status try_gpu(FunctionRef<Status(std::span<const Device>)> on_gpu) {
  const auto found = devices();
  return found ? on_gpu(*found) : found.error();
}

Placement plan(Choice choice, Estimate estimate) {
  if (choice == Choice::cpu) return {.why = "the CPU was asked for"};
  if (choice == Choice::cuda) return {.is_gpu = true, .why = "CUDA was asked for"};
  if (estimate.cpu_seconds <= estimate.gpu_seconds) return {.why = "the CPU is faster for a job of this size"};
  if (!is_warm() && estimate.cpu_seconds <= estimate.gpu_seconds + kStartSeconds)
    return {.why = "the CPU is done sooner than CUDA starts"};
  return {.is_gpu = true, .why = "a GPU is faster for a job of this size"};
}

}  // namespace

Result<Choice> parse_choice(std::string_view text) {
  if (const auto choice = enum_named<Choice>(text)) return *choice;
  return Error{"there is no device " + std::string{text}, "choose auto, cpu or cuda"};
}

Result<Placement> run_placed(Choice choice, Estimate estimate, FunctionRef<Status(std::span<const Device>)> on_gpu,
                             FunctionRef<Status()> on_cpu) {
  Placement placement = plan(choice, estimate);
  if (placement.is_gpu) {
    const Status done = try_gpu(on_gpu);
    if (done) return placement;
    const Error error = done.error().while_doing("cannot use CUDA");
    if (choice == Choice::cuda) return Error{error.message, error.fix.empty() ? "choose auto or cpu" : error.fix};
    placement = {.fell_back = true, .why = error.message};
  }
  if (const Status done = on_cpu(); !done) return done.error();
  return placement;
}

}  // namespace warpglass::gpu
