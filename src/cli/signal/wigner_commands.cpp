// signal wvd and signal cwd.

#include "base/numbers.hpp"
#include "chart/renderer.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/signal/planes.hpp"
#include "signal/wigner.hpp"

namespace warpglass::cli {
namespace {

// Without --step, so many times go into each row at most, which keeps a long capture quick.
constexpr std::uint64_t kTimesInRow = 32;

class WignerCommand final : public AnalysisCommand {
 public:
  explicit WignerCommand(dsp::Distribution distribution)
      : AnalysisCommand({".png", ".webp", ".npy", ".json"}), options_{.distribution = distribution, .max_rows = 2048} {}

  Usage usage() const override {
    const std::string name = is_choi_williams() ? "signal cwd" : "signal wvd";
    return {.name = name,
            .operands = "FILE",
            .summary = is_choi_williams()
                           ? "The Choi-Williams distribution: Wigner-Ville's, with its cross terms damped"
                           : "The Wigner-Ville distribution: time and frequency at their sharpest",
            .examples = "  warpglass " + name + " burst.cf32 --rate 1M --start 1.2s --length 4000 -o plane.png\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  bool is_choi_williams() const { return options_.distribution == dsp::Distribution::choi_williams; }

  std::vector<Option> own_options() override {
    std::vector<Option> all{
        option("--fft-size", "N", "Frequencies: 256 unless given", options_.fft_size,
               count_between(4, dsp::kLargestWignerFft)),
        option("--window", "NAME", "Over the lags: hamming unless given", options_.lag_window, parse_window),
        option("--max-lag", "N", "In samples; under half of --fft-size", options_.max_lag,
               count_between(1, dsp::kLargestWignerFft)),
        option("--smoothing", "N",
               is_choi_williams() ? "Samples smoothed to either side: 64 unless given"
                                  : "Smooth over so many samples to either side, such as 16",
               options_.smoothing, count_between(1, dsp::kWidestSmoothing)),
        option("--step", "N", "Samples between times: 1, or more in a long capture", step_,
               count_between(1, INT32_MAX)),
        option("--rows", "N", "The most times, 2048 unless given; more are reduced to them", options_.max_rows,
               count_between(1, dsp::kMostCells)),
        option("--reduce", "HOW", "How times make one row: mean or max", options_.reduction,
               parse_named<dsp::Reduction>)};
    if (is_choi_williams())
      all.insert(all.begin(), option("--sigma", "S", "1 unless given; less smooths more", options_.sigma,
                                     number_between(1e-3, 1e3)));
    return all;
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    dsp::WignerOptions options = options_;
    options.sample_rate_hz = input.rate();
    if (options.smoothing && !is_choi_williams()) options.distribution = dsp::Distribution::smoothed_wigner_ville;
    options.time_step =
        step_.value_or(divided_up<std::uint64_t>(input.range.count, kTimesInRow * options.max_rows.value_or(1)));
    auto result = dsp::wigner(input.samples(), options, execution);
    if (!result) return result.error();
    result->time_s.first += input.start_time();

    const auto json = [&](JsonWriter& out) {
      out.field("distribution", name_of(options.distribution));
      out.field("step", options.time_step);
      out.field("times_per_row", result->times_per_row);
      write_axis(out, "time_s", result->time_s);
      write_axis(out, "frequency_hz", result->frequency_hz);
      write_plane(out, "density", result->density);
    };
    const auto picture = [&](const chart::Options& drawing) {
      const PlanePicture plane{result->density, result->time_s, result->frequency_hz, PlanePicture::Shading::linear};
      chart::Chart chart{
          (is_choi_williams() ? "Choi-Williams distribution of " : "Wigner-Ville distribution of ") + input.title,
          input.description(), plane.heat_map(time_axis(input), frequency_axis(input), {.label = "Density"})};
      if (input.info.is_real()) chart.view.y = {0, input.rate() / 2};
      return chart::render(chart, drawing);
    };
    return deliver(input, result->ran,
                   {.text = [&] { return plane_text(input, result->density, result->time_s, result->frequency_hz); },
                    .json = json,
                    .npy = [&] { return npy_of_plane(result->density); },
                    .picture = picture});
  }

  dsp::WignerOptions options_;
  std::optional<std::size_t> step_;
};

}  // namespace

std::unique_ptr<Command> signal_wvd_command() {
  return std::make_unique<WignerCommand>(dsp::Distribution::pseudo_wigner_ville);
}
std::unique_ptr<Command> signal_cwd_command() {
  return std::make_unique<WignerCommand>(dsp::Distribution::choi_williams);
}

}  // namespace warpglass::cli
