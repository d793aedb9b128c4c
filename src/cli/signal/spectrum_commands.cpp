// signal psd and signal spectrogram.

#include <fmt/core.h>

#include <bit>
#include <numeric>

#include "base/units.hpp"
#include "chart/renderer.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/signal/planes.hpp"
#include "formats/captures/npy.hpp"
#include "signal/spectrum.hpp"

namespace warpglass::cli {
namespace {

constexpr std::size_t kUsualSegment = 1024;
constexpr std::size_t kPeaksShown = 5;

class SegmentFlags {
 public:
  std::vector<Option> options() {
    return {
        option("--fft-size", "N", "The size of the transform: 1024 unless given", fft_size_,
               count_between(2, dsp::kLargestSpectrum)),
        option("--segment", "N", "Samples in a segment, when fewer than --fft-size", length_,
               count_between(2, dsp::kLargestSpectrum)),
        option("--overlap", "SHARE", "Of neighbouring segments: 0.5 unless given", overlap_, number_between(0, 0.99)),
        option("--window", "NAME", "hann, hamming, blackman, kaiser, bartlett or rectangular", segments_.window,
               parse_window),
        option("--detrend", "HOW", "none, or constant to take out each segment's mean", segments_.detrend,
               parse_named<dsp::Detrend>),
        option("--scaling", "HOW", "density (for each hertz) or spectrum (the power of a tone)", segments_.scaling,
               parse_named<dsp::Scaling>),
        flag("--two-sided", "Keep the negative frequencies of real samples", two_sided_)};
  }

  // A sensor's series is short, and nobody knows its length beforehand, so it gets segments that fit it so many times.
  dsp::SegmentOptions for_input(const SignalInput& input, std::size_t least_segments) const {
    const std::size_t fitting = std::bit_floor(std::max<std::size_t>(input.range.count / least_segments, 8));
    dsp::SegmentOptions segments = segments_;
    segments.sample_rate_hz = input.rate();
    segments.length =
        length_.value_or(fft_size_.value_or(input.capture ? kUsualSegment : std::min(fitting, kUsualSegment)));
    segments.fft_size = fft_size_;
    segments.overlap = static_cast<std::size_t>(overlap_ * static_cast<double>(segments.length));
    segments.one_sided = input.info.is_real() && !two_sided_;
    return segments;
  }

  std::string unit(const SignalInput& input) const {
    const bool is_per_hertz = segments_.scaling == dsp::Scaling::density && input.info.sample_rate_hz;
    return (input.unit.empty() ? "dB" : "dB " + input.unit + "²") + (is_per_hertz ? "/Hz" : "");
  }

 private:
  dsp::SegmentOptions segments_;
  std::optional<std::size_t> fft_size_;
  std::optional<std::size_t> length_;
  double overlap_ = 0.5;
  bool two_sided_ = false;
};

class PsdCommand final : public AnalysisCommand {
 public:
  PsdCommand() : AnalysisCommand({".png", ".webp", ".npy", ".csv", ".json"}) {}

