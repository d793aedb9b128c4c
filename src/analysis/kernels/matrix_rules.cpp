#include <fmt/core.h>

#include <algorithm>

#include "analysis/kernels/roofline.hpp"
#include "analysis/kernels/rules.hpp"
#include "base/numbers.hpp"

namespace warpglass {
namespace {

// Tensor-core kernels come less near their ceiling than FP32 ones do. Convolutions come less near still: they have
// more traffic for their work, and their FP32 kernels save work by Winograd's method.
constexpr double kProductEfficiency = 0.85;
constexpr double kConvolutionEfficiency = 0.4;
constexpr double kIdleTensorPercent = 3;
constexpr double kWorkingFp32Percent = 25;

constexpr std::int64_t kWantedAlignment = 16;  // bytes, for the widest and the asynchronous loads

// How many times as fast it could run before memory is the limit.
double memory_headroom(const Subject& subject) {
  if (subject.rate(Rate::dram)) return subject.headroom({Rate::dram});
  const std::optional<Roofline>& roofline = subject.kernel.roofline;
  constexpr double kReachableShare = 0.8;
  constexpr double kTiny = 1e-3;
  return kReachableShare / std::max(roofline ? roofline->memory_share.value_or(0) : 0, kTiny);
}

bool avoids_tensor_cores(const Subject& subject) {
  const KernelTraits& traits = subject.kernel.traits;
  if (traits.on_fp32_cores) return true;
  // A kernel that only its name calls a product must be seen to multiply on the FP32 cores.
  return traits.kind == KernelKind::matrix_product && !traits.from_library &&
         subject.rate(Rate::tensor_active).value_or(100) < kIdleTensorPercent &&
         subject.rate(Rate::fp32_active).value_or(0) >= kWorkingFp32Percent;
}

// Narrow loads cost more the faster the tensor cores are. From Hopper on they also rule out TMA and the warp-group
// instructions, so the library falls back to a kernel written for an older chip.
double alignment_gain(const KernelTraits& traits, const DeviceLimits& limits) {
  constexpr std::array kSinceHopper{5.5, 3.2, 2.2};  // for 2, 4 and 8 bytes
  constexpr std::array kOtherChips{3.0, 1.9, 1.3};
  const std::size_t row = traits.aligned_bytes <= 2 ? 0 : traits.aligned_bytes <= 4 ? 1 : 2;
  const bool has_tma_kernels = limits.compute_major >= 9 && limits.compute_major < 12;
  return has_tma_kernels ? kSinceHopper[row] : kOtherChips[row];
}

std::string padding_advice(const Subject& subject, std::int64_t multiple) {
  std::string advice =
      fmt::format("Pad every matrix dimension to a multiple of {} elements, or better of 64", multiple);
  if (const std::optional<KernelWork>& work = subject.kernel.work) {
    for (const std::int64_t size : {work->longest.n, work->longest.k, work->longest.m}) {
      if (size % multiple == 0 || size > INT32_MAX) continue;
      return fmt::format("{}: {} becomes {}.", advice, size, rounded_up(size, multiple));
    }
  }
  return advice + ". The usual culprits are the vocabulary size, the number of classes and the sequence length.";
}

void cite_product(const Subject& subject, std::vector<std::string>& evidence) {
  if (subject.kernel.work) evidence.push_back("its longest product is " + format_product(subject.kernel.work->longest));
}

}  // namespace

std::optional<Diagnosis> tensor_cores_unused(const Subject& subject) {
  const std::optional<double> advantage = tensor_core_advantage(subject.device);
  if (!advantage || !avoids_tensor_cores(subject)) return std::nullopt;
  const KernelTraits& traits = subject.kernel.traits;
  const bool is_convolution = traits.kind == KernelKind::convolution;
  // 16-bit operands also halve the traffic.
  const double gain = std::min(*advantage * (is_convolution ? kConvolutionEfficiency : kProductEfficiency),
                               2 * memory_headroom(subject));
  if (gain < kLeastKernelGain) return std::nullopt;

  Diagnosis diagnosis{
      .cause = Cause::tensor_cores_unused,
      .gain = gain,
      .fault = fmt::format("{} on the FP32 cores, and leaves the tensor cores idle",
                           is_convolution ? "convolves" : "multiplies matrices"),
      .evidence = {fmt::format("with 16-bit inputs this GPU's tensor cores are {:.0f} times as fast", *advantage)}};
  if (!traits.from_library) {
    diagnosis.advice = "Call cuBLAS or CUTLASS with 16-bit inputs, or use the wmma or mma instructions.";
  } else if (subject.device.limits.compute_major >= 8) {
    diagnosis.advice =
        "Run in 16 bits: torch.autocast(\"cuda\", torch.bfloat16). Or keep FP32 and allow TF32, which gains less: "
        "torch.set_float32_matmul_precision(\"high\"), or CUBLAS_TF32_TENSOR_OP_MATH in cuBLAS.";
  } else {
    diagnosis.advice =
        "Run in 16 bits: torch.autocast(\"cuda\", torch.float16) with a GradScaler, and sizes that are multiples of 8.";
  }
  subject.cite(diagnosis.evidence, {Rate::tensor_active, Rate::fp32_active});
  cite_product(subject, diagnosis.evidence);
  return diagnosis;
}

std::optional<Diagnosis> misaligned_gemm(const Subject& subject) {
  const KernelTraits& traits = subject.kernel.traits;
  if (traits.kind != KernelKind::matrix_product || traits.element_bytes > 4) return std::nullopt;
  if (traits.aligned_bytes == 0 || traits.aligned_bytes >= kWantedAlignment) return std::nullopt;
  // The older instructions keep a newer chip's tensor pipe active for longer than their work needs.
  const double pipe_waste = subject.device.limits.compute_major >= 9 ? 1.7 : 1;
  const double gain = std::min({alignment_gain(traits, subject.device.limits),
                                subject.headroom({Rate::tensor_active}) * pipe_waste, memory_headroom(subject)});
  if (gain < kLeastKernelGain) return std::nullopt;

  Diagnosis diagnosis{.cause = Cause::misaligned_gemm,
                      .gain = gain,
                      .fault = "is the slow kernel that the library picks for matrices whose rows are not aligned",
                      .evidence = {fmt::format("its name says that it loads {} bytes at a time, where the fast kernels "
                                               "need rows that start at multiples of {}",
                                               traits.aligned_bytes, kWantedAlignment)},
                      .advice = padding_advice(subject, kWantedAlignment / traits.element_bytes)};
  subject.cite(diagnosis.evidence, {Rate::tensor_active, Rate::dram});
  cite_product(subject, diagnosis.evidence);
  return diagnosis;
}

}  // namespace warpglass
