#include "support/simulated_run.hpp"

namespace warpglass::test {
namespace {

constexpr Duration kStackPeriod = std::chrono::milliseconds{10};

}  // namespace

SimulatedProgram::SimulatedProgram(MemoryRecording& recording, std::optional<std::int64_t> rank, std::string_view host,
                                   Time start)
    : sink_(recording.sink()), catalog_(recording.catalog()), host_(start), device_free_(start) {
  HostId node = catalog_.hosts.find([&](const Host& known) { return known.name == host; });
  if (!is_set(node)) node = catalog_.hosts.add({std::string(host)});
  const std::int64_t number = rank.value_or(0);
  process_ = catalog_.processes.add({.host = node, .pid = 100 + number, .rank = rank});
  device_ = catalog_.devices.add({.host = node, .index = number, .name = "Test GPU"});
  thread_ = catalog_.tracks.add({.process = process_, .number = 100 + number});
  stream_ = catalog_.tracks.add({.process = process_, .device = device_, .number = 7});
  tracer_ = catalog_.sources.add({.kind = SourceKind::trace, .name = "cuda", .process = process_});
  last_link_ = number << 32;
}

Link SimulatedProgram::begin_call(std::string_view call, Duration duration, std::int32_t status) {
  const Link link{++last_link_};
  sink_.add(Span{.start = host_,
                 .duration = duration,
                 .link = link,
                 .track = thread_,
                 .name = name(call),
                 .status = status,
                 .kind = SpanKind::call});
  host_ += duration;
  return link;
}

void SimulatedProgram::run(Span work) {
  work.start = std::max(host_, device_free_ + kDispatchTime);
  device_free_ = work.end();
  place(work);
}

void SimulatedProgram::place(Span work) {
  work.track = stream_;
  sink_.add(work);
}

void SimulatedProgram::kernel(std::string_view kernel, Duration duration) {
  const Link link = begin_call("cudaLaunchKernel", kCallTime);
  run({.duration = duration, .link = link, .name = name(kernel), .kind = SpanKind::kernel});
}

void SimulatedProgram::graph(std::string_view kernel, int kernels, Duration each) {
  const Link link = begin_call("cudaGraphLaunch", kCallTime);
  for (int node = 0; node < kernels; ++node) {
    run({.duration = each, .link = link, .name = name(kernel), .graph = 1, .kind = SpanKind::kernel});
  }
}

void SimulatedProgram::copy(CopyKind kind, std::int64_t bytes, Duration duration) {
  const Time start = std::max(host_ + kCallTime, device_free_ + kDispatchTime);
  const Link link = begin_call("cudaMemcpyAsync", kind.is_pageable() ? start + duration - host_ : kCallTime);
  device_free_ = start + duration;
  place({.start = start,
         .duration = duration,
         .link = link,
         .bytes = bytes,
         .name = name(copy_name(kind)),
         .kind = SpanKind::copy});
}

void SimulatedProgram::wait(std::string_view call) {
  begin_call(call, std::max(device_free_, host_) + kCallTime - host_);
}

void SimulatedProgram::call(std::string_view call, Duration duration, std::int32_t status) {
  begin_call(call, duration, status);
}

void SimulatedProgram::allocate(std::uint64_t address, std::int64_t bytes, StackId stack) {
  sink_.add(Allocation{
      .start = host_, .address = address, .bytes = bytes, .process = process_, .device = device_, .stack = stack});
}

void SimulatedProgram::work(Duration duration, StackId stack, std::string_view state) {
  Time tick = host_ + kStackPeriod - host_.time_since_epoch() % kStackPeriod;
  for (host_ += duration; is_set(stack) && tick < host_; tick += kStackPeriod) {
    sink_.add(Event{.start = tick, .track = thread_, .name = name(state), .stack = stack});
  }
}

void SimulatedProgram::within(SpanKind kind, std::string_view span, FunctionRef<void()> body) {
  const Time start = host_;
  host_ += Duration{1};
  body();
  host_ += Duration{1};
  sink_.add(Span{.start = start, .duration = host_ - start, .track = thread_, .name = name(span), .kind = kind});
}

void SimulatedProgram::read(Time time, std::initializer_list<std::pair<Sensor, double>> values) {
  if (!is_set(sensors_)) {
    sensors_ =
        catalog_.sources.add({.kind = SourceKind::sensors, .name = "sensors", .device = device_, .method = "NVML"});
  }
  Sample sample{.start = time, .source = sensors_};
  for (const auto& [sensor, value] : values) {
    sample.values.push_back({catalog_.series_named(sensors_, info_of(sensor).name), value});
  }
  sink_.add(sample);
}

void SimulatedProgram::cover(CoverageState state, TimeRange range) { catalog_.coverage.add({tracer_, state, range}); }

StackId SimulatedProgram::stack(std::initializer_list<std::tuple<const char*, const char*, int>> function_file_line) {
  StackId caller{};
  for (const auto& [function, file, line] : function_file_line) {
    caller = catalog_.intern(Stack{.caller = caller, .function = name(function), .file = name(file), .line = line});
  }
  return caller;
}

}  // namespace warpglass::test
