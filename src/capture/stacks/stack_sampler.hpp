#pragma once

#include <functional>
#include <memory>

#include "base/function_ref.hpp"
#include "model/sink.hpp"

namespace warpglass {

struct StackOptions {
  int rate_hz = 100;           // 0 samples nothing, and more than kFastestStackRateHz counts as that
  bool starts_paused = false;  // each process waits for `sample_only`
};

inline constexpr int kFastestStackRateHz = 1000;

// Samples the Python or native stacks of other processes' threads, on a thread of its own and without stopping them.
// Call it from one thread: it touches the sink, and calls `track_of`, only within these calls. A `tid` is the id that
// the thread knows itself by.
class StackSampler {
 public:
  StackSampler(Sink& sink, StackOptions options, std::function<TrackId(ProcessId, std::int64_t tid)> track_of);
  ~StackSampler();

  // Starts sampling the main thread, and goes on through any exec. A second call changes nothing.
  void watch_process(ProcessId process);
  // Samples this thread of a watched process too, until it ends.
  void prefer_thread(ProcessId process, std::int64_t tid);
  void forget_process(ProcessId process);
  // Pauses and resumes the processes that are watched.
  void sample_only(FunctionRef<bool(ProcessId)> is_wanted);
  bool is_sampling() const { return parts_ != nullptr; }
  // Moves what has been gathered into the sink. Native samples follow once their frames have names.
  void drain();
  // Stops and drains. After half a second it gives up on debug information, and uses the names that it has.
  void finish();

 private:
  struct Parts;
  bool starts_paused_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace warpglass
