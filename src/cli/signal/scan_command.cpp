#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "chart/renderer.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/signal/planes.hpp"
#include "cli/terminal.hpp"
#include "formats/captures/annotate.hpp"
#include "signal/scan/model.hpp"
#include "signal/spectrum.hpp"

namespace warpglass::cli {
namespace {

std::string label_of(const scan::Burst& burst) {
  return burst.model_label.empty() ? std::string{name_of(burst.modulation)} : burst.model_label;
}

// Without a sample rate, people think in samples for each symbol.
std::string symbol_rate_text(const SignalInput& input, const scan::Burst& burst) {
  if (!burst.symbol_rate) return "n/a";
  if (!input.info.sample_rate_hz) return fmt::format("1/{:.5g}", 1 / *burst.symbol_rate);
  const std::string hertz = input.frequency_text(*burst.symbol_rate * input.rate());
  return hertz.substr(0, hertz.size() - 2) + "Bd";
}

std::string bursts_text(const SignalInput& input, const scan::Scan& found) {
  if (found.bursts.empty()) return "No bursts.\n";
  constexpr std::string_view kRow = "{:>13} {:>11} {:>9} {:>15} {:>11} {:>8} {:>12}  {:10}  {}\n";
  std::string text = count_of(std::ssize(found.bursts), "burst", "bursts") + ".\n\n" +
                     fmt::format(kRow, "Start", "Samples", input.info.sample_rate_hz ? "Time" : "", "Centre",
                                 "Bandwidth", "SNR", "Symbol rate", "Modulation", "Confidence");
  for (const scan::Burst& burst : found.bursts) {
    const double tuning = input.tuning_at(burst.start);
    const double center = round_to_digits(burst.center * input.rate(), 4);
    text +=
        fmt::format(kRow, format_count(burst.start), format_count(burst.count),
                    input.info.sample_rate_hz ? input.time_text(static_cast<double>(burst.start) / input.rate()) : "",
                    tuning != 0 ? exact_frequency(tuning + center) : input.frequency_text(center),
                    input.frequency_text(round_to_digits(burst.bandwidth * input.rate(), 3)),
                    fmt::format("{:.1f} dB", burst.snr_db), symbol_rate_text(input, burst), printable(label_of(burst)),
                    burst.confidence > 0 ? fmt::format("{:.2f}", burst.confidence) : "n/a");
  }
  return text;
}

Result<std::string> bursts_picture(const SignalInput& input, const scan::Scan& found, const chart::Options& drawing) {
  const auto length =
      std::clamp<std::size_t>(std::bit_floor(static_cast<std::size_t>(std::sqrt(input.range.count))), 16, 1024);
  auto result = dsp::spectrogram(
      input.samples(),
      {{.sample_rate_hz = input.rate(), .length = length, .one_sided = input.info.is_real()}, drawing.size.width});
  if (!result) return result.error();
  result->time_s.first += input.start_time();
  const PlanePicture plane{result->power, result->time_s, result->frequency_hz, PlanePicture::Shading::decibels};
  auto map = plane.heat_map(time_axis(input), frequency_axis(input), {.label = "Power", .unit = "dB"});
  for (const scan::Burst& burst : found.bursts) {
    const double start = static_cast<double>(burst.start) / input.rate();
    const double low = (burst.center - burst.bandwidth / 2) * input.rate();
    map.regions.push_back({.x = {start, start + static_cast<double>(burst.count) / input.rate()},
                           .y = chart::Range{low, low + burst.bandwidth * input.rate()},
                           .label = label_of(burst) + (burst.symbol_rate ? " " + symbol_rate_text(input, burst) : ""),
                           .hue = chart::Hue::cyan});
  }
  return chart::render(
      chart::Chart{fmt::format("{} in {}", count_of(std::ssize(found.bursts), "burst", "bursts"), input.title),
                   input.description(), map},
      drawing);
}

formats::NewAnnotation annotation_of(const SignalInput& input, const scan::Burst& burst) {
  formats::NewAnnotation annotation{
      .core = {.samples = {burst.start, burst.count},
               .label = label_of(burst),
               .comment = fmt::format("symbol rate {}, SNR {:.1f} dB, confidence {:.2f}",
                                      symbol_rate_text(input, burst), burst.snr_db, burst.confidence)},
      .measures = {{"confidence", round_to_digits(burst.confidence, 2)}, {"snr_db", round_to_digits(burst.snr_db, 3)}}};
  if (burst.symbol_rate)
    annotation.measures.emplace_back("samples_per_symbol", round_to_digits(1 / *burst.symbol_rate, 6));
  if (!input.info.sample_rate_hz) return annotation;
  const double tuning = input.tuning_at(burst.start);
  const double lowest = input.info.is_real() ? 0 : -0.5;
  const auto edge = [&](double side) {
    return round_to_digits(
        tuning + round_to_digits(std::clamp(burst.center + side * burst.bandwidth / 2, lowest, 0.5) * input.rate(), 7),
        13);
  };
  annotation.core.lower_hz = edge(-1);
  annotation.core.upper_hz = edge(1);
  if (burst.symbol_rate)
    annotation.measures.emplace_back("symbol_rate_hz", round_to_digits(*burst.symbol_rate * input.rate(), 6));
  return annotation;
}

Status annotate(const SignalInput& input, const scan::Scan& found, const std::string& path) {
  std::vector<formats::NewAnnotation> annotations;
  for (const scan::Burst& burst : found.bursts) annotations.push_back(annotation_of(input, burst));
  const auto metadata = formats::annotated_metadata(*input.capture, path, annotations);
  if (!metadata) return metadata.error();
  const bool is_unchanged = metadata->added == 0 && is_regular_file(path);
  if (Status status = is_unchanged ? Status{} : save_file(path, metadata->json); !status) return status;
  for (const Error& warning : metadata->warnings) remark("warning", warning);
  remark(fmt::format("Added {} to {}\n",
                     count_of(static_cast<std::int64_t>(metadata->added), "annotation", "annotations"),
                     printable(path)));
  return {};
}

class ScanCommand final : public AnalysisCommand {
 public:
  ScanCommand() : AnalysisCommand({".png", ".webp", ".json", ".sigmf-meta"}) {}

