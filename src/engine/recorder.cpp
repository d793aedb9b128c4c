#include "engine/recorder.hpp"

#include <cstdlib>
#include <thread>

#include "base/proc.hpp"
#include "capture/untraced_runtimes.hpp"
#include "engine/debug/debugger.hpp"
#include "engine/destination.hpp"
#include "engine/inputs.hpp"
#include "probe/saved_ceilings.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPollInterval = 10ms;
constexpr Duration kDrainInterval = 100ms;
constexpr Duration kCommitInterval = 1s;
// Most rows have arrived by then.
constexpr Duration kWatermarkLag = 250ms;
constexpr Duration kLongestLookInterval = 3s;
constexpr Duration kQuietAfterFlush = 300ms;
constexpr Duration kLongestFlush = 3s;

}  // namespace

Recorder::Recorder(wire::Listener listener, std::string path, const RecorderOptions& options, Warn warn,
                   LiveOutlet* outlet)
    : options_(options),
      warn_(std::move(warn)),
      path_(std::move(path)),
      tap_(builder_, outlet),
      receiver_(std::move(listener), rows_, directory_, *this),
      start_(now() + options.delay) {
  // Under `warpglass env`, the driver would load a tracer into us when the counters start.
  unsetenv("CUDA_INJECTION64_PATH");
  if (options.overhead_pct) schedule_.emplace(start_, *options.overhead_pct / 100);
  if (debug_tap_) debug_tap_->use(receiver_);
}

Recorder::~Recorder() = default;

Sink& Recorder::start_debugger() {
  if (!options_.debug.is_wanted()) return tap_;
  const auto excerpts = [this](TimeRange) -> Result<std::vector<Recording>> {
    auto whole = open_recording();
    if (!whole) return whole.error();
    std::vector<Recording> one;
    one.push_back(std::move(*whole));
    return one;
  };
  const std::string stem =
      path_.ends_with(kRecordingExtension) ? path_.substr(0, path_.size() - kRecordingExtension.size()) : path_;
  debugger_ =
      std::make_unique<debug::Debugger>(options_.debug, debug::StackPolicy::always,
                                        debug::ExcerptSaver{stem.empty() ? "break" : stem + ".break", excerpts});
  return *(debug_tap_ = std::make_unique<debug::Tap>(*debugger_, tap_));
}

Result<Recording> Recorder::open_recording() const { return file_ ? open_inputs({path_}) : Recording::open(memory_); }

ChunkSink& Recorder::open_output() {
  auto file = path_.empty() ? Error{"no folder here can be written", "name one with -o"} : ChunkFile::create(path_);
  if (file)
    return *(file_ = std::make_unique<FileWriter>(std::move(*file), WriterLimits{.file_bytes = options_.most_bytes}));
  warn_(file.error().while_doing("the recording will not be saved"));
  path_.clear();
  return *(memory_ = std::make_shared<MemoryChunks>());
}

void Recorder::once_sampling(std::function<void()> action) {
  sampler_ ? action() : static_cast<void>(after_delay_.emplace_back(std::move(action)));
}

ProcessId Recorder::watch_program(std::int64_t pid) {
  program_ = directory_.running_process(pid);
  once_sampling([this] { sampler_->watch_process(program_); });
  on_process(program_);
  return program_;
}

void Recorder::on_process(ProcessId process) {
  once_sampling([this, process] { stacks_->watch_process(process); });
}

void Recorder::on_calling_thread(ProcessId process, std::int64_t tid) {
  once_sampling([this, process, tid] { stacks_->prefer_thread(process, tid); });
}

void Recorder::on_device_in_use(DeviceId device, const std::string& cupti_path) {
  once_sampling([this, device, cupti_path] { sampler_->watch_device(device, cupti_path); });
}

void Recorder::start_samplers() {
  stacks_.emplace(rows_, options_.stacks,
                  [this](ProcessId process, std::int64_t tid) { return directory_.thread(process, tid); });
  if (debug_tap_) debug_tap_->use(*stacks_);
  sampler_.emplace(rows_, directory_.host(), options_.sampler);
  for (const auto& action : std::exchange(after_delay_, {})) action();
}

