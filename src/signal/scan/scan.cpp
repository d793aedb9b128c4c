#include "signal/scan/scan.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "signal/scan/linear.hpp"
#include "signal/scan/model.hpp"
#include "signal/scan/search.hpp"

namespace warpglass::scan {
namespace {

// Blocks overlap, so that a burst at the end of one is whole in the next. Their size and number bound the memory.
constexpr std::int64_t kBlockSamples = 1 << 21;
constexpr std::int64_t kBlockOverlap = 1 << 17;
constexpr std::size_t kMostWorkers = 3;
constexpr std::int64_t kFewestSamples = 64;

struct Part {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

// Between two breaks all blocks are of one size, so that none is too short to know its noise.
std::vector<Part> blocks_of(const Input& input) {
  std::vector<std::int64_t> ends = input.breaks;
  std::erase_if(ends, [&](std::int64_t at) { return at <= input.first || at >= input.first + input.count; });
  ends.push_back(input.first + input.count);
  std::sort(ends.begin(), ends.end());
  std::vector<Part> blocks;
  std::int64_t first = input.first;
  for (const std::int64_t end : ends) {
    const std::int64_t fresh = std::max<std::int64_t>(end - first - kBlockOverlap, 1);
    const std::int64_t count = (fresh - 1) / (kBlockSamples - kBlockOverlap) + 1;
    const std::int64_t step = (fresh - 1) / count + 1;
    for (std::int64_t index = 0; index < count; ++index)
      blocks.push_back({first + index * step, std::min(step + kBlockOverlap, end - first - index * step)});
    first = end;
  }
  return blocks;
}

Band band_of(const Burst& burst) { return {burst.center - burst.bandwidth / 2, burst.center + burst.bandwidth / 2}; }

Burst burst_of(const Find& find, std::int64_t first) {
  constexpr double kHighestSnrDb = 120;
  const double snr = find.power / (find.noise * find.band.width());
  return {.start = first + static_cast<std::int64_t>(find.stretch.first),
          .count = static_cast<std::int64_t>(find.stretch.size()),
          .center = std::remainder(find.verdict.carrier.value_or(find.band.center()), 1.0),
          .bandwidth = find.band.width(),
          .snr_db = std::isnan(snr) ? 0 : std::clamp(10 * std::log10(snr), -kHighestSnrDb, kHighestSnrDb),
          .symbol_rate = find.verdict.symbol_rate,
          .modulation = find.verdict.modulation,
          .confidence = find.verdict.confidence * find.verdict.trust};
}

// Adds a block's bursts. One that the block before saw too, whole or in part, is joined to that account.
void add_block(std::vector<Burst>& bursts, std::vector<std::size_t>& latest, const std::vector<Burst>& found) {
  std::vector<std::size_t> places;
  for (const Burst& burst : found) {
    const auto seen = std::find_if(latest.begin(), latest.end(), [&](std::size_t index) {
      const Burst& earlier = bursts[index];
      return burst.start < earlier.start + earlier.count && earlier.start < burst.start + burst.count &&
             band_of(earlier).widened(1.5).overlap(band_of(burst)) > 0.5 * std::min(earlier.bandwidth, burst.bandwidth);
    });
    places.push_back(seen == latest.end() ? bursts.size() : *seen);
    if (seen == latest.end()) {
      bursts.push_back(burst);
      continue;
    }
    Burst& joined = bursts[*seen];
    const std::int64_t start = std::min(joined.start, burst.start);
    const std::int64_t end = std::max(joined.start + joined.count, burst.start + burst.count);
    const auto weight = [](const Burst& part) {
      return (part.confidence + 0.01) * static_cast<double>(std::min(part.count, kBlockSamples / 2));
    };
    if (weight(burst) > weight(joined)) joined = burst;
    joined.start = start;
    joined.count = end - start;
  }
  latest = std::move(places);
}

// The middle of a burst, at `oversampling` times its bandwidth or up to twice that.
Result<Channel> read_burst(const Input& input, const Burst& burst, double oversampling, double independent) {
  const bool is_inside =
      burst.start >= input.first && burst.count > 0 && burst.count <= input.first + input.count - burst.start;
  if (!is_inside || !(burst.bandwidth > 0) || !(std::abs(burst.center) <= 1))
    return Error{"the burst is not within the capture"};
  const auto count = static_cast<std::int64_t>(
      std::min({static_cast<double>(burst.count), independent / burst.bandwidth + 1, double{kBlockSamples}}));
  Iq samples(count);
  if (const Status status = input.read(burst.start + (burst.count - count) / 2, samples); !status)
    return status.error();
  Channel channel = channel_of(samples, band_of(burst).widened(1.2), oversampling);
  channel.samples =
      levelled(mixed_down(channel.samples, (burst.center - channel.center) / channel.rate), 2 * channel.samples.size());
  return channel;
}

Status ask_model(const Model& model, const Input& input, Burst& burst) {
  const double wanted = static_cast<double>(Model::kMostWindows * model.window());
  const auto channel = read_burst(input, burst, Model::kOversampling, wanted / Model::kOversampling + 1);
  if (!channel) return channel.error();
  const double step = channel->rate / (Model::kOversampling * burst.bandwidth);
  Iq samples(std::max<std::size_t>(whole(length_of(channel->samples) / step), 1));
  for (std::size_t at = 0; at < samples.size(); ++at)
    samples[at] = value_at(channel->samples, static_cast<double>(at) * step);
  const auto answer = model.classify(samples);
  if (!answer) return answer.error();
  burst.model_label = answer->label;
  burst.modulation = enum_named<Modulation>(lowercased(answer->label)).value_or(Modulation::unknown);
  burst.confidence = answer->probability;
  return {};
}

Result<std::vector<Burst>> scan_block(const Input& input, const Part& block, Iq& samples) {
  samples.resize(block.count);
  if (const Status status = input.read(block.first, samples); !status) return status.error();
  const auto bad = std::find_if(samples.begin(), samples.end(), [](Complex sample) {
    return !std::isfinite(sample.real()) || !std::isfinite(sample.imag());
  });
  if (bad != samples.end())
    return Error{fmt::format("sample {} is NaN or infinite", block.first + (bad - samples.begin()))};
  std::vector<Burst> bursts;
  for (const Find& find : search_block(samples, input.is_real)) bursts.push_back(burst_of(find, block.first));
  return bursts;
}

}  // namespace

Input input_of(const dsp::Samples& samples) {
  return {.count = static_cast<std::int64_t>(samples.count()),
          .is_real = !samples.format().is_complex,
          .read = [samples](std::int64_t first, std::span<Complex> into) { return samples.read(first, into); }};
}

Result<Scan> scan(const Input& input, const Options& options) {
  if (input.count < kFewestSamples)
    return Error{fmt::format("a scan needs at least {} samples, and there are {}", kFewestSamples, input.count)};
  const std::vector<Part> blocks = blocks_of(input);
  std::vector<Iq> buffers(std::min(worker_count(blocks.size(), options.threads), kMostWorkers));
  const std::size_t batch = 4 * buffers.size();
  Scan result;
  std::vector<std::size_t> latest;
  for (std::size_t done = 0; done < blocks.size() && result.bursts.size() <= options.most_bursts; done += batch) {
    if (options.progress && !options.progress(static_cast<double>(done) / length_of(blocks)))
      return Error{dsp::kCancelled};
    std::vector<Result<std::vector<Burst>>> found(std::min(batch, blocks.size() - done));
    parallel_for(found.size(), buffers.size(), [&](std::size_t task, std::size_t worker) {
      found[task] = scan_block(input, blocks[done + task], buffers[worker]);
    });
    for (const auto& bursts : found) {
      if (!bursts) return bursts.error();
      add_block(result.bursts, latest, *bursts);
    }
  }
  std::stable_sort(result.bursts.begin(), result.bursts.end(),
                   [](const Burst& a, const Burst& b) { return a.start < b.start; });
  result.is_complete = result.bursts.size() <= options.most_bursts;
  if (!result.is_complete) result.bursts.resize(options.most_bursts);
  for (Burst& burst : result.bursts) {
    if (const Status status = options.model ? ask_model(*options.model, input, burst) : Status{}; !status)
      return status.error();
  }
  if (options.progress) options.progress(1);
  return result;
}

Result<std::vector<std::complex<float>>> constellation(const Input& input, const Burst& burst,
                                                       std::size_t most_points) {
  constexpr double kIndependentSamples = 1 << 14;
  auto channel = read_burst(input, burst, 3, kIndependentSamples);
  if (!channel) return channel.error();
  const double rate = burst.symbol_rate.value_or(0) / channel->rate;
  const bool has_symbols = is_psk_or_qam(burst.modulation) && rate > 1e-3 && rate < 0.5;
  Iq points = has_symbols ? demodulate(channel->samples, rate).symbols : std::move(channel->samples);
  points.resize(std::min(points.size(), most_points));
  return points;
}

}  // namespace warpglass::scan
