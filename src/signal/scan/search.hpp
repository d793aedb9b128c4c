#pragma once

#include "signal/scan/measure.hpp"

namespace warpglass::scan {

// The bursts in samples that fit in memory. It scales the samples, and takes the receiver's offset out of them.
std::vector<Find> search_block(std::span<Complex> samples, bool is_real);

// The bursts in one band and stretch: cuts it where the power changes, and keeps pulses that are one message together.
std::vector<Find> search_band(const Block& block, const Stretch& stretch, const Band& band, const Density& noise);

// One account of each burst, without the splatter, images and fragments of others, in order of start.
std::vector<Find> reconciled(std::vector<Find> finds);

}  // namespace warpglass::scan
