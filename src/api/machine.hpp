#pragma once

#include "api/arena.hpp"
#include "report/health_report.hpp"
#include "warpglass/devices.h"

namespace warpglass::api {

// A snapshot as the C interface shows it.
struct PublicMachine : Made<warpglass_machine> {
  explicit PublicMachine(MachineHealth judged);
  PublicMachine(const PublicMachine&) = delete;

  MachineHealth health;
};

}  // namespace warpglass::api
