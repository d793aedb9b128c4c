// Prints the longest time, in milliseconds, from a kernel's start to its arrival in the recorder. Takes the build
// folder.

#include <fmt/core.h>

#include "capture/injection.hpp"
#include "engine/recorder.hpp"

int main(int count, char** words) try {
  using namespace warpglass;
  if (count != 2) return 2;
  const std::string build = words[1];
  auto listener = wire::Listener::open();
  Program program;
  if (program.start({build + "/testing/cuda_program", "device", "0", "sleep", "500", "rate", "47", "kernels", "200",
                     "sleep", "100"},
                    {{"CUDA_INJECTION64_PATH", build + "/lib/warpglass/" + std::string(kTracerName)},
                     {wire::kAddressVariable, listener->address()}})) {
    return 1;
  }

  Recorder recorder{std::move(*listener), "", {}, [](const Error&) {}};
  std::vector<Time> arrivals;
  for (Duration pause{}; !program.wait(pause);) {
    pause = recorder.step();
    arrivals.resize(recorder.receiver().launches(), now());
  }
  const auto recorded = recorder.finish();
  Duration longest{};
  std::size_t seen = 0;
  const Status status = for_each_row(recorded->recording.spans({}), [&](const Span& span) {
    if (span.kind == SpanKind::kernel) longest = std::max(longest, arrivals.at(seen++) - span.start);
  });
  fmt::print("{}\n", seconds(longest) * 1e3);
  return status && seen > 0 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
