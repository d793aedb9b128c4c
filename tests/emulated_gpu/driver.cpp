// The driver's calls, defined against the toolkit's own declarations.

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/time.hpp"
#include "emulated_gpu/block.hpp"
#include "emulated_gpu/memory.hpp"

namespace warpglass::emulated {
namespace {

int setting(const char* variable, int usual) {
  return static_cast<int>(parse_integer(environment_variable(variable).value_or("")).value_or(usual));
}

struct Queue {
  Memory* memory;
  std::vector<std::function<void()>> work;

  void run() {
    if (work.empty()) return;
    memory->open();
    for (const auto& step : std::exchange(work, {})) step();
    memory->close();
  }
};

struct Machine {
  Machine() { pinned.open(); }

  std::mutex mutex;
  std::vector<Memory> devices = std::vector<Memory>(setting("EMULATED_GPUS", 2));
  std::size_t memory_bytes = std::size_t{1024} * 1024 * setting("EMULATED_GPU_MIB", 1024);
  int shared_bytes = 1024 * setting("EMULATED_SHARED_KIB", 64);
  Memory pinned;
  std::deque<Queue> queues;
  std::map<const Memory*, Queue> legacy_queues;
};

Machine& machine() {
  static Machine& only = *new Machine;
  return only;
}

// A context is its device's memory.
thread_local std::vector<Memory*> contexts;

CUresult valid_if(bool condition) { return condition ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

template <class Target, class Value>
CUresult answer(Target* target, Value value) {
  *target = value;
  return CUDA_SUCCESS;
}

template <class Action>
CUresult in_context(Action action) {
  if (contexts.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  const std::lock_guard lock{machine().mutex};
  return action(*contexts.back());
}

Queue& queue_of(CUstream stream, Memory& device) {
  if (stream != nullptr && stream != CU_STREAM_LEGACY) return *reinterpret_cast<Queue*>(stream);
  return machine().legacy_queues.try_emplace(&device, Queue{&device}).first->second;
}

// `memory` is what the work touches of the stream's device.
CUresult enqueue(CUstream stream, std::initializer_list<CUdeviceptr> memory, std::size_t bytes,
                 std::function<void()> work) {
  return in_context([&](Memory& device) {
    Queue& queue = queue_of(stream, device);
    if (queue.memory != &device) return CUDA_ERROR_INVALID_HANDLE;
    for (const CUdeviceptr address : memory) {
      if (!device.holds(reinterpret_cast<void*>(address), bytes)) return CUDA_ERROR_INVALID_VALUE;
    }
    queue.work.push_back(std::move(work));
    return CUDA_SUCCESS;
  });
}

bool is_pinned(const void* address, std::size_t bytes) {
  const std::lock_guard lock{machine().mutex};
  return machine().pinned.holds(address, bytes);
}

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

std::vector<char> copy_of(const void* start, std::size_t bytes) {
  return {static_cast<const char*>(start), static_cast<const char*>(start) + bytes};
}

}  // namespace
}  // namespace warpglass::emulated

using namespace warpglass;
using namespace warpglass::emulated;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuInit(unsigned /*flags*/) { return machine().devices.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return answer(count, static_cast<int>(machine().devices.size())); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return answer(bytes, machine().memory_bytes); }

CUresult cuGetErrorString(CUresult code, const char** text) {
  if (code == CUDA_ERROR_NO_DEVICE) return answer(text, "no CUDA-capable device is detected");
  return answer(text, code == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "invalid argument");
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return valid_if(std::snprintf(name, size, "Emulated GPU") < size);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return answer(value, 2);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return answer(value, 7);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return answer(value, 5);
  if (attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) return answer(value, machine().shared_bytes);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return answer(context, reinterpret_cast<CUcontext>(&machine().devices.at(device)));
}

CUresult cuCtxPushCurrent(CUcontext context) {
  contexts.push_back(reinterpret_cast<Memory*>(context));
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (contexts.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  *context = reinterpret_cast<CUcontext>(contexts.back());
  contexts.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = machine().memory_bytes;
  return in_context([&](const Memory& device) { return answer(free, *total - device.used_bytes()); });
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return in_context([&](Memory& device) {
    if (device.used_bytes() + bytes > machine().memory_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
    return answer(address, reinterpret_cast<CUdeviceptr>(device.allocate(bytes)));
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return in_context([&](Memory& device) { return valid_if(device.free(pointer(address))); });
}

CUresult cuMemAllocHost(void** address, std::size_t bytes) {
  return in_context([&](Memory&) { return answer(address, machine().pinned.allocate(bytes)); });
}

CUresult cuMemFreeHost(void* address) {
  return in_context([&](Memory&) { return valid_if(machine().pinned.free(address)); });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* address) {
  *flags = 0;
  return valid_if(is_pinned(address, 1));
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return in_context([&](Memory& device) {
    return answer(stream, reinterpret_cast<CUstream>(&machine().queues.emplace_back(Queue{&device})));
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return in_context([&](Memory& device) {
    queue_of(stream, device).run();
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSynchronize() {
  return in_context([&](Memory& device) {
    queue_of(nullptr, device).run();
    for (Queue& queue : machine().queues) {
      if (queue.memory == &device) queue.run();
    }
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  if (is_pinned(from, bytes)) return enqueue(stream, {to}, bytes, [=] { std::memcpy(pointer(to), from, bytes); });
  return enqueue(stream, {to}, bytes,
                 [=, staged = copy_of(from, bytes)] { std::memcpy(pointer(to), staged.data(), bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  const CUresult result = enqueue(stream, {from}, bytes, [=] { std::memcpy(to, pointer(from), bytes); });
  return result != CUDA_SUCCESS || is_pinned(to, bytes) ? result : cuStreamSynchronize(stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return enqueue(stream, {to, from}, bytes, [=] { std::memcpy(pointer(to), pointer(from), bytes); });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
  return enqueue(stream, {to}, bytes, [=] { std::memset(pointer(to), value, bytes); });
}

// A module is its PTX.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* ptx, unsigned /*count*/, CUjit_option* /*options*/,
                            void** /*values*/) {
  return answer(module, static_cast<CUmodule>(const_cast<void*>(ptx)));
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const std::string entry = ".entry " + std::string{name} + "(";
  if (std::strstr(reinterpret_cast<const char*>(module), entry.c_str()) == nullptr) return CUDA_ERROR_NOT_FOUND;
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  *function = static_cast<CUfunction>(dlsym(library, ("emulated_" + std::string{name}).c_str()));
  return *function == nullptr ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  *value = 0;
  return valid_if(attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
}

CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute attribute, int value) {
  return valid_if(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= machine().shared_bytes);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** /*extra*/) {
  const auto& kernel = *reinterpret_cast<const KernelEntry*>(function);
  const std::size_t threads = std::size_t{threads_x} * threads_y * threads_z;
  if (threads == 0 || threads > std::min(kernel.most_threads, 1024U) || threads_z > 64 || blocks_x >= 1U << 31 ||
      std::max(blocks_y, blocks_z) > 65535 || shared_bytes > static_cast<unsigned>(machine().shared_bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return enqueue(stream, {}, 0, [=, job = copy_of(arguments[0], kernel.job_bytes)] {
    run_grid(kernel, {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes, job.data());
  });
}

// An event is a time.
CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return answer(event, reinterpret_cast<CUevent>(new Time));
}

CUresult cuEventDestroy(CUevent event) {
  delete reinterpret_cast<Time*>(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return enqueue(stream, {}, 0, [=] { *reinterpret_cast<Time*>(event) = now(); });
}

// Newer toolkits rename it, and drivers keep both.
#undef cuEventElapsedTime
extern "C" [[gnu::visibility("default")]] CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  const Duration elapsed = *reinterpret_cast<Time*>(end) - *reinterpret_cast<Time*>(start);
  return answer(milliseconds, std::chrono::duration<float, std::milli>{elapsed}.count());
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
