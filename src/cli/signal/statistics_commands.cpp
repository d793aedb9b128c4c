// signal dna and signal cumulants.

#include <fmt/core.h>

#include "chart/renderer.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "formats/captures/npy.hpp"
#include "signal/cumulants.hpp"
#include "signal/dna.hpp"

namespace warpglass::cli {
namespace {

constexpr std::array<const char*, 3> kDnaDomains{"Amplitude", "Phase", "Frequency"};
constexpr std::array<const char*, 3> kDnaStatistics{"variance", "skewness", "kurtosis"};
constexpr std::array<const char*, 9> kCumulantNames{"c20", "c21", "c40", "c41", "c42", "c60", "c61", "c62", "c63"};

class DnaCommand final : public AnalysisCommand {
 public:
  DnaCommand() : AnalysisCommand({".png", ".webp", ".npy", ".json"}) {}

  Usage usage() const override {
    return {.name = "signal dna",
            .operands = "FILE",
            .summary = "RF-DNA: the statistics of a burst that tell transmitters apart",
            .examples = "  warpglass signal dna band.cu8 --start 382881 --length 10718 --normalised -o print.npy\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  bool has_axes() const override { return false; }

  std::vector<Option> own_options() override {
    return {option("--regions", "N", "Parts to cut the samples into: 20 unless given", options_.regions,
                   count_between(1, dsp::kMostRegions)),
            flag("--normalised", "Take out gain, carrier phase and carrier offset", options_.normalised)};
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    const auto result = dsp::rf_dna(input.samples(), options_, execution);
    if (!result) return result.error();
    const std::size_t regions = options_.regions;
    const auto feature = [&](std::size_t domain, std::size_t region, std::size_t statistic) {
      return result->features[3 * (regions * domain + region) + statistic];
    };

    const auto text = [&] {
      std::string lines =
          fmt::format("\n{:6}{:>33}{:>33}{:>33}\nRegion", "", kDnaDomains[0], kDnaDomains[1], kDnaDomains[2]);
      for (std::size_t column = 0; column < 9; ++column) lines += fmt::format("{:>11}", kDnaStatistics[column % 3]);
      for (std::size_t region = 0; region < regions; ++region) {
        lines += fmt::format("\n{:6}", region);
        for (std::size_t column = 0; column < 9; ++column)
          lines += fmt::format("{:11.3g}", feature(column / 3, region, column % 3));
      }
      return lines + '\n';
    };
    const auto json = [&](JsonWriter& out) {
      out.field("regions", regions);
      out.field("region_length", result->region_length);
      out.field("normalised", options_.normalised);
      out.array("features", [&] {
        for (const double value : result->features) out.value(value);
      });
    };
    const auto picture = [&](const chart::Options& drawing) {
      std::array<std::vector<double>, 9> lines;
      chart::Sheet sheet{"RF-DNA of " + input.title, {input.description()}};
      for (std::size_t domain = 0; domain < 3; ++domain) {
        chart::Plot plot{.x = {.label = "Region"}};
        for (std::size_t statistic = 0; statistic < 3; ++statistic) {
          std::vector<double>& line = lines[3 * domain + statistic];
          for (std::size_t region = 0; region < regions; ++region) line.push_back(feature(domain, region, statistic));
          plot.series.push_back({.name = kDnaStatistics[statistic], .y = line});
        }
        const double left = static_cast<double>(domain) / 3;
        sheet.panels.push_back({{.title = kDnaDomains[domain], .content = plot}, {left, left + 1.0 / 3}, {0, 1}});
      }
      return chart::render(sheet, drawing);
    };
    const auto npy = [&] { return formats::npy_file(result->features, {result->features.size()}); };
    return deliver(input, result->ran, {.text = text, .json = json, .npy = npy, .picture = picture});
  }

  dsp::DnaOptions options_;
};

std::array<std::complex<double>, 9> in_order(const dsp::Cumulants& c) {
  return {c.c20, c.c21, c.c40, c.c41, c.c42, c.c60, c.c61, c.c62, c.c63};
}

void write_cumulants(JsonWriter& json, std::string_view name, const dsp::Cumulants& cumulants) {
  const auto values = in_order(cumulants);
  json.object(name, [&] {
    for (std::size_t at = 0; at < values.size(); ++at) {
      json.array(kCumulantNames[at], [&] {
        json.value(values[at].real());
        json.value(values[at].imag());
      });
    }
  });
}

class CumulantsCommand final : public AnalysisCommand {
 public:
  CumulantsCommand() : AnalysisCommand({".png", ".webp", ".npy", ".json"}) {}

  Usage usage() const override {
    return {.name = "signal cumulants",
            .operands = "FILE",
            .summary = "Cumulants to the sixth order, which tell constellations apart",
            .examples = "  warpglass signal cumulants symbols.cf32 --noise-power 0.03\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  bool has_axes() const override { return false; }

  std::vector<Option> own_options() override {
    return {
        option("--noise-power", "P", "Taken from the power before normalising", noise_power_, number_between(0, 1e24))};
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    const auto raw = dsp::cumulants(input.samples(), execution);
    if (!raw) return raw.error();
    const auto scaled = dsp::normalised(*raw, noise_power_);
    if (!scaled) return scaled.error();
    const auto values = in_order(*raw);
    const auto normalised = in_order(*scaled);

    const auto text = [&] {
      std::string lines = fmt::format("\n     {:>25}  {:>19}  {:>9}\n", "Value", "Normalised", "Magnitude");
      for (std::size_t at = 0; at < values.size(); ++at) {
        lines += fmt::format("  {}{:>25}  {:>19}  {:9.4f}\n", kCumulantNames[at],
                             fmt::format("{:.4g}{:+.4g}j", values[at].real(), values[at].imag()),
                             fmt::format("{:.4f}{:+.4f}j", normalised[at].real(), normalised[at].imag()),
                             std::abs(normalised[at]));
      }
      return lines;
    };
    const auto json = [&](JsonWriter& out) {
      write_cumulants(out, "cumulants", *raw);
      write_cumulants(out, "normalised", *scaled);
    };
    const auto picture = [&](const chart::Options& drawing) {
      chart::Bars bars;
      for (std::size_t at = 0; at < values.size(); ++at)
        bars.bars.push_back(
            {kCumulantNames[at], std::abs(normalised[at]), fmt::format("{:.3f}", std::abs(normalised[at]))});
      return chart::render(chart::Chart{"Normalised cumulants of " + input.title, input.description(), bars}, drawing);
    };
    const auto npy = [&] { return formats::npy_file(values, {values.size()}); };
    return deliver(input, raw->ran, {.text = text, .json = json, .npy = npy, .picture = picture});
  }

  double noise_power_ = 0;
};

}  // namespace

std::unique_ptr<Command> signal_dna_command() { return std::make_unique<DnaCommand>(); }
std::unique_ptr<Command> signal_cumulants_command() { return std::make_unique<CumulantsCommand>(); }

}  // namespace warpglass::cli
