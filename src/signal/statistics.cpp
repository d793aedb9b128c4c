#include "signal/statistics.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace warpglass::dsp {

Runs Runs::of(std::uint64_t samples, std::uint64_t region_length) {
  constexpr std::uint64_t kShortest = 2048, kLongest = 65536, kPlenty = 2048;
  const std::uint64_t wanted = std::clamp(samples / kPlenty, kShortest, kLongest);
  const std::uint64_t per_region = divided_up(region_length, wanted);
  return {.samples = samples, .region_length = region_length, .run_length = divided_up(region_length, per_region)};
}

Moments Moments::of(const PivotSums& sums, std::uint64_t count) {
  const auto n = static_cast<double>(count);
  const auto [s1, s2, s3, s4] = sums.powers;
  const double d = s1 / n;
  return {.count = n,
          .mean = sums.pivot + d,
          .m2 = std::max(0.0, s2 - d * s1),
          .m3 = s3 - 3 * d * s2 + 2 * d * d * s1,
          .m4 = std::max(0.0, s4 - 4 * d * s3 + 6 * d * d * s2 - 3 * d * d * d * s1)};
}

void Moments::join(const Moments& other) {
  const double total = count + other.count;
  const double a = count / total;
  const double b = other.count / total;
  const double d = other.mean - mean;
  const double spread = d * d * a * b * total;
  m4 += other.m4 + spread * d * d * (a * a - a * b + b * b) + 6 * d * d * (a * a * other.m2 + b * b * m2) +
        4 * d * (a * other.m3 - b * m3);
  m3 += other.m3 + spread * d * (a - b) + 3 * d * (a * other.m2 - b * m2);
  m2 += other.m2 + spread;
  mean += d * b;
  count = total;
}

}  // namespace warpglass::dsp
