#include "signal/scan/lines.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass::scan {
namespace {

// With twice as many bins as samples, scaled so that a tone shows its power. The ends are tapered against leakage.
Wave periodogram(Iq samples) {
  const std::size_t taper = samples.size() / 16;
  for (std::size_t at = 0; at < taper; ++at) {
    const float x = (static_cast<float>(at) + 0.5F) / static_cast<float>(taper);
    const float weight = x * x * (3 - 2 * x);
    samples[at] *= weight;
    samples[samples.size() - 1 - at] *= weight;
  }
  const auto scale = static_cast<float>(1 / std::max(length_of(samples) - static_cast<double>(taper), 1.0));
  for (Complex& sample : samples) sample *= scale;
  return powers(padded_transform(samples, 2 * samples.size()));
}

// The top of the parabola through a peak's amplitude and its neighbours'.
Line line_at(WaveView power, std::size_t bin) {
  const double before = std::sqrt(power[(bin + power.size() - 1) % power.size()]);
  const double peak = std::sqrt(power[bin]);
  const double after = std::sqrt(power[(bin + 1) % power.size()]);
  const double curve = before - 2 * peak + after;
  const double offset = curve < 0 ? (before - after) / (2 * curve) : 0;
  const double height = peak - (before - after) * offset / 4;
  return {frequency_of_bin(bin, power.size()) + offset / length_of(power), height * height};
}

}  // namespace

std::vector<Line> find_lines(WaveView values, double low, double high, std::size_t most) {
  if (values.size() < 32) return {};
  Iq centred = as_complex(values);
  const auto middle = static_cast<float>(mean(values));
  for (Complex& value : centred) value -= middle;
  const Wave power = periodogram(std::move(centred));
  const std::size_t first = std::max<std::size_t>(whole(low * length_of(power)), 4);
  const std::size_t end = std::min(whole(high * length_of(power)), power.size() / 2);
  if (first >= end) return {};

  // The noise under a bin is the highest median of its block and those beside it, so that a slope makes no line.
  const std::size_t block = std::clamp<std::size_t>(power.size() / 64, 16, 256);
  const std::size_t first_block = std::max<std::size_t>(first / block, 1) - 1;
  Wave noise;
  for (std::size_t at = first_block * block; at < end + 2 * block && at + block <= power.size(); at += block) {
    const WaveView part = WaveView{power}.subspan(at, block);
    noise.push_back(static_cast<float>(quantile({part.begin(), part.end()}, 0.5) / std::numbers::ln2));
  }
  const double independent = length_of(values) / length_of(power);
  const double trials = std::log(std::max(2 * independent * static_cast<double>(end - first), 1.0));
  // A noise level from few bins is itself uncertain, which makes high ratios likelier.
  const double known = 2 * independent * static_cast<double>(block);

  std::vector<Line> lines;
  for (std::size_t bin = first; bin < end; ++bin) {
    if (power[bin] <= power[bin - 1] || power[bin] < power[bin + 1]) continue;
    const std::size_t own = bin / block - first_block;
    const double level =
        std::max({noise[own > 0 ? own - 1 : 0], noise[own], noise[std::min(own + 1, noise.size() - 1)]});
    if (power[bin] <= trials * level || level <= 0) continue;
    Line line = line_at(power, bin);
    line.evidence = known * std::log1p(line.power / level / known) - trials;
    if (line.evidence > 0) lines.push_back(line);
  }
  std::sort(lines.begin(), lines.end(), [](const Line& a, const Line& b) { return a.evidence > b.evidence; });

  std::vector<Line> distinct;
  for (const Line& line : lines) {
    if (distinct.size() == most) break;
    const auto is_beside = [&](const Line& surer) {
      return std::abs(surer.frequency - line.frequency) * length_of(values) < 4;
    };
    if (std::none_of(distinct.begin(), distinct.end(), is_beside)) distinct.push_back(line);
  }
  return distinct;
}

Line highest_line(IqView samples) {
  const Wave power = periodogram({samples.begin(), samples.end()});
  return line_at(power, std::max_element(power.begin(), power.end()) - power.begin());
}

std::vector<double> clock_ticks(WaveView feature, double rate, double cycles) {
  const Wave slow = moving_mean(feature, whole(8 / rate));
  Iq ripple(feature.size());
  for (std::size_t at = 0; at < feature.size(); ++at) ripple[at] = feature[at] - slow[at];
  const Iq clock = moving_mean(mixed_down(ripple, rate), whole(cycles / rate));

  std::vector<double> ticks;
  double phase = 0;  // in turns, unwrapped
  for (std::size_t cycle = 0;; ++cycle) {
    const double expected = (static_cast<double>(cycle) - phase) / rate;
    if (expected >= length_of(feature) || cycle > feature.size()) return ticks;
    phase += std::remainder(std::arg(clock[std::min(whole(expected), clock.size() - 1)]) / kTurn - phase, 1.0);
    const double time = (static_cast<double>(cycle) - phase) / rate;
    if (time >= 0 && time <= length_of(feature) - 1) ticks.push_back(time);
  }
}

}  // namespace warpglass::scan
