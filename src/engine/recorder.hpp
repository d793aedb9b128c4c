#pragma once

#include <functional>
#include <memory>
#include <set>

#include "capture/receiver.hpp"
#include "capture/stacks/stack_sampler.hpp"
#include "capture/trace_schedule.hpp"
#include "engine/debug/debug_options.hpp"
#include "engine/live/live_tap.hpp"
#include "sensors/sampler.hpp"
#include "store/file_writer.hpp"
#include "store/memory_chunks.hpp"
#include "store/recording.hpp"
#include "store/recording_builder.hpp"

namespace warpglass {

struct RecorderOptions {
  SamplerOptions sampler;
  StackOptions stacks;
  Duration delay{};
  std::optional<Duration> duration;
  std::optional<double> overhead_pct;
  std::int64_t most_bytes = 2'000'000'000;
  debug::DebugOptions debug;
};

// Told at once of what keeps a program from being recorded, since the report may be hours away.
using Warn = std::function<void(const Error&)>;

struct Recorded {
  Recording recording;
  std::string path;  // empty when it is only in memory
};

// Wires the tracers, the stacks and the sensors of this host to one recording. For one thread, which calls `step`.
class Recorder final : CaptureObserver {
 public:
  // With no path, or one that fails, the recording is kept in memory. The outlet, if any, is given every row too.
  Recorder(wire::Listener listener, std::string path, const RecorderOptions& options, Warn warn,
           LiveOutlet* outlet = nullptr);
  ~Recorder() override;

  Catalog& catalog() { return builder_.catalog(); }
  const Receiver& receiver() const { return receiver_; }
  // Follows the stacks of a process, and the CPU use of it and its descendants.
  ProcessId watch_program(std::int64_t pid);
  void watch_all_devices() { watches_all_devices_ = true; }

  // Gives how long the caller may wait before the next step.
  Duration step();
  // Whether the duration that was asked for has passed.
  bool is_over() const;
  // Waits a moment for what tracers still hold.
  Result<Recorded> finish();

 private:
  void on_process(ProcessId process) override;
  void on_calling_thread(ProcessId process, std::int64_t tid) override;
  void on_device_in_use(DeviceId device, const std::string& cupti_path) override;

  ChunkSink& open_output();
  Sink& start_debugger();
  Result<Recording> open_recording() const;
  void once_sampling(std::function<void()> action);
  void start_samplers();
  void choose_mode();
  void look_for_untraced_runtimes();
  void pass_on_warnings();
  void let_tracers_flush();

  RecorderOptions options_;
  Warn warn_;
  std::string path_;
  std::unique_ptr<FileWriter> file_;
  std::shared_ptr<MemoryChunks> memory_;
  RecordingBuilder builder_{open_output()};
  LiveTap tap_;
  std::unique_ptr<debug::Debugger> debugger_;  // both only with breakpoints or a page
  std::unique_ptr<debug::Tap> debug_tap_;
  Sink& rows_ = start_debugger();  // where every source writes
  ProcessDirectory directory_{builder_.catalog()};
  Receiver receiver_;

  Time start_;
  std::optional<TraceSchedule> schedule_;
  std::optional<Sampler> sampler_;  // each from the end of the delay
  std::optional<StackSampler> stacks_;
  ProcessId program_{};
  std::vector<std::function<void()>> after_delay_;
  bool watches_all_devices_ = false;

  Time next_drain_;
  Time next_commit_;
  Time next_look_;
  std::set<std::int64_t> untraced_pids_;
  std::size_t problems_seen_ = 1;
};

}  // namespace warpglass
