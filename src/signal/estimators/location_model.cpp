#include "signal/estimators/location_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace warpglass::dsp {
namespace {

// Keeps the models finite when a step lands on a sensor.
constexpr double kLeastRangeM = 1e-9;
// Within these no sum overflows.
constexpr double kLargestMeasure = 1e12;
constexpr double kLeastSigma = 1e-18;

struct ModelRow {
  double residual = 0;
  std::array<double, 3> slope{};
  double weight = 0;
};

double weight_of(double sigma) { return 1 / (sigma * sigma); }

// Eliminates an unknown that is added to every row, and gives its estimate. For arrival times that is the time of
// emission, and the result equals taking differences to one sensor with their correlated covariance.
double remove_common_offset(std::vector<ModelRow>& rows) {
  double weights = 0;
  for (const ModelRow& row : rows) weights += row.weight;
  ModelRow mean;
  for (const ModelRow& row : rows) {
    const double share = row.weight / weights;
    mean.residual += share * row.residual;
    for (std::size_t axis = 0; axis < 3; ++axis) mean.slope[axis] += share * row.slope[axis];
  }
  for (ModelRow& row : rows) {
    row.residual -= mean.residual;
    for (std::size_t axis = 0; axis < 3; ++axis) row.slope[axis] -= mean.slope[axis];
  }
  return mean.residual;
}

void add_rows(NormalEquations& equations, const std::vector<ModelRow>& rows) {
  for (const ModelRow& row : rows) {
    equations.chi_squared += row.weight * row.residual * row.residual;
    for (std::size_t i = 0; i < 3; ++i) {
      equations.gradient[i] += row.weight * row.slope[i] * row.residual;
      for (std::size_t j = 0; j < 3; ++j) equations.information[i][j] += row.weight * row.slope[i] * row.slope[j];
    }
  }
}

bool is_in_range(double value) { return std::abs(value) <= kLargestMeasure; }

Status check_sensor(const SensorReport& sensor) {
  const auto& [east, north, up] = sensor.position;
  if (!is_in_range(east) || !is_in_range(north) || !is_in_range(up)) return Error{"its position is out of range"};
  for (const auto& [name, measured] : {std::pair{"arrival time", sensor.arrival_s},
                                       std::pair{"bearing", sensor.bearing_rad}, std::pair{"power", sensor.power_db}}) {
    if (!measured) continue;
    if (!is_in_range(measured->value)) return Error{fmt::format("its {} is out of range", name)};
    if (!is_in_range(measured->sigma) || measured->sigma < kLeastSigma)
      return Error{fmt::format("the sigma of its {} must be above 0 and finite", name)};
  }
  return {};
}

}  // namespace

NormalEquations linearise(const LocateProblem& problem, const Position& emitter) {
  std::vector<ModelRow> arrivals;
  std::vector<ModelRow> bearings;
  std::vector<ModelRow> powers;
  std::optional<double> time_origin;
  for (const SensorReport& sensor : problem.sensors) {
    const double east = emitter.east - sensor.position.east;
    const double north = emitter.north - sensor.position.north;
    const double up = emitter.up - sensor.position.up;
    const double range = std::max(std::sqrt(east * east + north * north + up * up), kLeastRangeM);
    if (const auto& arrival = sensor.arrival_s) {
      time_origin = time_origin.value_or(arrival->value);
      arrivals.push_back({kSpeedOfLight * (arrival->value - *time_origin) - range,
                          {east / range, north / range, up / range},
                          weight_of(kSpeedOfLight * arrival->sigma)});
    }
    if (const auto& bearing = sensor.bearing_rad) {
      const double ground_squared = std::max(east * east + north * north, kLeastRangeM * kLeastRangeM);
      bearings.push_back({std::remainder(bearing->value - std::atan2(east, north), 2 * std::numbers::pi),
                          {north / ground_squared, -east / ground_squared, 0},
                          weight_of(bearing->sigma)});
    }
    if (const auto& power = sensor.power_db) {
      const double db_per_decade = 10 * problem.path_loss_exponent;
      const double slope = -db_per_decade / std::numbers::ln10 / (range * range);
      powers.push_back({power->value - problem.reference_power_db.value_or(0) + db_per_decade * std::log10(range),
                        {slope * east, slope * north, slope * up},
                        weight_of(power->sigma)});
    }
  }

  NormalEquations equations;
  remove_common_offset(arrivals);
  if (!powers.empty())
    equations.reference_power_db =
        problem.reference_power_db ? *problem.reference_power_db : remove_common_offset(powers);
  for (const auto* rows : {&arrivals, &bearings, &powers}) add_rows(equations, *rows);
  return equations;
}

Result<int> degrees_of_freedom(const LocateProblem& problem) {
  if (problem.sensors.size() > kMostSensors)
    return Error{fmt::format("there are {} sensors, over the limit of {}", problem.sensors.size(), kMostSensors)};
  if (!(problem.path_loss_exponent >= 0.1 && problem.path_loss_exponent <= 10))
    return Error{"the path loss exponent must be from 0.1 to 10", "it is 2 in free space, and 3 to 4 in a town"};
  if (!is_in_range(problem.reference_power_db.value_or(0))) return Error{"the reference power is out of range"};
  if (!is_in_range(problem.emitter_up.value_or(0))) return Error{"the emitter's height is out of range"};

  int arrivals = 0;
  int bearings = 0;
  int powers = 0;
  for (std::size_t index = 0; index < problem.sensors.size(); ++index) {
    const SensorReport& sensor = problem.sensors[index];
    if (const Status sound = check_sensor(sensor); !sound)
      return Error{fmt::format("sensor {}: {}", index + 1, sound.error().message)};
    arrivals += sensor.arrival_s.has_value();
    bearings += sensor.bearing_rad.has_value();
    powers += sensor.power_db.has_value();
  }
  const int equations = std::max(arrivals - 1, 0) + bearings + std::max(powers - !problem.reference_power_db, 0);
  const int unknowns = problem.emitter_up ? 2 : 3;
  if (equations >= unknowns) return equations - unknowns;
  return Error{fmt::format("too few measurements: they give {} of the {} equations needed", equations, unknowns),
               "arrival times give one fewer than their number, and so do powers without a reference power"};
}

}  // namespace warpglass::dsp
