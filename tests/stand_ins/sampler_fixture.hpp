#pragma once

#include <list>
#include <thread>

#include "base/function_ref.hpp"
#include "base/shared_library.hpp"
#include "model/sensor_table.hpp"
#include "sensors/sampler.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {

// A sampler in this process, over the stand-ins, and what it has recorded.
class SamplerFixture : public testing::Test {
 protected:
  static std::string stand_in_path(const std::string& soname) { return build_path("testing/stand_ins/" + soname); }
  static std::string uuid_of(int gpu) { return "GPU-00000000-0000-0000-0000-00000000000" + std::to_string(gpu); }

  SamplerFixture() {
    // Once loaded, they answer to their sonames.
    must(SharedLibrary::open(stand_in_path("libnvidia-ml.so.1")));
    must(SharedLibrary::open(stand_in_path("libcuda.so.1")));
    set("WARPGLASS_CUPTI", stand_in_path("libcupti.so.13"));
    set("CUDA_VISIBLE_DEVICES", std::nullopt);
    set("WARPGLASS_SYSROOT", root.path());
  }
  ~SamplerFixture() override {
    if (sampler) sampler->finish();
  }

  void set(const std::string& name, const std::optional<std::string>& value) { variables.emplace_front(name, value); }
  void start(SamplerOptions options = {}) { sampler.emplace(recording.sink(), host, options); }
  void drain_until(FunctionRef<bool()> condition) {
    const Time deadline = now() + std::chrono::minutes{1};
    for (sampler->drain(); !condition(); sampler->drain()) {
      if (now() > deadline) throw std::runtime_error("what the test waited for never came");
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
  }

  DeviceId device(int gpu) {
    return catalog.devices.find([&](const Device& row) { return row.uuid == uuid_of(gpu); });
  }
  SourceId source(SourceKind kind, DeviceId of) {
    return catalog.sources.find([&](const Source& row) { return row.kind == kind && row.device == of; });
  }
  SourceId sensors(int gpu = 0) { return source(SourceKind::sensors, device(gpu)); }
  SourceId counters(int gpu = 0) { return source(SourceKind::counters, device(gpu)); }

  SeriesId series(SourceId of, Sensor sensor) {
    return catalog.series.find([&](const Series& row) { return row.source == of && row.name == info_of(sensor).name; });
  }
  std::string absence(SourceId of, Sensor sensor) { return catalog.series[series(of, sensor)].absent; }
  std::vector<Sample> samples(SourceId of) {
    const Recording recorded = recording.read();
    std::vector<Sample> all = all_of(recorded.samples({}));
    std::erase_if(all, [&](const Sample& sample) { return sample.source != of; });
    return all;
  }
  std::vector<double> values(SourceId of, Sensor sensor) {
    const SeriesId wanted = series(of, sensor);
    std::vector<double> found;
    for (const Sample& sample : samples(of)) {
      for (const SeriesValue& value : sample.values) {
        if (value.series == wanted) found.push_back(value.value);
      }
    }
    return found;
  }
  std::vector<TimeRange> coverage(SourceId of, CoverageState state) {
    std::vector<TimeRange> ranges;
    for (const Coverage& row : catalog.coverage) {
      if (row.source == of && row.state == state) ranges.push_back(row.range);
    }
    return ranges;
  }
  std::string problems() {
    std::string text;
    for (const Problem& problem : catalog.problems) text += problem.detail + "\n";
    return text;
  }

  // Hides this machine's own cards.
  TemporaryDirectory root;
  // Restores the newest first.
  std::list<ScopedVariable> variables;
  MemoryRecording recording;
  Catalog& catalog = recording.catalog();
  HostId host = catalog.hosts.add({"test"});
  std::optional<Sampler> sampler;
};

}  // namespace warpglass::test