  Usage usage() const override {
    return {.name = "signal scan",
            .operands = "FILE",
            .summary = "Find the bursts in a capture, with the band, SNR, symbol rate and modulation of each",
            .examples =
                "  warpglass signal scan g001_433.92M_250k.cu8\n"
                "  warpglass signal scan pass.wav -o bursts.png\n"
                "  warpglass signal scan band.sigmf-meta --annotate\n"
                "  warpglass signal scan modes.bin --format cu8 --rate 2M --model mine.onnx --json\n",
            .least_operands = 1,
            .most_operands = 1};
  }

 private:
  std::vector<Option> own_options() override {
    return {
        flag("--annotate", "Add the bursts to the capture's SigMF metadata, which is made if there is none", annotate_),
        option("--model", "FILE.onnx", "Name the modulations with your own classifier, which --device places", model_,
               some_text),
        option("--max-bursts", "N", "Stop after so many: 10000 unless given", options_.most_bursts,
               count_between(1, 1'000'000))};
  }

  // Empty when no annotations are wanted. What would stop them being written is found now, and not after the scan.
  Result<std::string> annotations_path(const SignalInput& input) const {
    const bool is_named = output().wants(".sigmf-meta");
    if (!annotate_ && !is_named) return std::string{};
    if (!input.capture) return Error{"a recording's series cannot have SigMF annotations"};
    auto path = is_named ? output().path() : formats::metadata_path_of(*input.capture);
    if (!path) return path;
    const auto trial = formats::annotated_metadata(*input.capture, *path, {});
    return trial ? path : trial.error();
  }

  Status analyse(const SignalInput& input, const dsp::Execution& execution) override {
    const auto annotations = annotations_path(input);
    if (!annotations) return annotations.error();
    std::optional<scan::Model> model;
    if (!model_.empty()) {
      const auto loaded = scan::Model::load(model_, execution.device);
      if (!loaded) return loaded.error();
      options_.model = &model.emplace(*loaded);
    } else if (execution.device == dsp::Device::cuda) {
      return Error{"the scan runs on the CPU, and only a --model on a GPU", "leave out --device"};
    }
    options_.threads = execution.threads;
    options_.progress = execution.progress;
    const auto found = scan::scan(input.scan_input(), options_);
    if (!found) return found.error();
    end_progress();
    if (!found->is_complete)
      remark("warning", {fmt::format("the scan stopped after {} bursts", found->bursts.size()),
                         "raise --max-bursts, or go on with --start"});

    const scan::Scale scale = input.capture ? scale_of(*input.capture) : scan::Scale{input.info.sample_rate_hz};
    Status status =
        deliver(input, {model ? model->device() : dsp::Device::cpu},
                {.text = [&] { return bursts_text(input, *found); },
                 .json = [&](JsonWriter& json) { scan::write_bursts(json, *found, scale); },
                 .picture = [&](const chart::Options& drawing) { return bursts_picture(input, *found, drawing); }});
    return status && !annotations->empty() ? annotate(input, *found, *annotations) : status;
  }

  scan::Options options_;
  std::string model_;
  bool annotate_ = false;
};

}  // namespace

std::unique_ptr<Command> signal_scan_command() { return std::make_unique<ScanCommand>(); }

}  // namespace warpglass::cli
