#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace warpglass::formats {

// How one sample is stored. I comes before Q.
struct SampleType {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating };

  Kind kind = Kind::floating;
  int bits = 32;  // of one component
  bool is_complex = true;
  bool is_big_endian = false;

  std::size_t bytes() const { return static_cast<std::size_t>(bits / 8) * (is_complex ? 2 : 1); }
  // As SigMF spells it: "cf32_le", "cu8".
  std::string name() const;
  bool operator==(const SampleType&) const = default;
};

// One of SigMF's 28.
std::optional<SampleType> sigmf_sample_type(std::string_view name);
// Those, and what other programs call them: "cs16", "sc16", "fc32", "cfile", "complex16s".
Result<SampleType> sample_type_named(std::string_view name);

// Integers lose their zero, which is 2^(bits-1) for unsigned ones unless given, and are divided by 2^(bits-1). Real
// samples get a Q of 0. `stride` is the distance between samples in bytes.
void convert_samples(const SampleType& type, std::optional<double> zero, const char* bytes, std::size_t stride,
                     std::span<std::complex<float>> into);

}  // namespace warpglass::formats
