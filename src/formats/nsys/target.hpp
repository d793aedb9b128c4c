#pragma once

#include "formats/nsys/tables.hpp"
#include "formats/trace_builder.hpp"

namespace warpglass::formats {

// The machine that Nsight Systems profiled: what the ids in its tables stand for.
class NsysTarget {
 public:
  NsysTarget(NsysTables& tables, TraceBuilder& trace);

  // Of a globalPid or a globalTid.
  ProcessId process(std::int64_t global_id);
  TrackId thread(std::int64_t global_tid);
  // These read the row's globalPid, deviceId and streamId.
  DeviceId device(const NsysRow& row);
  TrackId stream(const NsysRow& row);
  // Each process counts its correlation ids from 1.
  Link link(std::int64_t global_id, std::int64_t correlation) { return link_in(process(global_id), correlation); }

  void name_thread(std::int64_t global_tid, std::string_view name);
  // Call after the events, to describe what they used.
  void describe();

 private:
  void describe_devices();

  NsysTables& tables_;
  TraceBuilder& trace_;
  std::map<std::int64_t, ProcessId> processes_;
  std::map<std::int64_t, TrackId> threads_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpus_;  // by pid and CUDA's index
};

}  // namespace warpglass::formats
