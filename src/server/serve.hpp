#pragma once

#include "engine/watch/watch.hpp"
#include "sensors/counters/share_protocol.hpp"
#include "server/site.hpp"

namespace warpglass {

class SignalInbox;

struct ServeOptions {
  SiteOptions site;
  bool has_dcgm_names = false;
  Duration period = std::chrono::milliseconds{100};
  bool has_counters = true;
  std::optional<gid_t> counter_group = group_from_environment();
  std::int64_t history_bytes = 16 << 20;
  WatchOptions watch;
};

using OnReady = FunctionRef<Status(const SiteAddresses&)>;

// Each of these answers requests until a signal ends it. Call them before there are threads.

// Watches the machine. It leaves threads behind that are stuck in a driver, so end without exit handlers.
Status serve(const ServeOptions& options, OnReady on_ready, const FlightRecorder::Tell& tell);
// Each path is what `report` takes. Two are compared.
Status serve_recordings(const SiteOptions& options, const std::vector<std::string>& paths, OnReady on_ready);
// The page with no recording, for the Signal view. `open` is called once threads may be started.
Status serve_page(const SiteOptions& options, const std::string& title, FunctionRef<Result<std::vector<Mount>>()> open,
                  OnReady on_ready);

// Whether a signal that should end a server comes in that time.
bool is_ended_within(const SignalInbox& signals, Duration pause);

}  // namespace warpglass
