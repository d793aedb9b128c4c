#include "signal/scan/ofdm.hpp"

#include <cmath>

#include "signal/scan/lines.hpp"

namespace warpglass::scan {
namespace {

constexpr double kFewestCarriers = 11;
constexpr double kShortestPrefix = 1.0 / 40;  // of the transform
constexpr double kLongestPrefix = 0.52;
constexpr std::size_t kEchoesTried = 3;

struct Echo {
  std::size_t lag;
  double evidence;
};

// Pilots and training repeat too, so more than the highest peak of the autocorrelation is tried.
std::vector<Echo> find_echoes(const Channel& channel) {
  const std::size_t count = channel.samples.size();
  Iq bins = padded_transform(channel.samples, count + count / 3);
  for (Complex& bin : bins) bin = std::norm(bin) / static_cast<float>(count * count);
  transform_back(bins);
  Wave power = powers(IqView{bins}.first(count / 3));
  const std::size_t first = whole(kFewestCarriers / channel.width);
  if (first + 16 >= power.size()) return {};
  const double chance =
      quantile({power.begin() + static_cast<std::ptrdiff_t>(first), power.end()}, 0.5) / std::numbers::ln2;

  std::vector<Echo> echoes;
  for (std::size_t lag = first; lag + 1 < power.size() && chance > 0; ++lag) {
    const double evidence = power[lag] / (1.5 * chance) - std::log(channel.independent());
    // An echo is a narrow peak, unlike the long memory of flicker noise.
    const bool is_narrow = power[lag] > 3 * power[lag - first / 3];
    if (evidence > 2 && is_narrow && power[lag] > power[lag - 1] && power[lag] >= power[lag + 1])
      echoes.push_back({lag, evidence});
  }
  std::sort(echoes.begin(), echoes.end(), [](const Echo& a, const Echo& b) { return a.evidence > b.evidence; });
  echoes.resize(std::min(echoes.size(), kEchoesTried));
  return echoes;
}

// The product of the signal with its echo is a train of pulses, one for each prefix.
CyclicPrefix prefix_at(IqView samples, const Echo& echo) {
  Iq products(samples.size() - echo.lag);
  std::complex<double> sum;
  for (std::size_t at = 0; at < products.size(); ++at) {
    products[at] = samples[at + echo.lag] * std::conj(samples[at]);
    sum += products[at];
  }
  const Complex turn{std::conj(sum) / std::abs(sum)};
  for (Complex& product : products)
    product = (product * turn).real() - static_cast<float>(std::abs(sum) / length_of(products));
  const Wave power = powers(padded_transform(products, std::min<std::size_t>(32 * products.size(), 1 << 18)));

  const double cycle = length_of(power) / static_cast<double>(echo.lag);  // the bin of one cycle in a lag
  const std::size_t first = whole(cycle / (1 + kLongestPrefix));
  const std::size_t last = whole(cycle / (1 + kShortestPrefix));
  const auto noise_end = static_cast<std::ptrdiff_t>(std::min(whole(6 * cycle), power.size() / 2));
  const double chance = quantile({power.begin() + 1, power.begin() + noise_end}, 0.5) / std::numbers::ln2;
  // The pulses are short, so their harmonics are nearly as high as the first, and place it more exactly.
  constexpr int kStepsInBin = 4;
  double best_bin = 0;
  double best_sum = 0;
  for (std::size_t step = first * kStepsInBin; step <= last * kStepsInBin; ++step) {
    const double bin = static_cast<double>(step) / kStepsInBin;
    const double harmonics = value_at(power, bin) + value_at(power, 2 * bin) + value_at(power, 3 * bin);
    if (harmonics > best_sum) best_bin = bin;
    best_sum = std::max(best_sum, harmonics);
  }
  if (chance <= 0 || best_sum <= 0) return {echo.evidence};
  const double height = best_sum / (1.2 * chance);
  const double trials = std::max(3 * static_cast<double>(last - first) * length_of(products) / length_of(power), 1.0);
  return {echo.evidence, height - std::log(1 + height + height * height / 2) - std::log(trials),
          best_bin / length_of(power)};
}

}  // namespace

std::optional<CyclicPrefix> find_cyclic_prefix(const Channel& channel) {
  std::optional<CyclicPrefix> best;
  for (const Echo& echo : find_echoes(channel)) {
    const CyclicPrefix prefix = prefix_at(channel.samples, echo);
    if (!best || (best->clock_evidence < kSureEvidence / 2 && prefix.clock_evidence > kSureEvidence)) best = prefix;
  }
  return best;
}

}  // namespace warpglass::scan
