// Stands in for the activity calls of libcupti.so.13. It aborts on each misuse that is known to crash the real one.

#include <pthread.h>

#include <array>
#include <atomic>
#include <bitset>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "stand_ins/activity.hpp"

namespace warpglass::stand_in {
namespace {

using namespace tracer::cupti;

constexpr int kInvalidParameter = 1;
constexpr int kNoMoreRecords = 12;
constexpr int kMultipleSubscribers = 39;

struct NamedCall {
  Domain domain;
  std::uint32_t id;
  const char* name;
};

constexpr auto kCallbacks = std::to_array<NamedCall>({{Domain::runtime, 20, "cudaMalloc_v3020"},
                                                      {Domain::runtime, 22, "cudaFree_v3020"},
                                                      {Domain::runtime, 27, "cudaHostAlloc_v3020"},
                                                      {Domain::runtime, 41, "cudaMemcpyAsync_v3020"},
                                                      {Domain::runtime, 51, "cudaMemsetAsync_v3020"},
                                                      {Domain::runtime, 131, "cudaStreamSynchronize_v3020"},
                                                      {Domain::runtime, 165, "cudaDeviceSynchronize_v3020"},
                                                      {Domain::runtime, 211, "cudaLaunchKernel_v7000"},
                                                      {Domain::runtime, 311, "cudaGraphLaunch_v10000"},
                                                      {Domain::runtime, 317, "cudaStreamIsCapturing_v10000"},
                                                      {Domain::runtime, 430, "cudaLaunchKernelExC_v11060"},
                                                      {Domain::driver, 19, "cuModuleLoadData"},
                                                      {Domain::driver, 307, "cuLaunchKernel"},
                                                      {Domain::driver, 652, "cuLaunchKernelEx"},
                                                      {Domain::driver, 678, "cuLibraryLoadData"},
                                                      {Domain::driver, 719, "cuKernelGetName"}});

std::mutex mutex;
bool is_in_forked_child = false;
RequestBuffer request_buffer = nullptr;
CompleteBuffer complete_buffer = nullptr;
std::bitset<64> kinds;
std::array<std::bitset<2048>, 2> calls;  // of the driver, and of the runtime
bool has_migration_switches = false;
std::atomic<Callback> subscribed = nullptr;
void* subscribers_argument = nullptr;
std::array<std::bitset<2048>, 2> subscribed_calls;

std::uint8_t* buffer = nullptr;
std::size_t buffer_size = 0;
std::size_t used = 0;
bool holds_running_kernel = false;
Time at_work_until;
std::vector<std::string> resources;  // the records of devices and contexts, for a tracer that comes late

std::unique_lock<std::mutex> enter() {
  if (is_in_forked_child) std::abort();
  return std::unique_lock{mutex};
}

void deliver() {
  if (buffer) complete_buffer(nullptr, 0, std::exchange(buffer, nullptr), buffer_size, std::exchange(used, 0));
  holds_running_kernel = false;
}

bool is_wanted(const Kind* record) {
  if (*record != Kind::driver_call && *record != Kind::runtime_call) return kinds[static_cast<std::size_t>(*record)];
  return calls[*record == Kind::runtime_call ? 1 : 0][reinterpret_cast<const Call*>(record)->callback];
}

int switch_bit(const char* function, auto& bits, std::size_t index, bool on) {
  const auto lock = enter();
  const int code = fault(function);
  if (code == 0) bits[index] = on;
  return code;
}

void write_record(const Kind* record) {
  if (!request_buffer || !is_wanted(record)) return;
  const std::size_t size = record_size(*record);
  if (buffer && used + size > buffer_size) deliver();
  std::size_t most_records = 0;
  if (!buffer) request_buffer(&buffer, &buffer_size, &most_records);
  if (!buffer) std::abort();
  std::memcpy(buffer + used, record, size);
  used += size;
  holds_running_kernel |= *record == Kind::concurrent_kernel && reinterpret_cast<const Kernel*>(record)->start != 0 &&
                          reinterpret_cast<const Kernel*>(record)->end == 0;
}

}  // namespace

void stand_in_record(const Kind* record) {
  const auto lock = enter();
  if (*record == Kind::device || *record == Kind::context)
    resources.emplace_back(reinterpret_cast<const char*>(record), record_size(*record));
  write_record(record);
}

void stand_in_work_until(Time time) {
  const auto lock = enter();
  at_work_until = time;
}

void stand_in_call_back(Domain domain, std::uint32_t id, CallSite site) {
  if (!subscribed) return;
  auto lock = enter();
  const Callback callback = subscribed;
  void* const argument = subscribers_argument;
  if (!callback || !subscribed_calls[domain == Domain::runtime ? 1 : 0][id]) return;
  lock.unlock();
  const CallbackData data{site};
  callback(argument, domain, id, &data);
}

int cuptiSubscribe(Subscriber* subscriber, Callback callback, void* argument) {
  const auto lock = enter();
  if (subscribed) return kMultipleSubscribers;
  *subscriber = &subscribed;
  subscribed = callback;
  subscribers_argument = argument;
  return 0;
}

STAND_IN_EXPORT int cuptiUnsubscribe(Subscriber subscriber) {
  const auto lock = enter();
  if (subscriber != &subscribed || !subscribed.exchange(nullptr)) std::abort();
  subscribed_calls = {};
  return 0;
}

STAND_IN_EXPORT int cuptiEnableCallback(std::uint32_t on, Subscriber /*subscriber*/, Domain domain, std::uint32_t id) {
  return switch_bit(__func__, subscribed_calls[domain == Domain::runtime ? 1 : 0], id, on != 0);
}

int cuptiActivityRegisterCallbacks(RequestBuffer request, CompleteBuffer complete) {
  const auto lock = enter();
  if (const int code = fault(__func__); code != 0) return code;
  pthread_atfork(nullptr, nullptr, [] { is_in_forked_child = true; });
  request_buffer = request;
  complete_buffer = complete;
  return 0;
}

STAND_IN_EXPORT int cuptiActivityEnable(Kind kind) {
  if (kind == Kind::migration && !has_migration_switches) return kInvalidParameter;
  return switch_bit(__func__, kinds, static_cast<std::size_t>(kind), true);
}

STAND_IN_EXPORT int cuptiActivityEnableAndDump(Kind kind) {
  const int code = cuptiActivityEnable(kind);
  const auto lock = enter();
  for (const std::string& resource : resources) {
    if (const auto* record = reinterpret_cast<const Kind*>(resource.data()); *record == kind) write_record(record);
  }
  return code;
}

STAND_IN_EXPORT int cuptiActivityDisable(Kind kind) {
  return switch_bit(__func__, kinds, static_cast<std::size_t>(kind), false);
}
STAND_IN_EXPORT int cuptiActivityEnableDriverApi(std::uint32_t id, std::uint8_t on) {
  return switch_bit(__func__, calls[0], id, on != 0);
}
STAND_IN_EXPORT int cuptiActivityEnableRuntimeApi(std::uint32_t id, std::uint8_t on) {
  return switch_bit(__func__, calls[1], id, on != 0);
}

STAND_IN_EXPORT int cuptiActivityConfigureUnifiedMemoryCounter(MigrationSwitch* /*switches*/, std::uint32_t count) {
  has_migration_switches = count > 0;
  return fault(__func__);
}

STAND_IN_EXPORT int cuptiActivityFlushAll(std::uint32_t flags) {
  const auto lock = enter();
  if ((!holds_running_kernel && now() >= at_work_until) || flags == kForcedFlush) deliver();
  return fault(__func__);
}

STAND_IN_EXPORT int cuptiActivityGetNextRecord(std::uint8_t* records, std::size_t valid_size, Kind** record) {
  std::uint8_t* const next = *record ? reinterpret_cast<std::uint8_t*>(*record) + record_size(**record) : records;
  if (next >= records + valid_size) return kNoMoreRecords;
  *record = reinterpret_cast<Kind*>(next);
  return 0;
}

STAND_IN_EXPORT int cuptiActivityGetNumDroppedRecords(void* /*context*/, std::uint32_t /*stream*/, std::size_t* count) {
  *count = 0;
  return 0;
}

STAND_IN_EXPORT int cuptiSetThreadIdType(std::uint32_t /*type*/) { return fault(__func__); }

STAND_IN_EXPORT int cuptiGetCallbackName(Domain domain, std::uint32_t id, const char** name) {
  for (const NamedCall& callback : kCallbacks) {
    if (callback.domain != domain || callback.id != id) continue;
    *name = callback.name;
    return 0;
  }
  return kInvalidParameter;
}

STAND_IN_EXPORT int cuptiGetResultString(Code code, const char** text) {
  *text = code == Code::not_initialized ? "CUPTI_ERROR_NOT_INITIALIZED" : "CUPTI_ERROR_UNKNOWN";
  return 0;
}

STAND_IN_EXPORT int cuptiFinalize() { std::abort(); }
STAND_IN_EXPORT int cuptiActivityRegisterTimestampCallback(void* /*callback*/) { std::abort(); }

}  // namespace warpglass::stand_in
