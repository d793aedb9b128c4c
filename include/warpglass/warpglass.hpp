#pragma once

// All of the C++ interface. Link with warpglass::warpglass; docs/library.md is the guide.

#include "warpglass/chart.hpp"
#include "warpglass/devices.hpp"
#include "warpglass/marks.hpp"
#include "warpglass/profile.hpp"
#include "warpglass/recording.hpp"
#include "warpglass/signal.hpp"