void Recorder::choose_mode() {
  const Time time = now();
  const bool is_in_window =
      !schedule_ || schedule_->should_trace(time, receiver_.launches(), receiver_.connection_count());
  receiver_.take_values(time >= start_);
  receiver_.set_mode(time >= start_ && is_in_window ? wire::Mode::tracing : wire::Mode::paused);
}

void Recorder::look_for_untraced_runtimes() {
  if (!is_set(program_) || receiver_.has_heard_from_tracer() || now() < next_look_) return;
  next_look_ = now() + std::clamp((now() - start_) / 2, kDrainInterval, kLongestLookInterval);
  for (const std::int64_t pid : family_of(catalog().processes[program_].pid)) {
    const auto why = untraced_pids_.contains(pid) ? std::nullopt : why_untraced(pid);
    if (!why) continue;
    untraced_pids_.insert(pid);
    catalog().report({ProblemKind::untraced, 1, why->message, why->fix});
    on_process(directory_.running_process(pid));
    watch_all_devices();
  }
}

void Recorder::pass_on_warnings() {
  for (; problems_seen_ < catalog().problems.id_limit(); ++problems_seen_) {
    const Problem& problem = catalog().problems[static_cast<ProblemId>(problems_seen_)];
    if (problem.kind == ProblemKind::untraced) warn_({problem.detail, problem.fix});
  }
}

Duration Recorder::step() {
  choose_mode();
  // Before any tracer is heard, so that GPUs get the indices that nvidia-smi gives them.
  if (!sampler_ && now() >= start_) start_samplers();
  const bool has_more = receiver_.poll();
  if (sampler_ && now() >= next_drain_) {
    next_drain_ = now() + kDrainInterval;
    look_for_untraced_runtimes();
    for (const Device& device : catalog().devices) {
      if (watches_all_devices_) sampler_->watch_device(catalog().devices.id_of(device), "");
    }
    sampler_->drain();
    stacks_->drain();
    pass_on_warnings();
    if (tap_.is_watched()) receiver_.extend_coverage(now() - kWatermarkLag);
  }
  if (sampler_ && tap_.is_watched()) sampler_->drain();
  if (debugger_) debugger_->step(now());
  tap_.publish();
  if (now() >= next_commit_) {
    next_commit_ = now() + kCommitInterval;
    receiver_.extend_coverage(now() - kWatermarkLag);
    builder_.commit(now() - kWatermarkLag);
  }
  return has_more ? Duration{} : tap_.is_watched() ? kLiveInterval : kPollInterval;
}

bool Recorder::is_over() const { return options_.duration && now() >= start_ + *options_.duration; }

// Work that has been launched is delivered only once it has run.
void Recorder::let_tracers_flush() {
  receiver_.set_mode(wire::Mode::paused);
  const Time deadline = now() + kLongestFlush;
  for (Time last_work = now();;) {
    const std::int64_t launches = receiver_.launches();
    const bool has_more = receiver_.poll();
    if (receiver_.launches() != launches) last_work = now();
    if (receiver_.connection_count() == 0 || now() > std::min(deadline, last_work + kQuietAfterFlush)) return;
    if (!has_more) std::this_thread::sleep_for(kPollInterval);
  }
}

Result<Recorded> Recorder::finish() {
  if (debugger_) debugger_->let_go();
  if (sampler_) {
    stacks_->finish();
    sampler_->finish();
  } else {
    catalog().report({ProblemKind::untraced, 1, "the run ended before its --delay did", "give a shorter one"});
  }
  sampler_.reset();
  let_tracers_flush();
  receiver_.finish();
  if (debug_tap_) debug_tap_->finish();
  apply_saved_ceilings(catalog());
  tap_.publish_all();
  builder_.commit();
  if (file_) {
    if (const Status status = file_->finish(); !status) warn_(status.error().while_doing(path_ + " is incomplete"));
  }
  if (debugger_) debugger_->finish();
  auto recording = open_recording();
  if (!recording) return recording.error();
  return Recorded{std::move(*recording), path_};
}

}  // namespace warpglass
