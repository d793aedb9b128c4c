#pragma once

#include "base/copy_kind.hpp"
#include "base/function_ref.hpp"
#include "model/sensor_table.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {

// A host thread and the stream that it feeds, as a driver would run them: a launch returns at once, and its work
// starts when the stream is free. Several may share a recording.
class SimulatedProgram {
 public:
  static constexpr Duration kCallTime = std::chrono::microseconds{4};
  static constexpr Duration kDispatchTime = std::chrono::microseconds{1};

  explicit SimulatedProgram(MemoryRecording& recording, std::optional<std::int64_t> rank = {},
                            std::string_view host = "node", Time start = {});

  void kernel(std::string_view kernel, Duration duration);
  void graph(std::string_view kernel, int kernels, Duration each);
  // A copy of pageable memory returns when it is done.
  void copy(CopyKind kind, std::int64_t bytes, Duration duration);
  void wait(std::string_view call = "cudaStreamSynchronize");
  void call(std::string_view call, Duration duration, std::int32_t status = 0);
  void allocate(std::uint64_t address, std::int64_t bytes, StackId stack = {});
  // The host is busy; with a stack, that is sampled at 100 Hz.
  void work(Duration duration, StackId stack = {}, std::string_view state = kRunningSample);
  void within(SpanKind kind, std::string_view span, FunctionRef<void()> body);

  // Device work at a given time, with no call.
  void place(Span work);
  void read(Time time, std::initializer_list<std::pair<Sensor, double>> values);
  void cover(CoverageState state, TimeRange range);
  // Outermost first.
  StackId stack(std::initializer_list<std::tuple<const char*, const char*, int>> function_file_line);
  NameId name(std::string_view text) { return catalog_.intern(text); }

  Time host_time() const { return host_; }
  Time device_time() const { return device_free_; }
  Process& process() { return catalog_.processes.edit(process_); }
  Device& device() { return catalog_.devices.edit(device_); }

 private:
  Link begin_call(std::string_view call, Duration duration, std::int32_t status = 0);
  void run(Span work);

  Sink& sink_;
  Catalog& catalog_;
  ProcessId process_{};
  DeviceId device_{};
  TrackId thread_{};
  TrackId stream_{};
  SourceId tracer_{};
  SourceId sensors_{};
  Time host_;
  Time device_free_;
  std::int64_t last_link_ = 0;
};

inline constexpr CopyKind kPinnedUpload{CopyDirection::host_to_device, CopyEnd::pinned, CopyEnd::device};
inline constexpr CopyKind kPageableUpload{CopyDirection::host_to_device, CopyEnd::pageable, CopyEnd::device};
inline constexpr CopyKind kPinnedDownload{CopyDirection::device_to_host, CopyEnd::device, CopyEnd::pinned};

}  // namespace warpglass::test
