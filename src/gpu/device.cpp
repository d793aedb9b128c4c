#include "gpu/device.hpp"

#include <atomic>

#include "gpu/context.hpp"

namespace warpglass::gpu {
namespace {

#ifdef WARPGLASS_HAS_KERNELS
constexpr bool kHasKernels = true;
#else
constexpr bool kHasKernels = false;
#endif

constexpr int kOldestCapability = 75;  // as in cmake/kernels.cmake
constexpr std::size_t kMostSparePinnedBytes = std::size_t{1} << 30;

std::atomic<bool> has_context = false;

MemoryPool::Allocator allocator_of(Context& context, const CudaCall<void**, std::size_t>& allocate,
                                   const CudaCall<void*>& free) {
  return {[&](std::size_t bytes) -> Result<void*> {
            void* address = nullptr;
            if (const Status status = context.call(allocate, &address, bytes); !status) return status.error();
            return address;
          },
          [&](void* address) { static_cast<void>(context.call(free, address)); }};
}

Result<Device> open_device(const CudaApi& cuda, int ordinal) {
  Properties properties{.ordinal = ordinal};
  std::array<char, 256> name{};
  int device = 0;
  int shared_bytes = 0;
  int major = 0;
  int minor = 0;
  Status status = cuda.device_at(&device, ordinal);
  if (status) status = cuda.name(name.data(), static_cast<int>(name.size() - 1), device);
  if (status) status = cuda.attribute(&properties.sm_count, CudaAttribute::sm_count, device);
  if (status) status = cuda.attribute(&shared_bytes, CudaAttribute::most_shared_bytes, device);
  if (status) status = cuda.attribute(&major, CudaAttribute::major, device);
  if (status) status = cuda.attribute(&minor, CudaAttribute::minor, device);
  if (status) status = cuda.total_memory(&properties.memory_bytes, device);
  if (!status) return status.error();
  properties.name = name.data();
  properties.shared_bytes = shared_bytes;
  if (major * 10 + minor < kOldestCapability) return Error{properties.name + " is older than Turing"};
  return Device{std::make_unique<Context>(cuda, device, std::move(properties))};
}

// Nothing here is ever destroyed: the driver may be gone before static destructors run.
Result<std::span<const Device>> find_devices() {
  if (!kHasKernels) return Error{"this warpglass was built without a CUDA toolkit"};
  const auto library = SharedLibrary::open("libcuda.so.1");
  if (!library) return Error{"NVIDIA's driver (libcuda.so.1) cannot be loaded"};
  static const CudaApi& cuda = *new CudaApi{*library};
  static std::vector<Device>& found = *new std::vector<Device>;
  int count = 0;
  Status status = cuda.init(0);
  if (status) status = cuda.device_count(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (auto device = open_device(cuda, ordinal)) {
      found.push_back(std::move(*device));
    } else {
      status = device.error();
    }
  }
  if (found.empty()) return status ? Error{"CUDA sees no device"} : status.error();
  return std::span<const Device>{found};
}

}  // namespace

Context::Context(const CudaApi& api, int device, Properties described)
    : cuda(api),
      properties(std::move(described)),
      memory(allocator_of(*this, api.allocate, api.free), properties.memory_bytes / 8),
      pinned_memory(allocator_of(*this, api.allocate_pinned, api.free_pinned), kMostSparePinnedBytes),
      device_(device) {}

Status Context::enter() {
  std::call_once(retained_, [this] {
    retention_ = cuda.retain_context(&handle_, device_);
    if (retention_) has_context = true;
  });
  return retention_ ? cuda.push_context(handle_) : retention_;
}

Result<void*> Context::function(KernelName kernel) {
  const std::lock_guard lock{code_mutex_};
  if (const auto known = functions_.find(kernel.name); known != functions_.end()) return known->second;
  const char* ptx = kernel.ptx().data();
  void*& module = modules_[ptx];
  Status status = module ? Status{} : call(cuda.load_module, &module, ptx, 0U, nullptr, nullptr);
  if (!status) return Error{status.error().message, "the driver must be as new as the CUDA toolkit of this build"};

  // A kernel gets over 48 KiB of shared memory only by asking.
  void* function = nullptr;
  int static_bytes = 0;
  status = call(cuda.function, &function, module, kernel.name);
  if (status) status = call(cuda.function_attribute, &static_bytes, CudaFunctionAttribute::static_shared, function);
  const int dynamic_bytes = static_cast<int>(properties.shared_bytes) - static_bytes;
  if (status) status = call(cuda.set_function_attribute, function, CudaFunctionAttribute::most_shared, dynamic_bytes);
  if (!status) return status.error();
  return functions_[kernel.name] = function;
}

Result<void*> Context::take_stream() {
  void* stream = nullptr;
  if (const std::lock_guard lock{stream_mutex_}; !idle_streams_.empty()) {
    stream = idle_streams_.back();
    idle_streams_.pop_back();
    return stream;
  }
  if (const Status made = call(cuda.create_stream, &stream, kNonBlockingStream); !made) return made.error();
  return stream;
}

void Context::give_back_stream(void* stream) {
  const std::lock_guard lock{stream_mutex_};
  idle_streams_.push_back(stream);
}

Device::Device(std::unique_ptr<Context> context) : context_(std::move(context)) {}
Device::Device(Device&&) noexcept = default;
Device::~Device() = default;

const Properties& Device::properties() const { return context_->properties; }
MemoryPool& Device::memory() const { return context_->memory; }
MemoryPool& Device::pinned_memory() const { return context_->pinned_memory; }

Result<Stream> Device::stream() const {
  const auto handle = context_->take_stream();
  if (!handle) return handle.error();
  return Stream{*context_, *handle};
}

Result<std::size_t> Device::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  if (const Status known = context_->call(context_->cuda.memory_info, &free, &total); !known) return known.error();
  return free + memory().use().spare_bytes;
}

bool Device::is_pinned(const void* host_address) const {
  unsigned flags = 0;
  return static_cast<bool>(context_->call(context_->cuda.pinned_flags, &flags, host_address));
}

Status Device::wait_for(void* stream) const { return context_->call(context_->cuda.await_stream, stream); }

Status Device::wait() const { return context_->call(context_->cuda.await_context); }

Result<std::span<const Device>> devices() {
  static const auto& found = *new Result<std::span<const Device>>{find_devices()};
  return found;
}

bool is_warm() { return has_context; }

}  // namespace warpglass::gpu
