#pragma once

#include "signal/estimators/ica.hpp"
#include "signal/estimators/ica_passes.hpp"

namespace warpglass::dsp {

// Only `passes` reads the numbers of the mixtures.
Result<Separation> run_fast_ica(IcaPasses& passes, const MatrixView& mixtures, const IcaOptions& options,
                                const Execution& execution);

}  // namespace warpglass::dsp
