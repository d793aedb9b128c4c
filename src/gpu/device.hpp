#pragma once

// CUDA devices for our own kernels, through the driver, which is loaded when they are first asked for.

#include <memory>
#include <span>

#include "gpu/memory_pool.hpp"
#include "gpu/stream.hpp"

namespace warpglass::gpu {

struct Properties {
  int ordinal = 0;
  std::string name;
  int sm_count = 0;
  std::size_t shared_bytes = 0;  // the most for one block
  std::size_t memory_bytes = 0;
};

class Context;

// Any thread may use it, and that thread's own CUDA context is left as it was. The first use that needs a context makes
// one, or joins the program's.
class Device {
 public:
  explicit Device(std::unique_ptr<Context> context);
  Device(Device&&) noexcept;
  ~Device();

  const Properties& properties() const;
  Result<Stream> stream() const;
  Result<std::size_t> free_bytes() const;
  MemoryPool& memory() const;
  // Of the host. Copies from and to it overlap with other work, and kernels can reach it.
  MemoryPool& pinned_memory() const;
  bool is_pinned(const void* host_address) const;
  // For a stream of the program's own, where null is the legacy default one.
  Status wait_for(void* stream) const;
  // For all the work of this process.
  Status wait() const;

 private:
  std::unique_ptr<Context> context_;
};

// At least one, or why there is none. They last as long as the process.
Result<std::span<const Device>> devices();
// Whether some device has a context already, so that work on it starts at once.
bool is_warm();

}  // namespace warpglass::gpu
