#include "analysis/kernels/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpglass {
namespace {

// Solving costs the cube of this. The columns that cover the least time are merged into the other column.
constexpr std::size_t kMostUnknowns = 160;
// Before any sample, a rate is taken to lie within this share of its scale from the mean. This keeps the equations
// solvable when two kernels always come together, and leaves them a large error.
constexpr double kPriorSpread = 0.4;
constexpr double kLeastNoise = 0.005;  // of the scale
// Part of the misfit is not noise: a kernel's rate varies over its run, the same way each time. So samples past about
// this many no longer make a rate surer.
constexpr double kIndependentSamples = 300;
constexpr double kAssumedIdleSamples = 100;  // a busy run may have none of its own
constexpr double kLeastBusyShare = 0.05;
constexpr double kClearOfZero = 3;  // standard errors

void add_products(SymmetricMatrix& gram, std::span<const Share> shares) {
  for (std::size_t first = 0; first < shares.size(); ++first) {
    for (const Share& second : shares.first(first + 1)) {
      gram.at(shares[first].column, second.column) += shares[first].share * second.share;
    }
  }
}

}  // namespace

// One channel's normal equations, over the unknowns.
struct Regression::System {
  std::vector<std::size_t> unknown_of;  // by column
  SymmetricMatrix gram;
  std::vector<double> moments;
  std::vector<double> appearances;
  double mean = 0;
  double squares = 0;
  double freedom = 0;

  SymmetricMatrix damped(double damping) const {
    SymmetricMatrix matrix = gram;
    for (std::size_t index = 0; index < matrix.size(); ++index) matrix.at(index, index) += damping;
    return matrix;
  }

  std::vector<double> solve(double damping) const {
    std::vector<double> pulled = moments;
    for (double& moment : pulled) moment += damping * mean;
    return solve_non_negative(damped(damping), pulled);
  }

  double variance_left_by(const std::vector<double>& rates) const {
    return std::max(0.0, squares - 2 * dot(rates, moments) + dot(rates, gram.times(rates))) / freedom;
  }

  template <class Solved>
  Coefficients by_column(Solved solved) const {
    Coefficients coefficients(unknown_of.size());
    for (Column column = kOtherColumn + 1; column < unknown_of.size(); ++column) {
      const std::size_t unknown = unknown_of[column];
      if (unknown != kOtherColumn && gram.at(unknown, unknown) > 0) coefficients[column] = solved(unknown);
    }
    return coefficients;
  }
};

struct Regression::Fit {
  Fit(const System& system, double scale) : appearances(system.appearances) {
    const double least_variance = std::pow(kLeastNoise * scale, 2);
    const double prior_variance = std::pow(kPriorSpread * scale, 2);
    variance = std::max(least_variance, system.variance_left_by(system.solve(least_variance / prior_variance)));
    damping = variance / prior_variance;
    rates = system.solve(damping);
    sensitivities = diagonal_of_inverse(system.damped(damping));
  }

  // For samples whose noise has this variance.
  Coefficient coefficient(std::size_t unknown, double value, double noise) const {
    const double random = noise * sensitivities[unknown];
    const double lasting = random * appearances[unknown] / kIndependentSamples;
    return {.value = value, .error = std::sqrt(random + lasting), .error_floor = std::sqrt(lasting)};
  }

  std::vector<double> appearances;
  double variance = 0;
  double damping = 0;
  std::vector<double> rates;
  std::vector<double> sensitivities;
};

void Regression::add(std::span<const Share> shares, std::span<const std::optional<double>> readings) {
  for (const Share& share : shares) gram_.grow_to(std::max(share.column, kOtherColumn) + 1);
  coverage_.resize(gram_.size());
  appearances_.resize(gram_.size());
  const double busy = std::max(1 - shares.front().share, kLeastBusyShare);

  for (std::size_t index = 0; index < channels_.size(); ++index) {
    Channel& channel = channels_[index];
    if (!readings[index]) {
      if (channel.rows == 0) continue;
      channel.missed.grow_to(gram_.size());
      add_products(channel.missed, shares);
      continue;
    }
    if (channel.rows++ == 0) channel.missed = gram_;
    const double reading = *readings[index];
    channel.busy_rows += shares.size() > 1 ? 1 : 0;
    channel.sum += reading;
    channel.squares += reading * reading;
    if (index + 1 < readings.size()) channel.products_with_next += reading * readings[index + 1].value_or(0);
    channel.peak = std::max(channel.peak, reading / busy);
    channel.moments.resize(gram_.size());
    for (const Share& share : shares) channel.moments[share.column] += share.share * reading;
  }

  add_products(gram_, shares);
  for (const Share& share : shares) {
    coverage_[share.column] += share.share;
    ++appearances_[share.column];
  }
}

