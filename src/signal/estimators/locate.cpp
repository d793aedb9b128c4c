#include "signal/estimators/locate.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "signal/estimators/location_model.hpp"

namespace warpglass::dsp {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr int kMostGaussNewtonSteps = 100;
constexpr double kSmallestStepM = 1e-6;
constexpr double kSingularRatio = 1e-12;
// Far beyond this, rounding hides the differences between ranges, and any direction fits.
constexpr double kLeastReachM = 1e8;
// A standard deviation of so many times the distance to the sensors is no position either.
constexpr double kWidestUsefulSigma = 100;
// Of χ² with two degrees of freedom, at 95 %.
constexpr double kEllipseChiSquared = 5.991;
// Two minima are one when they lie within a tenth of a standard deviation, or a hundred smallest steps.
constexpr double kSameMinimumChiSquared = 0.01;
constexpr double kSameMinimumM = 100 * kSmallestStepM;

Position position_at(const Vector3d& point) { return {point.x(), point.y(), point.z()}; }
Vector3d point_at(const Position& position) { return {position.east, position.north, position.up}; }

void leave_out_height(Matrix3d& matrix) {
  matrix.row(2).setZero();
  matrix.col(2).setZero();
}

struct Layout {
  Vector3d centre = Vector3d::Zero();
  double spread = 1;

  explicit Layout(const std::vector<SensorReport>& sensors) {
    for (const SensorReport& sensor : sensors) centre += point_at(sensor.position);
    centre /= static_cast<double>(sensors.size());
    for (const SensorReport& sensor : sensors) spread = std::max(spread, (point_at(sensor.position) - centre).norm());
  }

  double distance_to(const Vector3d& point) const { return spread + (point - centre).norm(); }
  double reach() const { return std::max(kLeastReachM, 1000 * spread); }
};

struct Minimum {
  Vector3d point;
  NormalEquations equations;
  Matrix3d information;
  Matrix3d covariance;  // a pseudo-inverse where it is singular
  bool is_singular = false;
  bool converged = false;

  Minimum(const LocateProblem& problem, const Vector3d& at)
      : point(at), equations(linearise(problem, position_at(at))) {
    for (int row = 0; row < 3; ++row) information.row(row) = Vector3d{equations.information[row].data()};
    if (problem.emitter_up) {
      // A stand-in for the height that neither couples to the rest nor changes the condition.
      leave_out_height(information);
      information(2, 2) = information.trace() / 2;
    }
    const Eigen::SelfAdjointEigenSolver<Matrix3d> solver{information};
    const double least = kSingularRatio * solver.eigenvalues().maxCoeff();
    is_singular = !(solver.eigenvalues().minCoeff() > least);
    const Vector3d variances =
        solver.eigenvalues().unaryExpr([=](double value) { return value > least ? 1 / value : 0; });
    covariance = solver.eigenvectors() * variances.asDiagonal() * solver.eigenvectors().transpose();
    if (problem.emitter_up) leave_out_height(covariance);
  }

