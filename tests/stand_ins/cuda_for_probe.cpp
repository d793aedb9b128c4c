// With cuda.cpp, stands in for a libcuda.so.1 that runs the probe's work. Nothing is computed: a kernel's count is
// worked out from the instructions in its loop, and a clock of its own advances at an H100's rates.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "stand_ins/machine.hpp"

namespace warpglass::stand_in {
namespace {

constexpr double kReadBytesPerSecond = 3.1e12;
constexpr double kCopyBytesPerSecond = 3.0e12;
constexpr double kFp32Flops = 66e12;
constexpr double kWarpTensorFlops = 600e12;
constexpr double kWarpGroupTensorFlops = 950e12;
constexpr double kUploadBytesPerSecond = 55e9;
constexpr double kDownloadBytesPerSecond = 54e9;
constexpr double kLaunchSeconds = 2e-6;

constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = 2;
constexpr int kInvalidContext = 201;
constexpr int kInvalidPtx = 218;
constexpr int kIllegalAddress = 700;

// What each thread does in a round.
struct Module {
  double multiply_adds = 0;
  double flops_per_second = kFp32Flops;
  double floats_read = 0;
};

// Its bytes are never stored: all its floats have one value.
struct Buffer {
  std::size_t bytes = 0;
  float value = 0;
};

struct Card {
  bool has_context = false;
  double clock_seconds = 0;
  std::uintptr_t next_address = 1 << 20;
  std::map<std::uintptr_t, Buffer> buffers;
};

Card& card() {
  static Card only;
  return only;
}

std::int64_t setting(const char* variable, std::int64_t usual) {
  return parse_integer(environment_variable(variable).value_or("")).value_or(usual);
}
int capability() { return static_cast<int>(setting("STAND_IN_CAPABILITY", 90)); }

std::size_t free_bytes() {
  std::size_t free = setting("STAND_IN_FREE_MIB", 80'000) << 20;
  for (const auto& [address, buffer] : card().buffers) free -= buffer.bytes;
  return free;
}

Buffer* buffer_holding(std::uintptr_t address, std::size_t bytes) {
  auto after = card().buffers.upper_bound(address);
  if (after == card().buffers.begin()) return nullptr;
  auto& [start, buffer] = *--after;
  return address + bytes <= start + buffer.bytes ? &buffer : nullptr;
}

int in_context(const char* call) { return card().has_context ? fault(call) : kInvalidContext; }

int move_bytes(const char* call, std::uintptr_t address, std::size_t bytes, double bytes_per_second) {
  card().clock_seconds += static_cast<double>(bytes) / bytes_per_second;
  return buffer_holding(address, bytes) == nullptr ? kInvalidValue : in_context(call);
}

Module module_of(std::string_view ptx) {
  Module module;
  ptx = ptx.substr(0, ptx.find("bra.uni round"));
  for (const std::string_view line : split(ptx.substr(std::min(ptx.find("round:"), ptx.size())), '\n')) {
    int m = 0;
    int n = 0;
    int k = 0;
    const std::size_t shape = line.find(".m", line.find("aligned"));
    if (contains(line, "fma.rn.f32")) module.multiply_adds += 1;
    if (contains(line, "ld.global.nc.v4.f32")) module.floats_read += 4;
    if (shape != std::string_view::npos && std::sscanf(&line[shape], ".m%dn%dk%d", &m, &n, &k) == 3) {
      const bool is_group = contains(line, "wgmma");
      module.multiply_adds += m * n * k / (is_group ? 128.0 : 32.0);
      module.flops_per_second = is_group ? kWarpGroupTensorFlops : kWarpTensorFlops;
    }
  }
  if (is_on("STAND_IN_NO_TENSOR_CORES")) module.flops_per_second = kFp32Flops;
  return module;
}

}  // namespace

STAND_IN_EXPORT int cuGetErrorString(int code, const char** text) {
  *text = code == kOutOfMemory ? "out of memory" : nullptr;
  return *text == nullptr ? kInvalidValue : 0;
}

STAND_IN_EXPORT int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "NVIDIA H100 80GB HBM3");
  return fault(__func__, cuda_gpus()[device]);
}

STAND_IN_EXPORT int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const std::map<int, int> values{{16, 132}, {38, 50 << 20}, {75, capability() / 10}, {76, capability() % 10}};
  if (!values.contains(attribute)) return kInvalidValue;
  *value = values.at(attribute);
  return fault(__func__);
}

STAND_IN_EXPORT int cuDevicePrimaryCtxRetain(void** context, int device) {
  *context = &card();
  return fault(__func__, cuda_gpus()[device]);
}

// A leak ends the program.
STAND_IN_EXPORT int cuDevicePrimaryCtxRelease_v2(int /*device*/) {
  if (!card().buffers.empty()) std::abort();
  card().has_context = false;
  return 0;
}

STAND_IN_EXPORT int cuCtxSetCurrent(void* context) {
  card().has_context = context == &card();
  return fault(__func__);
}

STAND_IN_EXPORT int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  *free = free_bytes();
  *total = std::size_t{80} << 30;
  return in_context(__func__);
}

STAND_IN_EXPORT int cuMemAlloc_v2(std::uintptr_t* address, std::size_t bytes) {
  if (const int code = bytes > free_bytes() ? kOutOfMemory : in_context(__func__)) return code;
  *address = card().next_address;
  card().next_address += 2 * bytes;
  card().buffers[*address] = {bytes};
  return 0;
}

