#include <fmt/core.h>

#include "chart/renderer.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/signal/planes.hpp"
#include "signal/fam.hpp"

namespace warpglass::cli {
namespace {

constexpr std::size_t kCyclesShown = 6;
constexpr float kCorrelationDecibels = 30;

class FamCommand final : public AnalysisCommand {
 public:
  FamCommand() : AnalysisCommand({".png", ".webp", ".npy", ".json"}) {}

  Usage usage() const override {
    return {.name = "signal fam",
            .operands = "FILE",
            .summary = "Spectral correlation, which shows symbol rates and carriers under the noise",
            .examples =
                "  warpglass signal fam burst.cf32 --rate 1M --length 100k -o surface.png\n"
                "  warpglass signal fam burst.cf32 --rate 1M --conjugate --coherence\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  std::vector<Option> own_options() override {
    return {option("--fft-size", "N", "Channels: 256 unless given", options_.channels,
                   count_between(8, dsp::kMostChannels)),
            option("--hop", "N", "Samples between blocks: a power of two, up to a quarter of --fft-size", options_.hop,
                   count_between(1, dsp::kMostChannels)),
            flag("--conjugate", "The conjugate form, in which BPSK shows twice its carrier", options_.conjugate),
            flag("--coherence", "From 0 to 1, whatever the power", options_.coherence),
            option("--alpha-max", "SHARE", "The highest cycle frequency, as a share of the sample rate",
                   options_.alpha_max, number_between(1e-6, 1)),
            option("--rows", "N", "The most cycle frequencies in the surface: 1025 unless given", options_.max_rows,
                   count_between(1, dsp::kMostCells))};
  }

  // The plain form mirrors itself about 0, and within two channels of 0 it is only the power spectrum.
  std::vector<std::size_t> features_of(const dsp::SpectralCorrelation& result, double rate) const {
    std::vector<float> profile = result.profile;
    const double channel = rate / static_cast<double>(options_.channels);
    for (std::size_t at = 0; at < profile.size() && !options_.conjugate; ++at) {
      if (result.profile_cycle_hz[at] < 2 * channel) profile[at] = 0;
    }
    return highest_peaks(profile, kCyclesShown, static_cast<std::size_t>(channel / result.profile_cycle_hz.step) + 1);
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    options_.sample_rate_hz = input.rate();
    const auto result = dsp::fam(input.samples(), options_, execution);
    if (!result) return result.error();
    const auto features = features_of(*result, input.rate());
    const dsp::Axis& cycles = result->profile_cycle_hz;
    const std::string measure = options_.coherence ? "Coherence" : "Magnitude";

    const auto text = [&] {
      std::string lines = fmt::format("Cycle frequencies are {} apart.\n\n  {:>16}  {}\n",
                                      input.frequency_text(cycles.step), "Cycle frequency", measure);
      for (const std::size_t at : features)
        lines += fmt::format("  {:>16}  {:.4g}\n", input.frequency_text(cycles[at]), result->profile[at]);
      return lines;
    };
    const auto json = [&](JsonWriter& out) {
      out.field("conjugate", options_.conjugate);
      out.field("coherence", options_.coherence);
      out.objects("peaks", features, [&](std::size_t at) {
        out.field("cycle_hz", cycles[at]);
        out.field("value", double{result->profile[at]});
      });
      write_axis(out, "cycle_hz", result->cycle_hz);
      write_axis(out, "frequency_hz", result->frequency_hz);
      write_plane(out, "surface", result->surface);
      write_axis(out, "profile_cycle_hz", cycles);
      write_floats(out, "profile", result->profile);
    };
    const auto picture = [&](const chart::Options& drawing) {
      // Features lie far below the power spectrum at 0, which would take every colour of a linear scale.
      const auto shading = options_.coherence ? PlanePicture::Shading::linear : PlanePicture::Shading::decibels;
      const PlanePicture plane{result->surface, result->cycle_hz, result->frequency_hz, shading, kCorrelationDecibels};
      const chart::Axis shade{.label = measure, .unit = options_.coherence ? "" : "dB"};
      const chart::Axis across = hertz_axis(input, "Cycle frequency");
      const std::vector<double> profile{result->profile.begin(), result->profile.end()};
      const chart::Plot plot{.x = across,
                             .y = {.label = measure, .from_zero = true},
                             .series = {{.y = profile, .x_start = cycles.first, .x_step = cycles.step}}};
      const chart::Sheet sheet{
          (options_.conjugate ? "Conjugate spectral correlation of " : "Spectral correlation of ") + input.title,
          {input.description()},
          {{{.content = plane.heat_map(across, frequency_axis(input), shade)}, {0, 0.58}, {0, 1}},
           {{.title = "Cyclic profile", .content = plot}, {0.58, 1}, {0, 1}}}};
      return chart::render(sheet, drawing);
    };
    return deliver(
        input, result->ran,
        {.text = text, .json = json, .npy = [&] { return npy_of_plane(result->surface); }, .picture = picture});
  }

  dsp::FamOptions options_;
};

}  // namespace

std::unique_ptr<Command> signal_fam_command() { return std::make_unique<FamCommand>(); }

}  // namespace warpglass::cli
