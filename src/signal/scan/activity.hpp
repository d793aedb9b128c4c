#pragma once

// What is always there in a block, and when there is more.

#include "signal/scan/levels.hpp"

namespace warpglass::scan {

struct Activity {
  std::size_t fft_size = 0;
  Density floor;              // of each frequency while it is quietest: noise, and signals that never stop
  std::vector<Stretch> busy;  // where some band rises above the floor; they may overlap, and are in order of start
};

Activity find_activity(IqView samples, bool is_real);

// A receiver's constant offset, as seen where the block is quietest. 0 when there is none to speak of.
Complex receiver_offset(IqView samples);

}  // namespace warpglass::scan
