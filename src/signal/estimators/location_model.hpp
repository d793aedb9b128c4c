#pragma once

#include "signal/estimators/locate.hpp"

namespace warpglass::dsp {

// The measurements, linearised at one position.
struct NormalEquations {
  std::array<std::array<double, 3>, 3> information{};  // JᵀR⁻¹J
  std::array<double, 3> gradient{};                    // JᵀR⁻¹e
  double chi_squared = 0;                              // eᵀR⁻¹e
  std::optional<double> reference_power_db;
};

NormalEquations linearise(const LocateProblem& problem, const Position& emitter);

// Measurements less unknowns. Fails when there are too few, or a number is out of range.
Result<int> degrees_of_freedom(const LocateProblem& problem);

}  // namespace warpglass::dsp
