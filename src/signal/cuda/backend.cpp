#include "signal/cuda/backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "signal/cuda/flight.hpp"

namespace warpglass::dsp::cuda {
namespace {

Result<std::span<const gpu::Device>> device_numbered(int ordinal, std::span<const gpu::Device> all) {
  for (const gpu::Device& device : all) {
    if (device.properties().ordinal == ordinal) return std::span{&device, 1};
  }
  return Error{fmt::format("the samples are said to be on GPU {}, but there is no such device", ordinal)};
}

}  // namespace

Result<std::span<const gpu::Device>> devices_for(const Samples& samples, std::span<const gpu::Device> all) {
  return samples.gpu() ? device_numbered(*samples.gpu(), all) : all;
}

Status copy_from_gpu(int gpu, const std::byte* address, std::span<std::byte> into) {
  const auto all = gpu::devices();
  if (!all) return all.error();
  const auto device = device_numbered(gpu, *all);
  if (!device) return device.error();
  auto stream = device->front().stream();
  if (!stream) return stream.error();
  stream->download(into.data(), address, into.size());
  return stream->wait();
}

// Samples that are used where they lie need no memory. Staged ones are kept few, since pinned memory counts against the
// process, and the first chunk overlaps with nothing.
std::size_t Fleet::chunk_samples(const Samples& samples) const {
  if (samples.gpu()) return std::size_t{1} << (samples.format().is_complex_float() ? 28 : 23);
  const bool pinned = samples.address() && devices_.front().is_pinned(samples.address());
  return std::size_t{1} << (pinned ? 21 : 20);
}

Status Fleet::fly(std::size_t chunks, FunctionRef<void(std::size_t, Flight&)> enqueue) {
  // One thread cannot fill pinned memory as fast as a GPU drains it.
  constexpr std::size_t kThreadsEach = 4;
  struct InFlight {
    std::size_t chunk = 0;
    std::unique_ptr<Flight> flight;
  };
  FirstFailure failure;
  const auto land = [&](InFlight each) {
    if (!each.flight) return;
    failure.note(each.chunk, each.flight->land());
    if (each.flight->input_failed()) input_failed_ = true;
  };
  std::vector<InFlight> waiting(worker_count(std::min(chunks, kThreadsEach * devices_.size()), threads_));
  parallel_for(chunks, waiting.size(), [&](std::size_t chunk, std::size_t worker) {
    if (failure.precedes(chunk)) return;
    InFlight next{chunk, std::make_unique<Flight>(devices_[chunk % devices_.size()])};
    enqueue(chunk, *next.flight);
    land(std::exchange(waiting[worker], std::move(next)));
  });
  for (InFlight& last : waiting) land(std::move(last));
  return failure.status();
}

}  // namespace warpglass::dsp::cuda
