#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/time.hpp"
#include "gpu/memory_pool.hpp"

namespace warpglass::gpu {

class Context;

struct KernelName {
  std::string_view (*ptx)();  // embedded::FILE_ptx, of warpglass_kernels in CMake
  const char* name;           // a literal
};

// A WARPGLASS_KERNEL whose argument is a Job.
template <class Job>
struct Kernel : KernelName {};

struct Extent {
  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;
};

struct Launch {
  Extent blocks;
  Extent threads;
  std::size_t shared_bytes = 0;
};

// A queue of work on one device, on loan from its pool, for one thread at a time. After a failure it does nothing
// more, and `wait` gives that failure.
class Stream {
 public:
  Stream(Context& context, void* handle) : context_(&context), handle_(handle) {}
  Stream(Stream&& other) noexcept;
  // Waits for its work, so declare it after the buffers that the work uses.
  ~Stream();

  // Memory of the device, and pinned memory of the host, which last as long as the stream.
  template <class T>
  Result<T*> scratch(std::size_t count) {
    const auto address = borrow(false, count, sizeof(T));
    return address ? Result<T*>{static_cast<T*>(*address)} : address.error();
  }
  template <class T>
  Result<std::span<T>> pinned(std::size_t count) {
    const auto address = borrow(true, count, sizeof(T));
    return address ? Result<std::span<T>>{{static_cast<T*>(*address), count}} : address.error();
  }

  // Pinned memory is read or written at some time before `wait` returns; other memory of the host, before these do.
  void upload(void* to, const void* from, std::size_t bytes);
  void download(void* to, const void* from, std::size_t bytes);
  void copy(void* to, const void* from, std::size_t bytes);
  void fill(void* to, std::uint8_t value, std::size_t bytes);

  // A launch of no blocks does nothing.
  template <class Job>
  void launch(const Kernel<Job>& kernel, const Launch& shape, const std::type_identity_t<Job>& job) {
    static_assert(std::is_trivially_copyable_v<Job> && sizeof(Job) <= 4096);
    launch_named(kernel, shape, &job);
  }

  Status wait();
  // The device's time for the work that `enqueue` adds. It waits.
  Result<Duration> time(FunctionRef<void()> enqueue);

 private:
  Result<void*> borrow(bool is_pinned, std::size_t count, std::size_t size);
  void launch_named(KernelName kernel, const Launch& shape, const void* job);
  template <class Call, class... Arguments>
  void attempt(const Call& function, Arguments... arguments);

  Context* context_;
  void* handle_;
  Status status_;
  std::vector<Buffer> buffers_;
};

}  // namespace warpglass::gpu
