#pragma once

// The input of every transform.

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/result.hpp"

namespace warpglass::dsp {

using Complex = std::complex<float>;

// Larger samples would overflow the powers that are made of them. They are refused, as NaN and infinity are.
inline constexpr float kLargestSample = 1e12F;

enum class Component : std::uint8_t { f32, i16, i8, u8 };

// How samples are stored, in this machine's byte order. I comes before Q.
struct SampleFormat {
  Component component = Component::f32;
  bool is_complex = true;
  // An integer stands for (stored - zero) * scale. Floats stand for themselves.
  float zero = 0;
  float scale = 1;

  constexpr bool is_complex_float() const { return component == Component::f32 && is_complex; }
  constexpr std::size_t sample_bytes() const {
    const std::size_t width = component == Component::f32 ? 4 : component == Component::i16 ? 2 : 1;
    return is_complex ? 2 * width : width;
  }
};

// Samples that need not fit in memory. Transforms read them in pieces, from several threads at once and in any order.
class SampleSource {
 public:
  virtual ~SampleSource() = default;

  virtual SampleFormat format() const = 0;
  virtual std::uint64_t count() const = 0;
  // Fills `stored` with whole samples from `first` on. It is aligned for a component, and never reaches past count().
  virtual Status read(std::uint64_t first, std::span<std::byte> stored) const = 0;
};

// A view of samples, which must outlive it.
class Samples {
 public:
  Samples(std::span<const Complex> samples);
  Samples(std::span<const float> real_samples);
  Samples(const SampleSource& source);
  // Bytes after the last whole sample are left out. They need no alignment.
  Samples(std::span<const std::byte> stored, SampleFormat format);
  // In the memory of that CUDA device, aligned for a sample. Whatever wrote them must have finished.
  static Samples on_gpu(const void* address, std::uint64_t count, SampleFormat format, int gpu);

  std::uint64_t count() const { return count_; }
  SampleFormat format() const { return format_; }
  // Cut to what there is.
  Samples slice(std::uint64_t first, std::uint64_t count) const;

  // Where they lie, here or on gpu(); null for a source.
  const std::byte* address() const { return address_; }
  std::optional<int> gpu() const { return gpu_; }

  // As they are stored. The range must be within count().
  Status read_stored(std::uint64_t first, std::span<std::byte> stored) const;
  // As floats, with Q = 0 for real samples. Fails at one that is not finite or is over kLargestSample.
  Status read(std::uint64_t first, std::span<Complex> samples) const;

  // The index that an error names for the sample at `index` of a slice.
  std::uint64_t index_in_whole(std::uint64_t index) const { return offset_ + index; }

 private:
  Samples() = default;

  SampleFormat format_;
  std::uint64_t count_ = 0;
  std::uint64_t offset_ = 0;
  const std::byte* address_ = nullptr;
  const SampleSource* source_ = nullptr;
  std::optional<int> gpu_;
};

}  // namespace warpglass::dsp
