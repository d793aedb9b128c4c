#pragma once

#include "signal/scan/bands.hpp"

namespace warpglass::scan {

// Whether a band about 0 Hz holds nothing but a receiver's flicker noise or drift. Those swell and fade like bursts,
// and can look like a carrier, but their power only falls with frequency, and no octave of them has much more than the
// lowest.
bool is_flicker(IqView samples, const Band& band, double noise);

}  // namespace warpglass::scan
