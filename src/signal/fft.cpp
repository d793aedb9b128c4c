#include "signal/fft.hpp"

#include <algorithm>
#include <vector>

#include "signal/checks.hpp"
#include "signal/cpu/fft_plan.hpp"
#include "signal/cpu/kernels.hpp"

namespace warpglass::dsp {
namespace {

void run_plan(const cpu::FftPlan& plan, cpu::Kernels::Transform* transform, const Complex* input, Complex* output) {
  thread_local cpu::FftScratch scratch;
  scratch.fit(plan);
  if (plan.size % plan.kernels->lanes == 0) return transform(plan, scratch, input, output);

  thread_local std::vector<Complex> whole_vectors;
  whole_vectors.assign(input, input + plan.size);
  whole_vectors.resize(cpu::padded(plan.size));
  transform(plan, scratch, whole_vectors.data(), whole_vectors.data());
  std::copy_n(whole_vectors.begin(), plan.size, output);
}

}  // namespace

Result<Fft> Fft::of_size(std::size_t size) {
  if (auto status = check_range("the FFT size", size, 1, kLargestFft); !status) return status.error();
  return Fft{cpu::FftPlan::of_size(size)};
}

std::size_t Fft::size() const { return plan_->size; }

void Fft::forward(std::span<const Complex> input, std::span<Complex> output) const {
  run_plan(*plan_, plan_->kernels->forward, input.data(), output.data());
}

void Fft::inverse(std::span<const Complex> input, std::span<Complex> output) const {
  run_plan(*plan_, plan_->kernels->inverse, input.data(), output.data());
}

}  // namespace warpglass::dsp
