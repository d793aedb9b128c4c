#include "cli/signal/input.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "analysis/even_series.hpp"
#include "base/decimal.hpp"
#include "base/near_name.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/signal/flags.hpp"
#include "cli/terminal.hpp"
#include "engine/inputs.hpp"
#include "store/chunk_file.hpp"

namespace warpglass::cli {
namespace {

constexpr std::size_t kMostSeriesPoints = std::size_t{1} << 23;
constexpr double kNotableBridgedShare = 0.01;

Result<double> sample_rate_in(std::string_view text) {
  auto rate = formats::parse_frequency(text);
  if (rate && *rate < 1e-9) return Error{fmt::format("'{}' is not above 0", text)};
  return rate;
}

// That of the lowest device, unless one is asked for. A series of no device, such as the CPU's, comes last.
Result<SeriesId> series_to_read(const Catalog& catalog, const std::string& name, std::optional<int> gpu) {
  std::vector<std::string_view> names;
  std::vector<std::pair<std::int64_t, SeriesId>> matches;
  for (const Series& series : catalog.series) {
    if (std::find(names.begin(), names.end(), series.name) == names.end()) names.emplace_back(series.name);
    if (series.name != name || !is_set(series.source)) continue;
    const DeviceId device = catalog.sources[series.source].device;
    const std::int64_t index = is_set(device) ? catalog.devices[device].index : INT64_MAX;
    if (!gpu || index == *gpu) matches.emplace_back(index, catalog.series.id_of(series));
  }
  if (names.empty()) return Error{"it has no series"};
  if (std::find(names.begin(), names.end(), name) == names.end())
    return Error{fmt::format("it has no series \"{}\"", name), suggestion_for(name, names)};
  if (matches.empty()) return Error{fmt::format("it has no {} of GPU {}", name, gpu.value_or(0))};
  const auto [index, id] = *std::min_element(matches.begin(), matches.end());
  if (matches.size() > 1 && !gpu)
    remark("note", {fmt::format("{} sources have {}, and GPU {}'s is the one read", matches.size(), name, index),
                    "choose with --gpu"});
  return id;
}

}  // namespace

std::string exact_frequency(double hertz) {
  const double size = std::abs(hertz);
  const int power = size >= 1e9 ? 3 : size >= 1e6 ? 2 : size >= 1e3 ? 1 : 0;
  const double rounded = power > 0 ? std::round(hertz) : round_to_digits(hertz, 4);
  return fmt::format("{:.12g} {}", rounded / std::pow(1e3, power), std::array{"Hz", "kHz", "MHz", "GHz"}[power]);
}

dsp::Samples SignalInput::samples() const {
  return (source ? dsp::Samples{*source} : dsp::Samples{std::span<const float>{series}})
      .slice(range.first, range.count);
}

scan::Input SignalInput::scan_input() const {
  if (capture) return scan_input_of(*capture, range);
  return {range.first, range.count, true, [this](std::int64_t first, std::span<dsp::Complex> into) {
            std::copy_n(series.begin() + first, into.size(), into.begin());
            return Status{};
          }};
}

double SignalInput::tuning_at(std::int64_t sample) const {
  return info.sample_rate_hz ? info.segment_at(sample).center_hz.value_or(0) : 0;
}

std::string SignalInput::frequency_text(double frequency) const {
  return info.sample_rate_hz ? exact_frequency(round_to_digits(frequency, 5)) : fmt::format("{:.5g}", frequency);
}

std::string SignalInput::time_text(double time) const {
  if (!info.sample_rate_hz) return format_count(std::llround(time));
  if (time == 0) return "0 s";
  return time < 1e9 ? format_duration(Duration{std::llround(time * 1e9)}) : fmt::format("{:.3g} s", time);
}

std::string SignalInput::description() const {
  std::string text =
      fmt::format("{} {} samples", format_count(range.count), capture ? info.sample_type.name() : "even");
  if (range.first > 0) text += " from " + format_count(range.first);
  if (info.sample_rate_hz)
    text += fmt::format(" at {} ({})", exact_frequency(rate()), time_text(static_cast<double>(range.count) / rate()));
  if (const auto center = info.segment_at(range.first).center_hz) text += ", tuned to " + exact_frequency(*center);
  return text;
}

std::vector<Option> InputFlags::capture_options() {
  return {
      option("--rate", "HZ", "The sample rate, such as 2.4M, where the file lacks it or has it wrong",
             capture_.sample_rate_hz, sample_rate_in),
      option("--center", "HZ", "The frequency that the receiver was tuned to", capture_.center_hz,
             formats::parse_frequency),
      option("--format", "TYPE", "How a raw file stores samples: cu8, cs8, cs16, cf32, or any SigMF datatype",
             capture_.sample_type, formats::sample_type_named),
      option("--zero", "VALUE", "The stored integer that means 0; 127.4 takes out an RTL-SDR's spike", capture_.zero,
             number_between(-0x1p32, 0x1p32)),
      option("--channel", "N", "Which channel, from 0. It reads a stereo WAV as audio, not as I/Q", capture_.channel,
             count_between(0, 65'535)),
      option("--recording", "NAME", "Which recording of a SigMF archive or collection", capture_.recording, some_text),
      flag("--verify", "Check SigMF's SHA-512 first", capture_.verify_hash),
      option("--start", "AT", "Where to begin: a sample, or a time such as 1.5s", start_, some_text),
      option("--length", "SPAN", "How much to read: samples, or a time such as 20ms", length_, some_text)};
}

std::vector<Option> InputFlags::options() {
  std::vector<Option> all = capture_options();
  all.push_back(option("--series", "NAME", "Read this series of a recording, such as power_watts", series_, some_text));
  all.push_back(option("--gpu", "N", "Whose series, when several GPUs have it", gpu_, integer_between(0, 65'535)));
  return all;
}

Result<SignalInput> InputFlags::open(const std::string& path) const {
  if (gpu_ && series_.empty())
    return Error{"--gpu chooses among a recording's series", "add --series, or see --device"};
  auto input = series_.empty() ? open_capture(path) : open_series(path);
  if (!input) return input;
  for (const Error& warning : input->info.warnings) remark("warning", warning.while_doing(path));
  const auto range = formats::select_samples(input->info, start_, length_);
  if (!range) return range.error();
  input->path = path;
  input->range = *range;
  return input;
}

Result<SignalInput> InputFlags::open_capture(const std::string& path) const {
  if (const auto start = is_regular_file(path) ? read_file(path, 512) : std::string{}; start && is_recording(*start))
    return Error{path + " is a recording, and not a capture", "name one of its series, as in --series power_watts"};
  const auto capture = formats::Capture::open(path, capture_);
  if (!capture) return capture.error();
  return SignalInput{.title = printable(file_name_of(path)),
                     .info = capture->info(),
                     .capture = *capture,
                     .source = std::make_shared<CaptureSamples>(*capture)};
}

Result<SignalInput> InputFlags::open_series(const std::string& path) const {
  if (capture_.sample_rate_hz || capture_.center_hz || capture_.sample_type || capture_.zero || capture_.channel ||
      !capture_.recording.empty() || capture_.verify_hash)
    return Error{"a recording's series has its own rate and form", "leave out the options that describe a capture"};
  const auto recording = open_inputs({path});
  if (!recording) return recording.error();
  const auto id = series_to_read(recording->catalog(), series_, gpu_);
  if (!id) return id.error().while_doing(path);
  const auto even = even_series(*recording, *id, {}, kMostSeriesPoints);
  if (!even) return even.error();
  if (even->values.size() < 2) return Error{fmt::format("{} has fewer than two readings of {}", path, series_)};

  const Series& series = recording->catalog().series[*id];
  const bool is_rate = series.kind == SeriesKind::amount || series.kind == SeriesKind::cumulative;
  SignalInput input{.title = printable(fmt::format("{} of {}", series_, file_name_of(path))),
                    .info = {.sample_type = {.is_complex = false},
                             .samples = std::ssize(even->values),
                             .sample_rate_hz = 1 / seconds(even->step)},
                    .unit = printable(series.unit) + (is_rate ? "/s" : "")};
  input.info.segments = {{.samples = {0, input.info.samples}}};
  const double mean =
      std::accumulate(even->values.begin(), even->values.end(), 0.0) / static_cast<double>(even->values.size());
  for (const double value : even->values) input.series.push_back(static_cast<float>(value - mean));
  if (even->bridged_share > kNotableBridgedShare)
    input.info.warnings.push_back({fmt::format("{} of the series is gaps, which are bridged by straight lines",
                                               format_percent(even->bridged_share))});
  return input;
}

}  // namespace warpglass::cli
