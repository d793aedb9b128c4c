#include "signal/cuda/flight.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "signal/checks.hpp"
#include "signal/cuda/kernels.hpp"

namespace warpglass::dsp::cuda {

Flight::Flight(const gpu::Device& device) : device_(device) {
  auto stream = device.stream();
  if (stream) {
    stream_.emplace(std::move(*stream));
  } else {
    status_ = stream.error();
  }
}

std::shared_ptr<void> Flight::take(gpu::MemoryPool& pool, std::size_t bytes) {
  if (!status_) return nullptr;
  auto buffer = pool.take(bytes);
  if (!buffer) {
    status_ = buffer.error();
    return nullptr;
  }
  const auto& owner = buffers_.emplace_back(std::make_shared<gpu::Buffer>(std::move(*buffer)));
  return {owner, owner->as<void>()};
}

void Flight::note_input(Status status) {
  input_failed_ = !status;
  status_ = std::move(status);
}

void Flight::upload_parts(std::span<const std::span<const std::byte>> parts, std::span<const void*> places) {
  constexpr std::size_t kAlignment = 128;
  std::size_t bytes = 0;
  for (const auto part : parts) bytes += rounded_up(part.size(), kAlignment);
  if (bytes == 0) return;
  std::byte* const staged = pinned<std::byte>(bytes).get();
  auto* const uploaded = scratch<std::byte>(bytes);
  if (!status_) return;
  std::size_t offset = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    std::copy(parts[index].begin(), parts[index].end(), staged + offset);
    places[index] = uploaded + offset;
    offset += rounded_up(parts[index].size(), kAlignment);
  }
  stream_->upload(uploaded, staged, bytes);
}

const void* Flight::stored_on_device(const Samples& samples) {
  const std::size_t sample_bytes = samples.format().sample_bytes();
  const std::byte* stored = samples.address();
  if (samples.gpu()) {
    // A misaligned load would spoil the context for the rest of the process.
    if (status_ && reinterpret_cast<std::uintptr_t>(stored) % sample_bytes != 0) {
      note_input(Error{"samples on a GPU must be aligned to the size of one"});
    }
    return stored;
  }
  const std::size_t bytes = samples.count() * sample_bytes;
  if (!stored || !device_.is_pinned(stored) || !device_.is_pinned(stored + bytes - 1)) {
    std::byte* const staged = pinned<std::byte>(bytes).get();
    if (status_) note_input(samples.read_stored(0, {staged, bytes}));
    stored = staged;
  }
  auto* const uploaded = scratch<std::byte>(bytes);
  if (status_) stream_->upload(uploaded, stored, bytes);
  return uploaded;
}

CheckedSamples Flight::load(const Samples& samples) {
  samples_ = samples;
  refused_ = pinned<int>(1).get();
  if (status_) *refused_ = 0;
  const void* const stored = stored_on_device(samples);
  const SampleFormat format = samples.format();
  if (format.is_complex_float()) return {static_cast<const Pair*>(stored), kLargestSample, refused_};

  const WidenJob job{.stored = stored,
                     .count = static_cast<unsigned>(samples.count()),
                     .component_bytes = static_cast<unsigned>(format.sample_bytes() / (format.is_complex ? 2 : 1)),
                     .is_signed = format.component != Component::u8,
                     .is_complex = format.is_complex,
                     .zero = format.zero,
                     .scale = format.scale,
                     .samples = scratch<Pair>(samples.count())};
  launch_over(job.count, kWiden, job);
  return {job.samples, kLargestSample, refused_};
}

Status Flight::land() {
  if (status_) status_ = stream_->wait();
  // Kernels say only that there was a bad sample. Finding it is left to the host.
  if (status_ && *refused_ != 0) {
    const Status found = check_samples(*samples_);
    note_input(found ? Error{"the samples changed while they were being read"} : found.error());
  }
  if (status_) note_input(collect_());
  return status_;
}

}  // namespace warpglass::dsp::cuda
