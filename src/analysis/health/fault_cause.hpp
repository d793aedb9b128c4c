#pragma once

#include "model/machine.hpp"

namespace warpglass::health {

// Of the finding that a fault leads to: "xid-79", "gpu-hang".
std::string cause_of(const FaultEvent& event);

}  // namespace warpglass::health
