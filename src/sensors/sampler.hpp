#pragma once

#include <memory>
#include <string>

#include "model/sink.hpp"

namespace warpglass {

struct SamplerOptions {
  int counter_rate_hz = 1000;  // 0 leaves the hardware counters alone
};

// Reads GPUs' counters and sensors and programs' CPU use, each source on a thread of its own, so that one that hangs
// holds up no other. Call it from one thread: it touches the sink only within these calls.
class Sampler {
 public:
  // Defines the NVIDIA GPUs that CUDA_VISIBLE_DEVICES allows and starts their sensors; when there is only one, its
  // counters too. Waits up to 2 s for the driver, and leaves a slower one to `drain`. Then does the same
  // for the sensors of AMD's and Intel's cards.
  Sampler(Sink& sink, HostId host, SamplerOptions options);
  ~Sampler();

  // Starts the counters of a GPU that the program uses, or the sensors of an integrated one. `cupti_path` is the CUPTI
  // that the program loaded, if known: counters that lacked one are tried again with it.
  void watch_device(DeviceId device, const std::string& cupti_path);
  // Starts reading the CPU use of the process and its descendants.
  void watch_process(ProcessId process);
  // Moves what the threads have gathered into the sink.
  void drain();
  // Takes last readings, releases the counters and drains. Gives up on a driver call after 1 s.
  void finish();

 private:
  class Sources;
  std::unique_ptr<Sources> sources_;
};

}  // namespace warpglass
