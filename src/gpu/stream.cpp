#include "gpu/stream.hpp"

#include <algorithm>
#include <climits>

#include "gpu/context.hpp"

namespace warpglass::gpu {
namespace {

// One that is too large stays too large, for the driver to refuse.
unsigned narrowed(std::size_t size) { return static_cast<unsigned>(std::min<std::size_t>(size, UINT_MAX)); }

}  // namespace

Stream::Stream(Stream&& other) noexcept
    : context_(std::exchange(other.context_, nullptr)),
      handle_(other.handle_),
      status_(std::move(other.status_)),
      buffers_(std::move(other.buffers_)) {}

Stream::~Stream() {
  if (!context_) return;
  static_cast<void>(wait());
  context_->give_back_stream(handle_);
}

template <class Call, class... Arguments>
void Stream::attempt(const Call& function, Arguments... arguments) {
  if (status_) status_ = context_->call(function, arguments...);
}

Result<void*> Stream::borrow(bool is_pinned, std::size_t count, std::size_t size) {
  const std::size_t bytes = count > SIZE_MAX / size ? SIZE_MAX : count * size;
  auto buffer = (is_pinned ? context_->pinned_memory : context_->memory).take(bytes);
  if (!buffer) return buffer.error();
  return buffers_.emplace_back(std::move(*buffer)).as<void>();
}

void Stream::upload(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) attempt(context_->cuda.upload, to, from, bytes, handle_);
}

void Stream::download(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) attempt(context_->cuda.download, to, const_cast<void*>(from), bytes, handle_);
}

void Stream::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) attempt(context_->cuda.copy, to, const_cast<void*>(from), bytes, handle_);
}

void Stream::fill(void* to, std::uint8_t value, std::size_t bytes) {
  if (bytes > 0) attempt(context_->cuda.fill_bytes, to, value, bytes, handle_);
}

void Stream::launch_named(KernelName kernel, const Launch& shape, const void* job) {
  const auto& [blocks, threads, shared_bytes] = shape;
  if (!status_ || blocks.x == 0 || blocks.y == 0 || blocks.z == 0) return;
  const auto function = context_->function(kernel);
  if (function) {
    void* argument = const_cast<void*>(job);
    attempt(context_->cuda.launch, *function, narrowed(blocks.x), narrowed(blocks.y), narrowed(blocks.z),
            narrowed(threads.x), narrowed(threads.y), narrowed(threads.z), narrowed(shared_bytes), handle_, &argument,
            nullptr);
  } else {
    status_ = function.error();
  }
  if (!status_) status_ = status_.error().while_doing(std::string{"launching "} + kernel.name);
}

// Work from before a failure may still be running, so it waits in any case.
Status Stream::wait() {
  const Status waited = context_->call(context_->cuda.await_stream, handle_);
  if (status_) status_ = waited;
  return status_;
}

Result<Duration> Stream::time(FunctionRef<void()> enqueue) {
  const CudaApi& cuda = context_->cuda;
  std::array<void*, 2> events{};
  for (void*& event : events) attempt(cuda.create_event, &event, 0U);
  attempt(cuda.record_event, events[0], handle_);
  enqueue();
  attempt(cuda.record_event, events[1], handle_);
  float milliseconds = 0;
  if (wait()) attempt(cuda.elapsed_ms, &milliseconds, events[0], events[1]);
  for (void* event : events) {
    if (event) static_cast<void>(context_->call(cuda.destroy_event, event));
  }
  if (!status_) return status_.error();
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double, std::milli>{milliseconds});
}

}  // namespace warpglass::gpu
