#pragma once

#include "signal/scan/bands.hpp"

namespace warpglass::scan {

// One band of a signal, alone, moved to 0 and resampled.
struct Channel {
  Iq samples;
  double center = 0;  // the source's frequency that is now 0
  double rate = 1;    // samples for each of the source's
  double width = 1;   // of the band that was let through, at the new rate

  // How many samples tell something new.
  double independent() const { return length_of(samples) * width; }
  double source_frequency(double frequency) const { return center + frequency * rate; }
};

// The rate is a power of two, and from one to two times `oversampling` times the band's width.
double channel_rate(const Band& band, double oversampling);
Channel channel_of(IqView samples, const Band& band, double oversampling);

// At most so many samples from the middle.
IqView middle_of(IqView samples, std::size_t most);

}  // namespace warpglass::scan
