#pragma once

#include "base/function_ref.hpp"
#include "formats/trace_builder.hpp"

namespace warpglass::formats {

// What rocprofv3's records have in common, in its JSON and its CSV alike.
struct RocprofRecord {
  Time start;
  Time end;
  ProcessId process{};
  std::int64_t thread = 0;
  std::int64_t correlation = 0;
  std::int64_t agent = 0;
  std::int64_t queue = 0;  // the track of a dispatch, since only recent versions know its HIP stream
};

struct RocprofAgent {
  std::int64_t id = 0;  // as records give it
  bool is_gpu = false;
  std::string name;
  DeviceLimits limits;
};

// Describes an agent from its properties, by their names in lower case.
DeviceLimits agent_limits(FunctionRef<std::int64_t(std::string_view)> property);

class RocprofRecords {
 public:
  explicit RocprofRecords(Sink& sink) : trace_(sink) {}

  TraceBuilder& trace() { return trace_; }

  // In order, and before the records. GPUs are then numbered from 0; without agents they keep their agent's id.
  void add_agent(const RocprofAgent& agent);
  void forget_agents() { gpu_indices_.clear(); }

  // The grid is in threads, as HSA counts it.
  void add_dispatch(const RocprofRecord& record, NameId name, LaunchShape shape);
  // `operation` is such as "MEMORY_COPY_HOST_TO_DEVICE". The record's agent is the source.
  void add_copy(RocprofRecord record, std::string_view operation, std::int64_t destination, std::int64_t bytes);
  // `domain` is such as "HIP_RUNTIME_API" or "MARKER_CORE_API".
  void add_call(const RocprofRecord& record, std::string_view domain, std::string_view name);
  void add_memory(const RocprofRecord& record, std::string_view operation, std::uint64_t address, std::int64_t bytes);

  Status finish();

 private:
  DeviceId device_of(std::int64_t agent);

  TraceBuilder trace_;
  std::map<std::int64_t, std::optional<std::int64_t>> gpu_indices_;  // empty for a CPU
  std::vector<Device> gpus_;
  std::map<std::pair<ProcessId, std::uint64_t>, Allocation> allocated_;
};

}  // namespace warpglass::formats
