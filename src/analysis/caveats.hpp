#pragma once

#include "analysis/kernels/kernel_facts.hpp"
#include "analysis/totals/totals.hpp"

namespace warpglass {

enum class CaveatKind : std::uint8_t { incomplete, overrun, doubtful_bytes, early_work, sampled_windows, limit };
constexpr auto enum_names(CaveatKind) {
  return std::array{"incomplete", "overrun", "doubtful_bytes", "early_work", "sampled_windows", "limit"};
}

// A reason to doubt some figure, which the analysis found and the recorder could not have.
struct Caveat {
  CaveatKind kind{};
  std::int64_t count = 0;
  std::string detail;
};

std::vector<Caveat> caveats_of(const Totals& totals, const KernelFacts& kernels);

}  // namespace warpglass
