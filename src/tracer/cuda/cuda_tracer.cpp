// CUPTI is never finalised or unloaded, gets no timestamp callback, and has no subscriber from us outside a hold: each
// of those is known to crash programs or to break other profilers.

#include "tracer/cuda/cuda_tracer.hpp"

#include "base/cupti_search.hpp"
#include "tracer/cuda/activity_decoder.hpp"
#include "tracer/cuda/buffer_pool.hpp"
#include "tracer/cuda/callback_watch.hpp"
#include "tracer/cuda/launch_callbacks.hpp"

namespace warpglass::tracer {
namespace {

using cupti::Code;
using cupti::Kind;

// Plain KERNEL records would serialise the GPU. Without kernels there is no point; the rest may be refused.
constexpr Kind kEssentialKind = Kind::concurrent_kernel;
constexpr std::array kTracedKinds{kEssentialKind, Kind::memcpy, Kind::memset, Kind::peer_memcpy, Kind::marker};

constexpr Duration kLongestSilence = std::chrono::seconds{15};

std::atomic<bool> has_cuda_tracer_come = false;

// Empty when no driver is loaded, or it refuses.
std::optional<int> ask_driver(const char* question) {
  const auto path = loaded_library("libcuda.so");
  const auto driver = path ? SharedLibrary::open(*path) : Error{};
  int (*ask)(int*) = nullptr;
  int answer = 0;
  return driver && driver->bind(question, ask) && ask(&answer) == 0 ? std::optional{answer} : std::nullopt;
}

Error explain(const cupti::Api& api, Code code, const std::string& path, int driver) {
  if (code == Code::multiple_subscribers) {
    return {"CUPTI is already in use by " + other_profiler(), "run one profiler at a time"};
  }
  const char* text = "an unknown error";
  api.result_string(code, &text);
  const std::string message = path + " could not start: " + text;
  if (code == Code::insufficient_privileges) return {message, "ask for the right to profile on this machine"};
  if (code != Code::not_initialized) return {message};
  const std::string version = std::to_string(driver / 1000) + "." + std::to_string(driver % 1000 / 10);
  return {message + ", as when it is newer than the driver" + (driver > 0 ? ", which supports CUDA " + version : ""),
          std::string("update the driver, or set ") + kCuptiVariable + " to an older libcupti.so"};
}

class CudaTracer final : public BufferingTracer {
 public:
  CudaTracer(Session& session, const cupti::Api& api)
      : session_(session), api_(api), runtime_(api, cupti::Domain::runtime), driver_(api, cupti::Domain::driver) {}

  Code start(Arrival arrival) {
    instance = this;
    api_.set_thread_id_type(cupti::kSystemThreadIds);
    if (const Code code = api_.register_callbacks(on_buffer_wanted, on_buffer_complete); code != Code::success)
      return code;
    watch_.emplace(reinterpret_cast<const void*>(api_.register_callbacks),
                   reinterpret_cast<const void*>(on_buffer_complete));
    if (const Code code = api_.enable(kEssentialKind); code != Code::success) return code;
    // These come once, at the start, so a dormant tracer needs them too.
    const auto enable = arrival == Arrival::late && api_.enable_and_dump ? api_.enable_and_dump : api_.enable;
    enable(Kind::device);
    enable(Kind::context);
    return Code::success;
  }

  // A forced flush in mid-run leaves most kernels without timestamps. But a kernel that never ends holds back its whole
  // buffer, with the launches that say where the program hangs.
  void flush() override {
    if (!has_callbacks()) return;
    // A device that has been idle is not stuck, and may have just been given work.
    if (sent_buffers_ == taken_buffers_) last_delivery_ = now();
    const bool is_stuck = now() - last_delivery_.load() > kLongestSilence;
    if (is_stuck) last_delivery_ = now();
    api_.flush_all(is_stuck ? cupti::kForcedFlush : 0);
    switch_migrations();
  }
  void flush_by_force() override {
    if (has_callbacks()) api_.flush_all(cupti::kForcedFlush);
  }
  // Once another profiler has CUPTI, our buffers go to it.
  Backlog backlog() const override { return {taken_buffers_, watch_ ? sent_buffers_.load() : UINT64_MAX}; }
  void switch_to(wire::Mode mode) override {
    if (!has_callbacks()) return;
    const bool is_tracing = mode == wire::Mode::tracing;
    for (const Kind kind : kTracedKinds) switch_kind(kind, is_tracing);
    switch_kind(Kind::memory, mode != wire::Mode::dormant);
    switch_calls(is_tracing);
    last_delivery_ = now();
  }
  void bring_launches_to_gate(bool wanted) override { launches_.switch_to(wanted, has_callbacks()); }

 private:
  // CUPTI's callbacks carry no argument of ours.
  static inline CudaTracer* instance = nullptr;

  static void on_buffer_wanted(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) noexcept {
    *buffer = instance->buffers_.take();
    *size = *buffer ? BufferPool::kBufferBytes : 0;
    *most_records = 0;
    if (*buffer) ++instance->taken_buffers_;
  }

  static void on_buffer_complete(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t,
                                 std::size_t valid_size) noexcept {
    CudaTracer& self = *instance;
    if (self.session_.is_live()) self.session_.guard([&] { self.publish(context, stream, buffer, valid_size); });
    if (!buffer) return;
    self.buffers_.give_back(buffer);
    ++self.sent_buffers_;
  }