STAND_IN_EXPORT int cuMemFree_v2(std::uintptr_t address) {
  return card().buffers.erase(address) == 1 ? 0 : kInvalidValue;
}

STAND_IN_EXPORT int cuMemAllocHost_v2(void** address, std::size_t /*bytes*/) {
  *address = &card();
  return in_context(__func__);
}

STAND_IN_EXPORT int cuMemFreeHost(void* /*address*/) { return 0; }

STAND_IN_EXPORT int cuMemsetD32_v2(std::uintptr_t address, unsigned bits, std::size_t count) {
  Buffer* buffer = buffer_holding(address, count * sizeof bits);
  if (buffer == nullptr) return kInvalidValue;
  std::memcpy(&buffer->value, &bits, sizeof bits);
  return in_context(__func__);
}

STAND_IN_EXPORT int cuMemcpyHtoDAsync_v2(std::uintptr_t to, const void* /*from*/, std::size_t bytes, void* /*stream*/) {
  return move_bytes(__func__, to, bytes, kUploadBytesPerSecond);
}

STAND_IN_EXPORT int cuMemcpyDtoHAsync_v2(void* /*to*/, std::uintptr_t from, std::size_t bytes, void* /*stream*/) {
  return move_bytes(__func__, from, bytes, kDownloadBytesPerSecond);
}

STAND_IN_EXPORT int cuMemcpyDtoDAsync_v2(std::uintptr_t to, std::uintptr_t from, std::size_t bytes, void* /*stream*/) {
  const int code = move_bytes(__func__, from, bytes, kCopyBytesPerSecond);
  return code != 0 ? code : move_bytes(__func__, to, bytes, kCopyBytesPerSecond);
}

STAND_IN_EXPORT int cuMemcpyDtoH_v2(float* to, std::uintptr_t from, std::size_t bytes) {
  const Buffer* buffer = buffer_holding(from, bytes);
  if (buffer == nullptr) return kInvalidValue;
  std::fill_n(to, bytes / sizeof(float), is_on("STAND_IN_MISCOUNT") ? buffer->value / 2 : buffer->value);
  return in_context(__func__);
}

STAND_IN_EXPORT int cuModuleLoadDataEx(Module** module, const char* ptx, unsigned, const int* /*options*/,
                                       void** values) {
  int target = 0;
  char exact = 0;
  std::sscanf(ptx, ".version %*s .target sm_%d%c", &target, &exact);
  if (target == 0 || target > capability() || (exact == 'a' && target != capability())) return kInvalidPtx;
  if (const int code = in_context(__func__)) {
    std::snprintf(static_cast<char*>(values[0]), reinterpret_cast<std::size_t>(values[1]), "first line\nsecond line");
    return code;
  }
  *module = new Module{module_of(ptx)};
  return 0;
}

STAND_IN_EXPORT int cuModuleUnload(Module* module) {
  delete module;
  return 0;
}

STAND_IN_EXPORT int cuModuleGetFunction(Module** function, Module* module, const char* /*name*/) {
  *function = module;
  return fault(__func__);
}

STAND_IN_EXPORT int cuLaunchKernel(const Module* kernel, unsigned blocks, unsigned, unsigned, unsigned block_size,
                                   unsigned, unsigned, unsigned, void* /*stream*/, void** arguments, void** /*extra*/) {
  const std::size_t threads = std::size_t{blocks} * block_size;
  const double rounds = *static_cast<unsigned*>(arguments[1]);
  const double bytes = static_cast<double>(threads) * rounds * kernel->floats_read * sizeof(float);
  const double flops = static_cast<double>(threads) * rounds * kernel->multiply_adds * 2;
  Buffer* counts = buffer_holding(*static_cast<std::uintptr_t*>(arguments[0]), threads * sizeof(float));
  const Buffer* ones = buffer_holding(*static_cast<std::uintptr_t*>(arguments[3]), static_cast<std::size_t>(bytes));
  if (counts == nullptr || (bytes > 0 && ones == nullptr)) return kIllegalAddress;
  counts->value = static_cast<float>(rounds * (bytes > 0 ? kernel->floats_read * ones->value : kernel->multiply_adds));
  card().clock_seconds += kLaunchSeconds + bytes / kReadBytesPerSecond + flops / kernel->flops_per_second;
  return in_context(__func__);
}

STAND_IN_EXPORT int cuEventCreate(double** event, unsigned /*flags*/) {
  if (const int code = in_context(__func__)) return code;
  *event = new double{};
  return 0;
}

STAND_IN_EXPORT int cuEventDestroy_v2(const double* event) {
  delete event;
  return 0;
}

STAND_IN_EXPORT int cuEventRecord(double* event, void* /*stream*/) {
  *event = card().clock_seconds;
  return fault(__func__);
}

STAND_IN_EXPORT int cuEventSynchronize(double* /*event*/) { return fault(__func__); }

STAND_IN_EXPORT int cuEventElapsedTime(float* milliseconds, const double* start, const double* end) {
  *milliseconds = static_cast<float>((*end - *start) * 1e3);
  return fault(__func__);
}

}  // namespace warpglass::stand_in
