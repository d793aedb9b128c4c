#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/result.hpp"

namespace warpglass::dsp {

inline constexpr double kSpeedOfLight = 299'792'458;
inline constexpr std::size_t kMostSensors = 1024;

// In metres from any origin.
struct Position {
  double east = 0;
  double north = 0;
  double up = 0;
};

struct Measured {
  double value = 0;
  double sigma = 0;  // the standard deviation of its error
};

struct SensorReport {
  Position position;
  std::optional<Measured> arrival_s;    // on a clock that all share: only the differences count
  std::optional<Measured> bearing_rad;  // clockwise from north
  std::optional<Measured> power_db;
};

struct LocateProblem {
  std::vector<SensorReport> sensors;
  double path_loss_exponent = 2;
  std::optional<double> reference_power_db;  // at 1 m; estimated when empty
  std::optional<double> emitter_up = 0;      // estimated when empty
};

// Holds the emitter's east and north 95 times in 100.
struct ErrorEllipse {
  double semi_major_m = 0;
  double semi_minor_m = 0;
  double bearing_rad = 0;  // of the major axis, from 0 to π
};

struct Fix {
  Position position;
  // Of east, north and up, in m²: the Cramér-Rao bound at the position. A height that was given has no variance.
  std::array<std::array<double, 3>, 3> covariance{};
  ErrorEllipse ellipse;
  std::optional<double> reference_power_db;  // where powers were measured
  double chi_squared = 0;
  bool converged = false;
};

struct Location {
  // The best first, then the other minima that the measurements cannot tell from it.
  std::vector<Fix> fixes;
  int degrees_of_freedom = 0;
  // False when the residuals are too large for the sigmas, so that the ellipse cannot be trusted.
  bool is_consistent = true;
};

// Weighted least squares by Gauss-Newton, from many starts.
Result<Location> locate(const LocateProblem& problem);

}  // namespace warpglass::dsp
