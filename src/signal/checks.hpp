#pragma once

// The refusals that the transforms share.

#include <cstdint>
#include <span>
#include <string_view>

#include "signal/matrix.hpp"
#include "signal/samples.hpp"

namespace warpglass::dsp {

// Names the first bad sample, counting from `first_index`.
Status check_values(std::span<const Complex> samples, std::uint64_t first_index);
// Reads them all.
Status check_samples(const Samples& samples);

Status check_sample_rate(double hertz);
Status check_range(std::string_view name, std::uint64_t value, std::uint64_t least, std::uint64_t most);
// `user` is what needs them: "a segment".
Status check_count(const Samples& samples, std::uint64_t least, std::string_view user, std::string_view fix = "");

// Ascending, with 0 at size / 2.
Axis frequency_axis(std::size_t size, double sample_rate_hz);

}  // namespace warpglass::dsp
