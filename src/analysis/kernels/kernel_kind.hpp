#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpglass {

enum class KernelKind : std::uint8_t {
  other,
  matrix_product,
  convolution,
  attention,
  elementwise,    // one operator of an array library
  reduction,      // likewise
  rearrangement,  // an array library's fill or strided copy, which computes nothing
  communication,
  delay,  // spins on purpose
};
constexpr auto enum_names(KernelKind) {
  return std::array{"other",     "matrix-product", "convolution",   "attention", "elementwise",
                    "reduction", "rearrangement",  "communication", "delay"};
}

// What the naming conventions of cuBLAS, CUTLASS, cuDNN, rocBLAS, PyTorch and CuPy say of a kernel.
struct KernelTraits {
  KernelKind kind{};
  bool from_library = false;  // so its user cannot edit it
  bool on_tensor_cores = false;
  bool on_fp32_cores = false;      // a product or convolution of at most 32-bit floats that avoids tensor cores
  std::int64_t element_bytes = 0;  // of a tensor-core product whose name states an alignment
  std::int64_t aligned_bytes = 0;  // likewise

  // These keep few warps resident by design, and their grid does not follow the size of the work.
  bool is_tiled() const {
    return kind == KernelKind::matrix_product || kind == KernelKind::convolution || kind == KernelKind::attention;
  }
  bool only_waits() const { return kind == KernelKind::communication || kind == KernelKind::delay; }
};

KernelTraits traits_of_kernel(std::string_view name);

// A demangled name less its parameter list.
std::string_view without_parameters(std::string_view name);
// For people: printable, within the width, and without the return type, parameters and common namespaces.
std::string short_kernel_name(std::string_view name, std::size_t width = 60);

}  // namespace warpglass
