#include "analysis/kernels/kernel_kind.hpp"

#include <algorithm>
#include <charconv>

#include "analysis/vocabulary.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kLongestReadName = 4096;

KernelKind kind_of(std::string_view name) {
  if (contains_any(name, {"nccl", "rccl", "cross_device_reduce", "nvshmem"})) return KernelKind::communication;
  if (contains_any(name, {"spin_kernel", "delaykernel", "delay_kernel"})) return KernelKind::delay;
  if (contains_any(name, {"native::reduce_kernel", "cupy_sum", "cupy_mean", "cupy_max", "cupy_min", "cupy_var"})) {
    return KernelKind::reduction;
  }
  if (contains(name, "fillfunctor") || (contains(name, "::elementwise_kernel") && contains(name, "direct_copy"))) {
    return KernelKind::rearrangement;
  }
  if (contains(name, "elementwise_kernel") || (name.starts_with("cupy_") && contains(name, "__"))) {
    return KernelKind::elementwise;
  }
  if (contains_any(name, {"flash", "fmha", "sdpa", "attention", "attn"})) return KernelKind::attention;
  if (contains_any(name, {"fprop", "dgrad", "wgrad", "scudnn", "cudnn_fp16", "884cudnn", "1688cudnn", "16816cudnn",
                          "convolve_sgemm", "implicitgemm", "implicit_gemm", "winograd", "igemm_"})) {
    return KernelKind::convolution;
  }
  if (contains_any(name, {"gemm", "nvjet", "cijk_", "matmul", "cutlass", "triton_tem_", "marlin"})) {
    return KernelKind::matrix_product;
  }
  return KernelKind::other;
}

bool is_from_library(std::string_view name) {
  return contains_any(name, {"at::",   "native::", "_zn2at",   "cutlass",        "cublas",       "cudnn",   "xmma",
                             "nvjet",  "cijk_",    "miopen",   "maxwell_",       "volta_",       "turing_", "ampere_",
                             "magma",  "cub::",    "thrust::", "cupy_",          "triton_",      "flash",   "fmha",
                             "cufft",  "_fft<",    "fft2d_",   "convolve_sgemm", "sgemm_largek", "gemv2",   "gemvx",
                             "gemmk1", "gemmsn",   "fbgemm"});
}

bool names_tensor_cores(std::string_view name) {
  return contains_any(name, {"tensorop", "nvjet", "wmma", "gmma", "warpgroupsize", "_tensor16x", "_tensor8x", "884gemm",
                             "1688gemm", "16816gemm", "884cudnn", "1688cudnn", "16816cudnn", "flash", "fmha"});
}

bool names_fp32_cores(std::string_view name) {
  if (contains_any(name, {"dgemm", "zgemm", "cgemm", "f64", "cf32", "double"})) return false;
  return contains_any(name, {"simt", "ffma", "sgemm", "scudnn", "dgrad_engine", "wgrad_alg"});
}

// CUTLASS writes "align2", and cuBLAS's xmma kernels "aligna2", both in elements. 0 when the name has neither.
std::int64_t aligned_elements(std::string_view name) {
  const std::size_t at = name.find("_align");
  if (at == std::string_view::npos) return 0;
  std::string_view rest = name.substr(at + std::string_view{"_align"}.size());
  if (rest.starts_with('a')) rest.remove_prefix(1);
  std::uint8_t elements = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), elements);
  return elements;
}

std::int64_t element_bytes_of(std::string_view name) {
  if (contains_any(name, {"d884", "z884", "c1688", "f64", "cf32"})) return 8;
  if (contains_any(name, {"_s8", "_u8", "i8i8", "e4m3", "e5m2"})) return 1;
  // Without a type, or with one before "gemm" as in "s1688f16gemm", the operands are 32-bit floats.
  return contains_any(name, {"_f16", "_bf16", "h884", "h1688", "h16816", "h161616"}) ? 2 : 4;
}

// Up to a closing bracket that has no opening one.
std::string within_brackets(const std::string& text) {
  int depth = 0;
  const auto closes = [&](char letter) { return (depth += letter == '<' ? 1 : letter == '>' ? -1 : 0) < 0; };
  return std::string{trimmed(std::string{text.begin(), std::find_if(text.begin(), text.end(), closes)})};
}

// PyTorch's operators share a few templates, and differ only in the functor that follows some numbers.
std::string functor_first(const std::string& name) {
  for (const std::string_view wrapper : {"elementwise", "reduce"}) {
    const std::size_t open = name.find('<');
    if (open == std::string::npos || !contains(name.substr(0, open), std::string{wrapper} + "_kernel")) continue;
    const std::size_t start = name.find_first_not_of("0123456789, ", open + 1);
    if ((start == open + 1 && !name.starts_with("unrolled_")) || start == std::string::npos) continue;
    const std::size_t end =
        std::min({name.find('(', start), name.find(", std::array<", start), name.find(", at::detail::Array<", start)});
    return std::string{wrapper} + ": " + within_brackets(name.substr(start, end - start));
  }
  return name;
}

}  // namespace

std::string_view without_parameters(std::string_view name) {
  if (!name.ends_with(')')) return name;
  std::size_t depth = 0;
  for (std::size_t at = name.size() - 1; at > 0; --at) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) return name.substr(0, at);
  }
  return name;
}

KernelTraits traits_of_kernel(std::string_view name) {
  const std::string text = lowercased(without_parameters(name).substr(0, kLongestReadName));
  KernelTraits traits{.kind = kind_of(text), .from_library = is_from_library(text)};
  if (!traits.is_tiled()) return traits;
  traits.on_tensor_cores = names_tensor_cores(text);
  traits.on_fp32_cores = traits.from_library && !traits.on_tensor_cores && names_fp32_cores(text);
  if (const std::int64_t elements = aligned_elements(text); elements > 0 && traits.on_tensor_cores) {
    traits.element_bytes = element_bytes_of(text);
    traits.aligned_bytes = elements * traits.element_bytes;
  }
  return traits;
}

std::string short_kernel_name(std::string_view name, std::size_t width) {
  std::string text = printable(without_parameters(name).substr(0, kLongestReadName));
  for (const std::string_view noise :
       {"void ", "at::native::", "(anonymous namespace)::", "<unnamed>::", "binary_internal::", "c10::", "(int)",
        "(bool)", "gpu_kernel_impl_nocast<", "gpu_kernel_impl<"}) {
    for (std::size_t at = 0; (at = text.find(noise, at)) != std::string::npos;) text.erase(at, noise.size());
  }
  // CUTLASS's entry point is the same for every kernel; its template argument is the real name.
  if (const std::size_t open = text.find("<cutlass_"); text.starts_with("cutlass") && text.ends_with('>')) {
    if (open != std::string::npos) text = text.substr(open + 1, text.size() - open - 2);
  }
  return shortened(text.empty() ? "(unnamed)" : functor_first(text), width);
}

}  // namespace warpglass
