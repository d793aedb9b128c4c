#pragma once

#include "signal/scan/measure.hpp"

namespace warpglass::scan {

// Whether a find about 0 Hz is only a receiver's flicker noise or drift. Those swell and fade like bursts, and can look
// like a carrier, or like PSK that keeps sending one symbol.
bool is_flicker(const Find& find, IqView block);

}  // namespace warpglass::scan