std::vector<std::size_t> Regression::unknowns_of_columns() const {
  std::vector<std::size_t> order(gram_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin() + kOtherColumn + 1, order.end(),
                   [&](std::size_t a, std::size_t b) { return coverage_[a] > coverage_[b]; });
  std::vector<std::size_t> unknowns(order.size(), kOtherColumn);
  for (std::size_t rank = 0; rank < std::min(order.size(), kMostUnknowns); ++rank) unknowns[order[rank]] = rank;
  return unknowns;
}

Regression::System Regression::system_of(const Channel& channel) const {
  const std::size_t size = std::min(gram_.size(), kMostUnknowns);
  System system{.unknown_of = unknowns_of_columns(),
                .gram = SymmetricMatrix{size},
                .moments = std::vector<double>(size),
                .appearances = std::vector<double>(size),
                .mean = channel.sum / static_cast<double>(channel.rows),
                .squares = channel.squares};
  for (std::size_t row = 0; row < gram_.size(); ++row) {
    const std::size_t unknown = system.unknown_of[row];
    if (row < channel.moments.size()) system.moments[unknown] += channel.moments[row];
    system.appearances[unknown] += appearances_[row];
    for (std::size_t column = 0; column <= row; ++column) {
      const double cell = gram_.at(row, column) - (row < channel.missed.size() ? channel.missed.at(row, column) : 0);
      const bool counts_twice = column != row && system.unknown_of[column] == unknown;
      system.gram.at(unknown, system.unknown_of[column]) += counts_twice ? 2 * cell : cell;
    }
  }
  if (idle_is_zero_) system.gram.at(kIdleColumn, kIdleColumn) += kAssumedIdleSamples;
  // Idle samples fit whatever the rates are, so they say nothing of the noise.
  double fitted = 0;
  for (std::size_t index = kOtherColumn; index < size; ++index) fitted += std::min(system.gram.at(index, index), 1.0);
  system.freedom = std::max(1.0, static_cast<double>(channel.busy_rows) - fitted);
  return system;
}

Coefficients Regression::rates(std::size_t channel, double scale) const {
  if (channels_[channel].busy_rows == 0 || scale <= 0) return {};
  const System system = system_of(channels_[channel]);
  const Fit fit{system, scale};
  return system.by_column(
      [&](std::size_t unknown) { return fit.coefficient(unknown, fit.rates[unknown], fit.variance); });
}

Coefficients Regression::ratios(std::size_t numerator) const {
  const Channel& denominator = channels_[numerator + 1];
  if (denominator.busy_rows == 0 || denominator.peak <= 0) return {};
  const System above = system_of(channels_[numerator]);
  const System below = system_of(denominator);
  const Fit fit{below, denominator.peak};
  const std::vector<double> tops = above.solve(fit.damping);
  // The two channels err together, so a ratio is far surer than either of them.
  const double covariance = (channels_[numerator].products_with_next - dot(tops, below.moments) -
                             dot(fit.rates, above.moments) + dot(tops, below.gram.times(fit.rates))) /
                            below.freedom;
  const double variance_above = above.variance_left_by(tops);
  const double variance_below = below.variance_left_by(fit.rates);

  return below.by_column([&](std::size_t unknown) -> std::optional<Coefficient> {
    const double bottom = fit.rates[unknown];
    if (bottom <= kClearOfZero * fit.coefficient(unknown, bottom, fit.variance).error) return std::nullopt;
    const double ratio = tops[unknown] / bottom;
    const double noise = variance_above - 2 * ratio * covariance + ratio * ratio * variance_below;
    return fit.coefficient(unknown, ratio, std::max(noise / (bottom * bottom), std::pow(kLeastNoise * ratio, 2)));
  });
}

}  // namespace warpglass
