#include "signal/cpu/fft_plan.hpp"

#include <bit>
#include <utility>

#include "base/numbers.hpp"
#include "signal/cpu/kernels.hpp"
#include "signal/recent.hpp"
#include "signal/roots.hpp"

namespace warpglass::dsp::cpu {
namespace {

constexpr std::size_t kCachedPoints = std::size_t{1} << 22;

bool has_small_factors(std::size_t number) {
  for (const std::size_t prime : {2, 3, 5}) {
    while (number % prime == 0) number /= prime;
  }
  return number == 1;
}

// In the order in which they run.
std::vector<std::size_t> radices_of(std::size_t rows) {
  std::vector<std::size_t> radices;
  const auto take = [&](std::size_t radix) {
    radices.push_back(radix);
    rows /= radix;
  };
  if (std::countr_zero(rows) % 2 == 1) take(rows % 8 == 0 ? 8 : 2);
  for (const std::size_t radix : {4, 3, 5}) {
    while (rows % radix == 0) take(radix);
  }
  return radices;
}

void plan_passes(FftPlan& plan) {
  const std::size_t leaf = plan.fused ? FftPlan::kLeaf : 1;
  std::size_t span = leaf;
  for (const std::size_t radix : radices_of(plan.rows / leaf)) {
    FftPass& pass = plan.passes.emplace_back(FftPass{.radix = radix, .span = span});
    for (std::size_t row = 0; row < span; ++row) {
      for (std::size_t input = 1; input < radix; ++input) {
        const Complex twiddle = root_of_unity(row * input, span * radix);
        pass.twiddles.insert(pass.twiddles.end(), {twiddle.real(), twiddle.imag()});
      }
    }
    span *= radix;
  }
  for (std::size_t row = 0; row < plan.rows / leaf; ++row) {
    std::size_t digits = row;
    std::size_t place = 0;
    for (std::size_t left = plan.passes.size(); left > 0; --left) {
      const FftPass& pass = plan.passes[left - 1];
      place += digits % pass.radix * pass.span;
      digits /= pass.radix;
    }
    plan.first_places.push_back(static_cast<std::uint32_t>(place));
  }
}

// Where the rows do not divide into squares, the last square overlaps the one before.
void plan_squares(FftPlan& plan, std::size_t lanes) {
  plan.lane_twiddles.resize(rounded_up(plan.rows, lanes) * (lanes - 1) * 2);
  float* twiddles = plan.lane_twiddles.data();
  for (std::size_t start = 0; start < plan.rows; start += lanes) {
    const std::size_t first_row = std::min(start, plan.rows - lanes);
    for (std::size_t lane = 1; lane < lanes; ++lane, twiddles += 2 * lanes) {
      for (std::size_t row = 0; row < lanes; ++row) {
        const Complex twiddle = root_of_unity(lane * (first_row + row), plan.size);
        twiddles[row] = twiddle.real();
        twiddles[lanes + row] = twiddle.imag();
      }
    }
  }
}

void split_parts(const std::vector<Complex>& values, AlignedFloats& re, AlignedFloats& im) {
  re.resize(padded(values.size()));
  im.resize(re.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    re[index] = values[index].real();
    im[index] = values[index].imag();
  }
}

void plan_convolution(FftPlan& plan) {
  constexpr std::size_t kFusedStep = FftPlan::kLeaf * kMostLanes;
  std::size_t longer = rounded_up(2 * plan.size - 1, kFusedStep);
  while (!has_small_factors(longer)) longer += kFusedStep;
  plan.convolution = FftPlan::of_size(longer);
  const ChirpTables tables = chirp_tables(plan.size, longer);
  split_parts(tables.chirp, plan.chirp_re, plan.chirp_im);
  split_parts(tables.filter, plan.filter_re, plan.filter_im);
}

FftPlan make_plan(const Kernels& kernels, std::size_t size) {
  FftPlan plan{.kernels = &kernels, .size = size};
  const std::size_t lanes = kernels.lanes;
  if (size % lanes != 0 || size < lanes * lanes || !has_small_factors(size)) {
    plan_convolution(plan);
    return plan;
  }
  plan.rows = size / lanes;
  plan.fused = plan.rows % FftPlan::kLeaf == 0;
  plan_passes(plan);
  plan_squares(plan, lanes);
  return plan;
}

}  // namespace

std::shared_ptr<const FftPlan> FftPlan::of_size(std::size_t size) {
  static Recent<std::pair<const Kernels*, std::size_t>, FftPlan> cache{kCachedPoints};
  const std::pair key{&chosen_kernels(), size};
  if (auto plan = cache.find(key)) return plan;
  auto plan = std::make_shared<const FftPlan>(make_plan(*key.first, size));
  cache.keep(key, plan, plan->convolution ? 4 * size : size);
  return plan;
}

void FftScratch::fit(const FftPlan& plan) {
  // The extra line keeps the parts from sharing cache sets.
  points_ = padded(plan.convolution ? plan.convolution->size : plan.size) + 2 * kMostLanes;
  const std::size_t floats = (plan.fused ? 2 : 4) * points_;
  if (floats_.size() < floats) floats_.resize(floats);
}

}  // namespace warpglass::dsp::cpu
