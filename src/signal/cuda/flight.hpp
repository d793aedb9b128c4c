#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "gpu/device.hpp"
#include "signal/cuda/jobs.hpp"
#include "signal/samples.hpp"

namespace warpglass::dsp::cuda {

// One chunk of a job on its way through a device: a stream, and the pooled memory that its work uses. After a failure
// it does nothing more, and `land` gives that failure.
class Flight {
 public:
  explicit Flight(const gpu::Device& device);

  const gpu::Properties& properties() const { return device_.properties(); }

  // Brings the chunk's samples to the device, as they are stored, and widens them there.
  CheckedSamples load(const Samples& samples);

  // In one copy, since each costs more than its bytes do.
  template <class... T>
  std::tuple<const T*...> upload(const std::vector<T>&... arrays) {
    const std::array parts{std::as_bytes(std::span{arrays})...};
    std::array<const void*, sizeof...(T)> places{};
    upload_parts(parts, places);
    return std::apply([](auto... place) { return std::tuple{static_cast<const T*>(place)...}; }, places);
  }

  template <class T>
  T* scratch(std::size_t count) {
    return static_cast<T*>(take(device_.memory(), count * sizeof(T)).get());
  }
  template <class T>
  T* zeroed_scratch(std::size_t count) {
    T* const memory = scratch<T>(count);
    if (status_) stream_->fill(memory, 0, count * sizeof(T));
    return memory;
  }
  // It may outlive the flight.
  template <class T>
  std::shared_ptr<T[]> pinned(std::size_t count) {
    return std::static_pointer_cast<T[]>(take(device_.pinned_memory(), count * sizeof(T)));
  }
  template <class T>
  std::shared_ptr<T[]> download(const T* values, std::size_t count) {
    std::shared_ptr<T[]> copy = pinned<T>(count);
    if (status_) stream_->download(copy.get(), values, count * sizeof(T));
    return copy;
  }

  template <class Job>
  void launch(const gpu::Kernel<Job>& kernel, const gpu::Launch& shape, const Job& job) {
    if (status_) stream_->launch(kernel, shape, job);
  }
  // With a thread for each item.
  template <class Job>
  void launch_over(std::size_t items, const gpu::Kernel<Job>& kernel, const Job& job) {
    launch(kernel, {{(items + kPlainThreads - 1) / kPlainThreads}, {kPlainThreads}}, job);
  }

  // Takes the results once the device has finished. It can fail only by being cancelled.
  void on_landing(std::function<Status()> collect) { collect_ = std::move(collect); }
  Status land();
  // Whether the failure would be the same on any device.
  bool input_failed() const { return input_failed_; }

 private:
  std::shared_ptr<void> take(gpu::MemoryPool& pool, std::size_t bytes);
  void upload_parts(std::span<const std::span<const std::byte>> parts, std::span<const void*> places);
  const void* stored_on_device(const Samples& samples);
  void note_input(Status status);

  const gpu::Device& device_;
  Status status_;
  bool input_failed_ = false;
  std::optional<Samples> samples_;
  int* refused_ = nullptr;
  std::function<Status()> collect_;
  std::vector<std::shared_ptr<gpu::Buffer>> buffers_;
  std::optional<gpu::Stream> stream_;  // last, since it waits for the work that uses the buffers
};

}  // namespace warpglass::dsp::cuda
