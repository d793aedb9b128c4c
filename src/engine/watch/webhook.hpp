#pragma once

#include "engine/watch/incidents.hpp"
#include "net/url.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

struct Webhook {
  static constexpr int kAttempts = 7;

  net::Url url;
  Duration first_pause = std::chrono::seconds{1};  // doubled after each attempt

  // Posts the incident as JSON. Tries again after a failure that may pass, until it is stopped.
  Status call(const Incident& incident, const std::string& recording, const StopSignal& stop) const;
};

// "GPU 0: what happened"
std::string headline_of(const Incident& incident);

}  // namespace warpglass