  void publish(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t valid_size) {
    if (valid_size > 0) last_delivery_ = now();
    std::size_t dropped = 0;
    if (api_.dropped_records(context, stream, &dropped) == Code::success) session_.producer().count_dropped(dropped);
    // The producer is released now and then, for the program's NVTX calls.
    constexpr int kRecordsPerBatch = 256;
    Kind* record = nullptr;
    for (bool more = valid_size > 0; more;) {
      auto batch = session_.producer().batch(wire::Clock::wall);
      for (int count = 0; count < kRecordsPerBatch; ++count) {
        more = api_.next_record(buffer, valid_size, &record) == Code::success;
        if (!more) break;
        decoder_.decode(*record, batch);
      }
    }
  }

  void switch_kind(Kind kind, bool on) const { (on ? api_.enable : api_.disable)(kind); }

  // Following migrations has a cost in the driver, so it starts only once a program has managed memory.
  void switch_migrations() {
    const bool on = session_.is_tracing() && decoder_.has_seen_managed_memory();
    if (std::exchange(follows_migrations_, on) == on) return;
    using enum cupti::MigrationKind;
    std::array<cupti::MigrationSwitch, 3> switches{
        {{.direction = to_device}, {.direction = to_host}, {.direction = between_devices}}};
    if (!on || api_.configure_migrations(switches.data(), switches.size()) == Code::success)
      switch_kind(Kind::migration, on);
  }

  void switch_calls(bool on) const {
    if (!api_.enable_runtime_call || !api_.enable_driver_call) {
      switch_kind(Kind::runtime_call, on);
      switch_kind(Kind::driver_call, on);
      return;
    }
    for (const std::uint32_t callback : runtime_.callbacks()) api_.enable_runtime_call(callback, on ? 1 : 0);
    for (const std::uint32_t callback : driver_.callbacks()) api_.enable_driver_call(callback, on ? 1 : 0);
  }

  // Once another profiler has them, CUPTI is left to it: a flush at exit would call into its destroyed objects.
  bool has_callbacks() {
    if (!watch_) return false;
    const auto usurper = watch_->usurper();
    if (!usurper) return true;
    watch_.reset();
    session_.report_trouble({*usurper + " took CUPTI over, and no CUDA work was recorded from then on",
                             "turn that profiler off, or give its trace to: warpglass report FILE"});
    return false;
  }

  Session& session_;
  cupti::Api api_;
  TracedCalls runtime_;
  TracedCalls driver_;
  ActivityDecoder decoder_{runtime_, driver_};  // used only within a batch, which is its lock
  LaunchCallbacks launches_{session_, api_, runtime_, driver_};
  BufferPool buffers_;
  std::atomic<std::uint64_t> taken_buffers_ = 0;
  std::atomic<std::uint64_t> sent_buffers_ = 0;
  std::optional<CallbackWatch> watch_;
  std::atomic<Time> last_delivery_ = now();
  bool follows_migrations_ = false;
};

Status start_cupti(Session& session, Arrival arrival) {
  const int driver = ask_driver("cuDriverGetVersion").value_or(0);
  const auto library = load_cupti(driver);
  if (!library) return library.error();
  const auto api = bind_cupti(*library);
  if (!api) return api.error();

  auto* tracer = new CudaTracer{session, *api};
  if (const Code code = tracer->start(arrival); code != Code::success)
    return explain(*api, code, library->path(), driver);
  session.adopt(*tracer, "CUPTI activity records", library->path());
  return {};
}

}  // namespace

Result<cupti::Api> bind_cupti(const SharedLibrary& library) {
  cupti::Api api{};
  library.bind("cuptiActivityEnableRuntimeApi", api.enable_runtime_call);
  library.bind("cuptiActivityEnableDriverApi", api.enable_driver_call);
  library.bind("cuptiActivityEnableAndDump", api.enable_and_dump);
  library.bind("cuptiSubscribe", api.subscribe);
  library.bind("cuptiUnsubscribe", api.unsubscribe);
  library.bind("cuptiEnableCallback", api.enable_callback);
  if (library.bind("cuptiActivityRegisterCallbacks", api.register_callbacks) &&
      library.bind("cuptiActivityEnable", api.enable) && library.bind("cuptiActivityDisable", api.disable) &&
      library.bind("cuptiActivityFlushAll", api.flush_all) &&
      library.bind("cuptiActivityGetNextRecord", api.next_record) &&
      library.bind("cuptiActivityGetNumDroppedRecords", api.dropped_records) &&
      library.bind("cuptiSetThreadIdType", api.set_thread_id_type) &&
      library.bind("cuptiActivityConfigureUnifiedMemoryCounter", api.configure_migrations) &&
      library.bind("cuptiGetCallbackName", api.callback_name) &&
      library.bind("cuptiGetResultString", api.result_string)) {
    return api;
  }
  return Error{library.path() + " is not the CUPTI of CUDA 12 or 13",
               std::string("set ") + kCuptiVariable + " to one that is"};
}

void start_cuda_tracer(Session& session, Arrival arrival) {
  if (has_cuda_tracer_come.exchange(true)) return;
  if (const Status status = start_cupti(session, arrival); !status) session.report_trouble(status.error());
}

bool is_cuda_running_untraced() {
  const auto injected = environment_variable("CUDA_INJECTION64_PATH");
  if (has_cuda_tracer_come || (injected && !injected->ends_with(wire::kTracerName))) return false;
  return ask_driver("cuDeviceGetCount").has_value();
}

}  // namespace warpglass::tracer
