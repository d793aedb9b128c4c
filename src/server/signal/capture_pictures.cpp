#include "server/signal/capture_pictures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "server/signal/narrow_band.hpp"
#include "signal/fam.hpp"
#include "signal/spectrum.hpp"
#include "signal/wigner.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kWaterfallRows = 1400;
constexpr double kWaterfallBins = 400;
constexpr double kSpectrumBins = 1000;
constexpr std::size_t kPlaneSamples = 1024;
constexpr std::size_t kSurfaceSamples = 1 << 16;
constexpr std::size_t kSurfaceRows = 161;
constexpr std::size_t kSurfaceChannels = 64;

// Enough for so many bins in the region's band, unless that would leave too few segments.
std::size_t segment_length(const Region& region, double bins, double longest) {
  const double length = std::clamp(std::min(bins / (region.high - region.low), longest), 16.0, 16384.0);
  return std::bit_floor(static_cast<std::size_t>(length * std::sqrt(2)));
}

Picture cut_to_band(std::span<const float> power, dsp::Axis rows, const dsp::Axis& frequencies, const Region& region) {
  const auto bin_of = [&](double frequency) {
    const double bin = std::round((frequency - frequencies.first) / frequencies.step);
    return static_cast<std::size_t>(std::clamp(bin, 0.0, static_cast<double>(frequencies.count - 1)));
  };
  const std::size_t first = bin_of(region.low);
  const std::size_t count = bin_of(region.high) - first + 1;
  Picture picture{{rows.count, count}, rows, {frequencies[first], frequencies.step, count}, region.count};
  for (std::size_t row = 0; row < rows.count; ++row) {
    const std::span<const float> bins = power.subspan(row * frequencies.count + first, count);
    std::transform(bins.begin(), bins.end(), picture.cells.row(row).begin(),
                   [](float value) { return 10 * std::log10(value + 1e-30F); });
  }
  return picture;
}

dsp::Axis moved(dsp::Axis axis, double offset) {
  axis.first += offset;
  return axis;
}

std::uint64_t samples_behind(const NarrowBand& band, const Region& region) {
  return std::min<std::uint64_t>(region.count, band.samples.size() * band.decimation);
}

}  // namespace

Result<Picture> waterfall_of(const dsp::Samples& capture, const Region& region, dsp::Reduction reduction,
                             const dsp::Execution& execution) {
  // As many independent cells along time as along frequency, or a few more.
  const double balanced = std::sqrt(static_cast<double>(region.count) / (region.high - region.low));
  const std::size_t length =
      segment_length(region, kWaterfallBins, std::min(balanced, static_cast<double>(region.count) / 8));
  const std::size_t hop = std::clamp<std::uint64_t>(region.count / kWaterfallRows + 1, 1, length / 2);
  // Half a segment more at each end, so that the rows reach the region's.
  const std::uint64_t start = region.start - std::min<std::uint64_t>(region.start, length / 2);
  const dsp::SegmentOptions segments{.length = length, .overlap = length - hop, .scaling = dsp::Scaling::spectrum};
  const auto result = dsp::spectrogram(capture.slice(start, region.start - start + region.count + length / 2),
                                       {segments, kWaterfallRows, reduction}, execution);
  if (!result) return result.error();
  return cut_to_band(result->power.cells(), moved(result->time_s, static_cast<double>(start)), result->frequency_hz,
                     region);
}

Result<Picture> spectrum_of(const dsp::Samples& capture, const Region& region, const dsp::Execution& execution) {
  const dsp::SegmentOptions segments{
      .length = segment_length(region, kSpectrumBins, static_cast<double>(region.count) / 8),
      .one_sided = !capture.format().is_complex};
  const auto result = dsp::welch(capture.slice(region.start, region.count), {segments}, execution);
  if (!result) return result.error();
  return cut_to_band(result->power, {.count = 1}, result->frequency_hz, region);
}

Result<Picture> wigner_plane_of(const dsp::Samples& capture, const Region& region, bool is_smoothed,
                                const dsp::Execution& execution) {
  const auto band = narrow_band(capture.slice(region.start, region.count), region.low, region.high, kPlaneSamples);
  if (!band) return band.error();
  const dsp::WignerOptions options{
      .distribution = is_smoothed ? dsp::Distribution::smoothed_wigner_ville : dsp::Distribution::pseudo_wigner_ville,
      .sample_rate_hz = 1 / static_cast<double>(band->decimation),
      .max_lag = 48,
      .smoothing = 6};
  const auto result = dsp::wigner(std::span<const dsp::Complex>{band->samples}, options, execution);
  if (!result) return result.error();
  return Picture{result->density, moved(result->time_s, static_cast<double>(region.start)),
                 moved(result->frequency_hz, band->center), samples_behind(*band, region)};
}

Result<Picture> correlation_surface_of(const dsp::Samples& capture, const Region& region, bool is_conjugate,
                                       const dsp::Execution& execution) {
  const auto band = narrow_band(capture.slice(region.start, region.count), region.low, region.high, kSurfaceSamples);
  if (!band) return band.error();
  const dsp::FamOptions options{.sample_rate_hz = 1 / static_cast<double>(band->decimation),
                                .channels = kSurfaceChannels,
                                .conjugate = is_conjugate,
                                .alpha_max = band->decimation == 1 ? 1 : 0.75,
                                .max_rows = kSurfaceRows};
  const auto result = dsp::fam(std::span<const dsp::Complex>{band->samples}, options, execution);
  if (!result) return result.error();
  // A conjugate feature lies at twice the carrier, and the others keep their cycle frequency wherever the band lies.
  const double offset = band->center - (region.low + region.high) / 2;
  return Picture{result->surface, moved(result->cycle_hz, is_conjugate ? 2 * offset : 0),
                 moved(result->frequency_hz, is_conjugate ? 0 : offset), samples_behind(*band, region)};
}

}  // namespace warpglass::service
