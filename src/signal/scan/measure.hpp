#pragma once

// All that is said about one burst, once its time and its rough band are known.

#include "signal/scan/classify.hpp"
#include "signal/scan/levels.hpp"

namespace warpglass::scan {

// How a burst was come upon, which settles whose account stands when there are several.
enum class Origin : std::uint8_t { steady, transient, quieting };

struct Find {
  Stretch stretch;
  Band band;
  double power = 0;  // above the noise
  double noise = 0;  // for each unit of frequency
  Verdict verdict;
  Origin origin = Origin::steady;

  double energy() const { return power * static_cast<double>(stretch.size()); }
  bool is(Modulation modulation) const { return verdict.modulation == modulation; }
};

struct Block {
  IqView samples;  // less the receiver's offset
  bool is_real = false;
  Complex offset;
  std::size_t fft_size = 0;
};

// Empty when nothing in the band stands above the noise.
std::optional<Find> measure(const Block& block, const Stretch& stretch, const Band& band, const Density& noise);

}  // namespace warpglass::scan
