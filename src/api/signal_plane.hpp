#pragma once

#include "api/signal_input.hpp"
#include "signal/matrix.hpp"

namespace warpglass::api {

struct PlaneParts {
  dsp::Matrix values;
  dsp::Axis rows;
  dsp::Axis columns;
};

// Its cells are those of the vector, uncopied.
dsp::Matrix matrix_of(std::vector<float> cells, std::size_t columns);

// Leaves the values where the samples were: on the host as they lie, or on the samples' GPU.
Status hand_over_plane(const SignalInput& input, const dsp::Ran& ran, const PlaneParts& parts,
                       const std::optional<PlaneParts>& profile, warpglass_plane** plane);

}  // namespace warpglass::api
