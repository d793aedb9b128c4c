#pragma once

#include <initializer_list>

#include "analysis/finding.hpp"
#include "analysis/kernels/kernel_facts.hpp"

namespace warpglass {

// What a rule judges: the steady launches of one kernel that have one shape.
struct Subject {
  const Kernel& kernel;
  const Launches& launches;
  const Device& device;
  bool repeats = false;  // whether the program has steps

  // Counters are solved for a name, so they speak only for the shape that has most of its time.
  std::optional<double> rate(Rate which) const;
  // How many times as fast it could run before one of these units, where known, reaches what real kernels reach.
  double headroom(std::initializer_list<Rate> units) const;
  // Adds "while it runs: SMs active 6%, DRAM bandwidth 3%", with those that are known.
  void cite(std::vector<std::string>& evidence, std::initializer_list<Rate> rates) const;
};

struct Diagnosis {
  Cause cause{};
  double gain = 1;              // how many times as fast these launches would be
  bool fills_idle_sms = false;  // if so, there is no gain while other kernels use those SMs
  std::string fault;            // completes "The kernel ..."
  std::vector<std::string> evidence;
  std::string advice;
};

// Under this gain for the kernel itself, a rule stays quiet.
inline constexpr double kLeastKernelGain = 1.5;

std::optional<Diagnosis> tensor_cores_unused(const Subject& subject);
std::optional<Diagnosis> misaligned_gemm(const Subject& subject);
std::optional<Diagnosis> small_grid(const Subject& subject);
std::optional<Diagnosis> low_occupancy(const Subject& subject);
std::optional<Diagnosis> uncoalesced_access(const Subject& subject);
std::optional<Diagnosis> divergence(const Subject& subject);
std::optional<Diagnosis> unstable_kernel(const Subject& subject);

// One root cause: of the faults that the rules find, the one whose cure gains the most.
std::optional<Diagnosis> diagnose(const Subject& subject);
// The device time that the cure would save.
Duration saving_of(const Diagnosis& diagnosis, const Launches& launches);

// For people: "SMs active".
std::string_view label_of(Rate rate);
// "2.9 times" or "12 times".
std::string format_times(double factor);
// "64x16384", without the trailing ones.
std::string format_sizes(const std::array<std::int64_t, 3>& sizes);
std::string format_product(const MatrixProduct& product);

}  // namespace warpglass
