#pragma once

#include "engine/watch/watch.hpp"
#include "server/routes.hpp"

namespace warpglass {

struct WatchRoutes {
  // A view older than this means that the watch has hung.
  static constexpr Duration kOldestView = std::chrono::seconds{15};

  bool has_dcgm_names = false;
  bool are_metrics_open = true;
  std::function<Time()> clock = now;

  // Adds /metrics, /healthz and /status, which answer from what the watch already knows.
  void add(const Watch& watch, SiteContent& content) const;
};

// The document of `health --json`.
std::string health_json(const WatchView& view);

}  // namespace warpglass
