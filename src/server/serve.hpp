#pragma once

#include "engine/watch/watch.hpp"
#include "sensors/counters/share_protocol.hpp"

namespace warpglass {

struct ServeOptions {
  std::string address = "127.0.0.1";
  int port = 0;  // a free one
  std::vector<std::string> allowed_hosts;
  bool has_dcgm_names = false;
  Duration period = std::chrono::milliseconds{100};
  bool has_counters = true;
  std::optional<gid_t> counter_group = group_from_environment();
  WatchOptions watch;
};

// Watches the machine and answers requests, until a signal ends it. `on_ready` gets the address, with its token. Call
// it before there are threads. It leaves those behind that are stuck in a driver, so end without exit handlers.
Status serve(const ServeOptions& options, FunctionRef<Status(const std::string&)> on_ready,
             const FlightRecorder::Tell& tell);

}  // namespace warpglass