  Usage usage() const override {
    return {.name = "signal psd",
            .operands = "FILE",
            .summary = "Power against frequency, by Welch's method",
            .examples =
                "  warpglass signal psd g001_433.92M_250k.cu8 -o psd.png\n"
                "  warpglass signal psd capture.cs16 --rate 20M --fft-size 4096 -o psd.npy\n"
                "  warpglass signal psd train.warp --series power_watts\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  std::vector<Option> own_options() override {
    std::vector<Option> all = segments_.options();
    all.push_back(option("--average", "HOW", "Of the segments: mean, or median to ignore bursts", average_,
                         parse_named<dsp::Average>));
    return all;
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    const auto spectrum = dsp::welch(input.samples(), {segments_.for_input(input, 2), average_}, execution);
    if (!spectrum) return spectrum.error();
    const std::vector<float>& power = spectrum->power;
    const dsp::Axis& frequency = spectrum->frequency_hz;
    const auto peaks = highest_peaks(power, kPeaksShown, std::max<std::size_t>(power.size() / 64, 2));
    const std::string unit = segments_.unit(input);

    const auto text = [&] {
      std::string lines = fmt::format("{} bins, {} apart, from {}.\n\n  {:>14}  {}\n", format_count(std::ssize(power)),
                                      input.frequency_text(frequency.step),
                                      count_of(static_cast<std::int64_t>(spectrum->segments), "segment", "segments"),
                                      "Peak at", "Power");
      const double tuning = input.tuning_at(input.range.first);
      for (const std::size_t peak : peaks) {
        lines += fmt::format("  {:>14}  {:.1f} {}{}\n", input.frequency_text(frequency[peak]), decibels(power[peak]),
                             unit, tuning != 0 ? ", at " + exact_frequency(tuning + frequency[peak]) : "");
      }
      return lines;
    };
    const auto json = [&](JsonWriter& out) {
      out.field("segments", spectrum->segments);
      out.objects("peaks", peaks, [&](std::size_t peak) {
        out.field("frequency_hz", frequency[peak]);
        out.field("power", double{power[peak]});
      });
      write_axis(out, "frequency_hz", frequency);
      write_floats(out, "psd", power);
    };
    const auto csv = [&] {
      std::string lines = "frequency_hz,psd\n";
      for (std::size_t bin = 0; bin < power.size(); ++bin)
        lines += fmt::format("{:.13g},{}\n", frequency[bin], power[bin]);
      return lines;
    };
    const auto picture = [&](const chart::Options& options) {
      std::vector<double> levels;
      levels.reserve(power.size());
      for (const float bin : power) levels.push_back(bin > 0 ? decibels(bin) : chart::kAbsent);
      const chart::Plot plot{.x = frequency_axis(input),
                             .y = {.label = "Power", .unit = unit},
                             .series = {{.y = levels, .x_start = frequency.first, .x_step = frequency.step}}};
      return chart::render(chart::Chart{"Spectrum of " + input.title, input.description(), plot}, options);
    };
    return deliver(input, spectrum->ran,
                   {text, json, [&] { return formats::npy_file(power, {power.size()}); }, csv, picture});
  }

  SegmentFlags segments_;
  dsp::Average average_ = dsp::Average::mean;
};

class SpectrogramCommand final : public AnalysisCommand {
 public:
  SpectrogramCommand() : AnalysisCommand({".png", ".webp", ".npy", ".json"}) {}

  Usage usage() const override {
    return {.name = "signal spectrogram",
            .operands = "FILE",
            .summary = "Power against time and frequency",
            .examples =
                "  warpglass signal spectrogram pass.wav -o waterfall.png\n"
                "  warpglass signal spectrogram band.sigmf-meta --start 2s --length 500ms --reduce max -o cut.npy\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  std::vector<Option> own_options() override {
    std::vector<Option> all = segments_.options();
    all.push_back(option("--rows", "N", "The most times, 2048 unless given; more segments are reduced to them", rows_,
                         count_between(1, dsp::kMostCells)));
    all.push_back(option("--reduce", "HOW", "How segments make one row: mean, or max to keep short bursts", reduction_,
                         parse_named<dsp::Reduction>));
    return all;
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    auto result = dsp::spectrogram(input.samples(), {segments_.for_input(input, 8), rows_, reduction_}, execution);
    if (!result) return result.error();
    result->time_s.first += input.start_time();
    const auto json = [&](JsonWriter& out) {
      out.field("segments", result->segments);
      out.field("segments_per_row", result->segments_per_row);
      write_axis(out, "time_s", result->time_s);
      write_axis(out, "frequency_hz", result->frequency_hz);
      write_plane(out, "power", result->power);
    };
    const auto picture = [&](const chart::Options& options) {
      const PlanePicture plane{result->power, result->time_s, result->frequency_hz, PlanePicture::Shading::decibels};
      const auto map =
          plane.heat_map(time_axis(input), frequency_axis(input), {.label = "Power", .unit = segments_.unit(input)});
      return chart::render(chart::Chart{"Spectrogram of " + input.title, input.description(), map}, options);
    };
    if (result->segments_per_row > 1 && !output().wants_picture())
      result->ran.notice +=
          fmt::format("{}each row is the {} of {} segments; --rows keeps more", result->ran.notice.empty() ? "" : "; ",
                      name_of(reduction_), result->segments_per_row);
    return deliver(input, result->ran,
                   {.text = [&] { return plane_text(input, result->power, result->time_s, result->frequency_hz); },
                    .json = json,
                    .npy = [&] { return npy_of_plane(result->power); },
                    .picture = picture});
  }

  SegmentFlags segments_;
  std::size_t rows_ = 2048;
  dsp::Reduction reduction_ = dsp::Reduction::mean;
};

}  // namespace

std::unique_ptr<Command> signal_psd_command() { return std::make_unique<PsdCommand>(); }
std::unique_ptr<Command> signal_spectrogram_command() { return std::make_unique<SpectrogramCommand>(); }

}  // namespace warpglass::cli