  double cost() const { return equations.chi_squared; }
  bool is_sound() const { return converged && !is_singular; }
  // Of two that fit equally, the sound one comes first.
  double rank() const { return cost() + (is_sound() ? 0 : kSameMinimumChiSquared); }
};

Minimum descend(const LocateProblem& problem, const Layout& layout, const Vector3d& start) {
  Minimum here{problem, start};
  for (int count = 0; count < kMostGaussNewtonSteps && !here.converged; ++count) {
    Vector3d step = here.covariance * Vector3d{here.equations.gradient.data()};
    if (!step.allFinite()) break;
    const auto falls = [&] {
      const Vector3d there = here.point + step;
      return layout.distance_to(there) < layout.reach() &&
             linearise(problem, position_at(there)).chi_squared < here.cost();
    };
    while (step.norm() >= kSmallestStepM && !falls()) step /= 2;
    if (falls()) here = Minimum{problem, here.point + step};
    here.converged = step.norm() < kSmallestStepM;
  }
  const double distance = layout.distance_to(here.point);
  here.is_singular |=
      distance > layout.reach() / 2 || std::sqrt(here.covariance.trace()) > kWidestUsefulSigma * distance;
  return here;
}

// Rings within and far beyond the sensors, and a point beside each of the first sensors, where the cost is steepest.
std::vector<Vector3d> starting_points(const LocateProblem& problem, const Layout& layout) {
  constexpr int kSpokes = 12;
  constexpr std::size_t kSensorStarts = 16;
  std::vector<Vector3d> starts{layout.centre};
  const auto add_ring = [&](const Vector3d& middle, double radius, int spokes) {
    for (int spoke = 0; spoke < spokes; ++spoke) {
      // Off the axes, along which sensors are often laid out.
      const double angle = 0.2 + 2 * std::numbers::pi * spoke / spokes;
      const Vector3d offset = radius * Vector3d{std::sin(angle), std::cos(angle), spoke % 2 == 0 ? 0.3 : -0.3};
      starts.emplace_back(middle + offset);
    }
  };
  for (const double radius : {0.5, 1.5, 5.0, 25.0}) add_ring(layout.centre, radius * layout.spread, kSpokes);
  for (std::size_t index = 0; index < std::min(problem.sensors.size(), kSensorStarts); ++index)
    add_ring(point_at(problem.sensors[index].position), 0.05 * layout.spread, 4);
  for (Vector3d& start : starts) start.z() = problem.emitter_up.value_or(start.z());
  return starts;
}

Fix fix_at(const Minimum& minimum) {
  Fix fix{.position = position_at(minimum.point),
          .reference_power_db = minimum.equations.reference_power_db,
          .chi_squared = minimum.cost(),
          .converged = minimum.converged};
  const Matrix3d& c = minimum.covariance;
  for (int row = 0; row < 3; ++row) fix.covariance[row] = {c(row, 0), c(row, 1), c(row, 2)};
  const double mean = (c(0, 0) + c(1, 1)) / 2;
  const double deviation = std::hypot((c(1, 1) - c(0, 0)) / 2, c(0, 1));
  const double bearing = std::atan2(2 * c(0, 1), c(1, 1) - c(0, 0)) / 2;
  fix.ellipse = {std::sqrt(kEllipseChiSquared * (mean + deviation)),
                 std::sqrt(kEllipseChiSquared * std::max(mean - deviation, 0.0)),
                 bearing < 0 ? bearing + std::numbers::pi : bearing};
  return fix;
}

// The 99.9th percentile, by Wilson and Hilferty's approximation. An exact fit has no freedom, but can still miss.
double largest_likely_chi_squared(int degrees_of_freedom) {
  const double count = std::max(degrees_of_freedom, 1);
  const double variance = 2 / (9 * count);
  return count * std::pow(1 - variance + 3.09 * std::sqrt(variance), 3);
}

}  // namespace

Result<Location> locate(const LocateProblem& problem) {
  const auto freedom = degrees_of_freedom(problem);
  if (!freedom) return freedom.error();

  const Layout layout{problem.sensors};
  std::vector<Minimum> minima;
  for (const Vector3d& start : starting_points(problem, layout)) minima.push_back(descend(problem, layout, start));
  std::stable_sort(minima.begin(), minima.end(),
                   [](const Minimum& a, const Minimum& b) { return a.rank() < b.rank(); });

  const double worst_equal = minima.front().cost() + kEllipseChiSquared;
  std::vector<const Minimum*> distinct;
  for (const Minimum& minimum : minima) {
    const bool is_known = std::any_of(distinct.begin(), distinct.end(), [&](const Minimum* other) {
      const Vector3d apart = minimum.point - other->point;
      return apart.dot(other->information * apart) < kSameMinimumChiSquared || apart.norm() < kSameMinimumM;
    });
    const bool counts = distinct.empty() || minimum.is_sound();
    if (counts && !is_known && minimum.cost() <= worst_equal) distinct.push_back(&minimum);
  }
  if (distinct.empty() || distinct.front()->is_singular) {
    return Error{"the measurements do not fix a position: their geometry is singular",
                 "bearings may be parallel, or the emitter in line with the sensors or too far from them; add a sensor "
                 "to one side"};
  }

  Location location{.degrees_of_freedom = *freedom,
                    .is_consistent = distinct.front()->cost() <= largest_likely_chi_squared(*freedom)};
  for (const Minimum* minimum : distinct) location.fixes.push_back(fix_at(*minimum));
  return location;
}

}  // namespace warpglass::dsp
