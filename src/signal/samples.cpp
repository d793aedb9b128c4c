#include "signal/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "signal/checks.hpp"
#include "signal/cpu/kernels.hpp"
#include "signal/cuda/backend.hpp"

namespace warpglass::dsp {

Samples::Samples(std::span<const Complex> samples) : Samples(std::as_bytes(samples), SampleFormat{}) {}

Samples::Samples(std::span<const float> real_samples)
    : Samples(std::as_bytes(real_samples), SampleFormat{.is_complex = false}) {}

Samples::Samples(const SampleSource& source) : format_(source.format()), count_(source.count()), source_(&source) {}

Samples::Samples(std::span<const std::byte> stored, SampleFormat format)
    : format_(format), count_(stored.size() / format.sample_bytes()), address_(stored.data()) {}

Samples Samples::on_gpu(const void* address, std::uint64_t count, SampleFormat format, int gpu) {
  Samples samples;
  samples.format_ = format;
  samples.count_ = count;
  samples.address_ = static_cast<const std::byte*>(address);
  samples.gpu_ = gpu;
  return samples;
}

Samples Samples::slice(std::uint64_t first, std::uint64_t count) const {
  first = std::min(first, count_);
  Samples part = *this;
  part.count_ = std::min(count, count_ - first);
  part.offset_ += first;
  if (address_) part.address_ += first * format_.sample_bytes();
  return part;
}

Status Samples::read_stored(std::uint64_t first, std::span<std::byte> stored) const {
  const std::size_t count = stored.size() / format_.sample_bytes();
  if (first > count_ || count > count_ - first) {
    return Error{fmt::format("cannot read {} samples from sample {}: there are {}", count, first, count_)};
  }
  if (stored.empty()) return {};
  if (source_) return source_->read(offset_ + first, stored);
  const std::byte* start = address_ + first * format_.sample_bytes();
  if (gpu_) return cuda::copy_from_gpu(*gpu_, start, stored);
  std::memcpy(stored.data(), start, stored.size());
  return {};
}

Status Samples::read(std::uint64_t first, std::span<Complex> samples) const {
  // Narrower samples are read into the end of the same memory, and widened from its start.
  const std::span<std::byte> stored = std::as_writable_bytes(samples).last(samples.size() * format_.sample_bytes());
  if (auto status = read_stored(first, stored); !status) return status;
  if (!format_.is_complex_float()) cpu::chosen_kernels().widen(stored.data(), format_, samples.data(), samples.size());
  return check_values(samples, index_in_whole(first));
}

}  // namespace warpglass::dsp
