#include "signal/scan/channel.hpp"

#include <bit>
#include <cmath>

namespace warpglass::scan {
namespace {

constexpr double kBinsInBand = 256;
constexpr double kLargestBlock = 1 << 18;
constexpr double kSlopeShare = 0.08;  // of the width, on either side
constexpr double kLowestRate = 1.0 / 4096;

}  // namespace

double channel_rate(const Band& band, double oversampling) {
  return std::max(std::exp2(std::ceil(std::log2(oversampling * std::min(band.width(), 1.0)))), kLowestRate);
}

// Overlap and save: each block's bins within the band go through a smaller or a larger inverse transform.
Channel channel_of(IqView samples, const Band& band, double oversampling) {
  const double width = std::min(band.width(), 1.0);
  const double rate = channel_rate(band, oversampling);
  const double wanted = std::min({std::max(kBinsInBand / width, 2048.0), 1.4 * length_of(samples), kLargestBlock});
  const auto size = static_cast<std::ptrdiff_t>(std::bit_ceil(whole(std::max({wanted, 32 / rate, 32.0}))));
  const auto scaled = [rate](std::ptrdiff_t count) {
    return static_cast<std::ptrdiff_t>(static_cast<double>(count) * rate);
  };
  const std::ptrdiff_t margin = size / 8;
  const double bin_width = 1 / static_cast<double>(size);
  const std::ptrdiff_t center = std::lround(band.center() / bin_width);

  // The slopes lie outside the band, where there is room.
  const double slope = std::max(kSlopeShare * width, 2 * bin_width);
  const double stop = std::min({width / 2 + slope, 0.5, rate / 2});
  const std::ptrdiff_t reach =
      std::min(static_cast<std::ptrdiff_t>(stop / bin_width), std::min(size, scaled(size)) / 2 - 1);
  Wave gains(reach + 1);
  double passed = -bin_width;
  for (std::ptrdiff_t bin = 0; bin <= reach; ++bin) {
    const double inside = std::min((stop - static_cast<double>(bin) * bin_width) / slope, 1.0);
    const double gain = std::sin(inside * kTurn / 4) * std::sin(inside * kTurn / 4);
    gains[bin] = static_cast<float>(gain * bin_width);
    passed += 2 * gain * gain * bin_width;
  }

  Channel channel{.center = static_cast<double>(center) * bin_width, .rate = rate, .width = passed / rate};
  channel.samples.reserve(scaled(std::ssize(samples) + size));
  Iq block(size);
  Iq narrow(scaled(size));
  for (std::ptrdiff_t start = -margin; start + margin < std::ssize(samples); start += size - 2 * margin) {
    const std::ptrdiff_t first = std::max<std::ptrdiff_t>(start, 0);
    const std::ptrdiff_t end = std::min(start + size, std::ssize(samples));
    if (end - first < size) std::fill(block.begin(), block.end(), Complex{});
    std::copy(samples.begin() + first, samples.begin() + end, block.begin() + (first - start));
    transform(block);

    const Complex turn{std::polar(1.0, -kTurn * static_cast<double>(center * start % size) * bin_width)};
    std::fill(narrow.begin(), narrow.end(), Complex{});
    for (std::ptrdiff_t bin = -reach; bin <= reach; ++bin)
      narrow[bin & (std::ssize(narrow) - 1)] = block[(center + bin) & (size - 1)] * turn * gains[std::abs(bin)];
    transform_back(narrow);
    channel.samples.insert(channel.samples.end(), narrow.begin() + scaled(margin), narrow.end() - scaled(margin));
  }
  channel.samples.resize(std::max<std::ptrdiff_t>(scaled(std::ssize(samples)), 1));
  return channel;
}

IqView middle_of(IqView samples, std::size_t most) {
  return samples.size() <= most ? samples : samples.subspan((samples.size() - most) / 2, most);
}

}  // namespace warpglass::scan
