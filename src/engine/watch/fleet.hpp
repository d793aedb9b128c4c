#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "net/url.hpp"

namespace warpglass {

struct FleetGpu {
  struct Finding {
    std::string cause;
    std::string status;
    std::string action;
  };

  std::string instance;  // Prometheus's name for its `serve`
  std::string host;
  std::optional<std::int64_t> index;
  std::string uuid;
  std::string name;
  std::string status;
  std::optional<double> score;
  std::optional<double> busy_pct;  // these two are means over the window
  std::optional<double> sm_active_pct;
  std::optional<double> memory_used_bytes;
  std::vector<Finding> findings;  // worst first
  std::vector<std::string> users;
};

// Each list has the worst first.
struct Fleet {
  Duration window{};
  std::size_t hosts = 0;
  std::size_t gpus = 0;
  std::size_t gpus_without_sm_activity = 0;  // which cannot be found busy but empty
  std::vector<FleetGpu> sick;
  std::vector<FleetGpu> idle_but_allocated;
  std::vector<FleetGpu> busy_but_empty;
  std::vector<std::string> unreachable;  // instances that answered within the last day, and do not now
};

// Asks Prometheus, or anything with its query API, about the GPUs of every `serve` that it scrapes.
Result<Fleet> survey_fleet(const net::Url& prometheus, Duration window);

}  // namespace warpglass
