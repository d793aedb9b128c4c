#pragma once

#include <optional>

#include "signal/scan/channel.hpp"
#include "signal/scan/scan.hpp"

namespace warpglass::scan {

// One burst through two filters, at about 3 samples for each unit of their widths.
struct Views {
  Channel wide;           // all of it that is above the noise, which keeps edges sharp
  Channel core;           // most of its power, with less noise
  double main_width = 0;  // of nine tenths of the power, at the core's rate
  double noise = 0;       // for each unit of the source's frequency
};

// Frequencies are the source's.
struct Verdict {
  Modulation modulation = Modulation::unknown;
  double confidence = 0;
  std::optional<double> symbol_rate;
  std::optional<double> carrier;
  double unevenness = 2;       // the envelope's kurtosis, with the noise taken out
  bool is_noise_like = false;  // nothing tells it from Gaussian noise
  // What noise leaves of the confidence. It is kept apart, since it says nothing of which account of a burst is the
  // better.
  double trust = 1;
};

Verdict classify(const Views& views);

constexpr bool is_psk_or_qam(Modulation modulation) {
  return modulation >= Modulation::bpsk && modulation <= Modulation::qam64;
}

}  // namespace warpglass::scan
