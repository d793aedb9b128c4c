// Writes a recording of a training loop with a slow loader, of as many events as asked, for timing the verdict.

#include <fmt/core.h>

#include "store/file_writer.hpp"
#include "store/recording_builder.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr int kKernelsInStep = 1000;
constexpr int kKernelNames = 60;

void write_steps(Sink& sink, std::int64_t events) {
  Catalog& catalog = sink.catalog();
  const HostId host = catalog.hosts.add({"bench"});
  const ProcessId process = catalog.processes.add({.host = host, .pid = 1});
  const TrackId thread = catalog.tracks.add({.process = process, .number = 1});
  const TrackId stream = catalog.tracks.add({.process = process, .device = catalog.devices.add({.host = host})});
  const NameId launch = catalog.intern("cudaLaunchKernel");
  Time on_host;
  Time on_device;
  for (std::int64_t count = 1; 2 * count <= events; ++count) {
    const std::int64_t place = count % kKernelsInStep;
    const NameId name = catalog.intern(place == 0 ? "update" : fmt::format("layer_{}", place % kKernelNames));
    const Duration jitter{count * 7919 % 1000};
    on_host += (place == 1 ? 50ms : 10us) + jitter;
    const Span kernel{.start = std::max(on_host + 8us, on_device + 1us),
                      .duration = 1us * (place % kKernelNames + 1) + jitter,
                      .link = Link{count},
                      .track = stream,
                      .name = name,
                      .kind = SpanKind::kernel};
    sink.add(Span{.start = on_host,
                  .duration = 4us + jitter,
                  .link = Link{count},
                  .track = thread,
                  .name = launch,
                  .kind = SpanKind::call});
    sink.add(kernel);
    on_device = kernel.end();
  }
}

Status write_recording(const std::string& path, std::int64_t events) {
  auto file = ChunkFile::create(path);
  if (!file) return file.error();
  FileWriter writer{std::move(*file)};
  RecordingBuilder builder{writer};
  write_steps(builder, events);
  builder.commit();
  return writer.finish();
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) {
  const warpglass::Status status = count == 3
                                       ? warpglass::write_recording(words[1], std::strtoll(words[2], nullptr, 10))
                                       : warpglass::Error{"usage: verdict_recording FILE EVENTS"};
  if (!status) fmt::print(stderr, "{}\n", status.error().message);
  return status ? 0 : 2;
}
