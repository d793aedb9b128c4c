#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/signal/analysis_command.hpp"

namespace warpglass::cli {
namespace {

constexpr std::size_t kMostListed = 20;

template <class Item, class Describe>
std::string listing(std::string_view heading, const std::vector<Item>& items, const Describe& describe) {
  std::string text;
  for (std::size_t at = 0; at < std::min(items.size(), kMostListed); ++at)
    text += fmt::format("  {:13}{}\n", at == 0 ? heading : "", printable(describe(items[at])));
  if (items.size() > kMostListed)
    text += fmt::format("  {:13}and {} more, which --json lists\n", "", items.size() - kMostListed);
  return text;
}

std::string samples_text(const formats::SampleRange& range) {
  return fmt::format("samples {} to {}", format_count(range.first), format_count(range.end()));
}

std::string capture_text(const SignalInput& input) {
  const formats::CaptureInfo& info = input.info;
  std::string text = fmt::format("{}: {}\n  {:13}{}, {}, {}\n", input.title, input.description(), "Format",
                                 name_of(info.format), info.is_real() ? "real" : "I/Q",
                                 count_of(static_cast<std::int64_t>(info.channels), "channel", "channels"));
  if (!info.sample_rate_hz) text += fmt::format("  {:13}unknown; give it with --rate\n", "Sample rate");
  if (!info.description.empty()) text += fmt::format("  {:13}{}\n", "Description", printable(info.description));
  text += listing("Recordings", info.recordings, [](const std::string& name) { return name; });
  text += listing("Segments", info.segments, [](const formats::CaptureSegment& segment) {
    return samples_text(segment.samples) +
           (segment.center_hz ? ", tuned to " + exact_frequency(*segment.center_hz) : "") +
           (segment.started.empty() ? "" : ", from " + segment.started) +
           (segment.lost_before > 0 ? ", after " + format_count(segment.lost_before) + " were lost" : "");
  });
  return text + listing("Annotations", info.annotations, [](const formats::Annotation& annotation) {
           const bool has_band = annotation.lower_hz && annotation.upper_hz;
           return samples_text(annotation.samples) +
                  (has_band ? fmt::format(", {} to {}", exact_frequency(*annotation.lower_hz),
                                          exact_frequency(*annotation.upper_hz))
                            : "") +
                  (annotation.label.empty() ? "" : ": " + annotation.label) +
                  (annotation.comment.empty() ? "" : " (" + annotation.comment + ")");
         });
}

void write_capture(JsonWriter& json, const formats::CaptureInfo& info) {
  json.field("sample_rate_hz", info.sample_rate_hz);
  json.field("tuning_hz", info.segments[0].center_hz);
  json.field("format", name_of(info.format));
  json.field("datatype", info.sample_type.name());
  json.field("channels", info.channels);
  json.field("samples", info.samples);
  json.field("duration_s", info.sample_rate_hz ? std::optional{static_cast<double>(info.samples) / *info.sample_rate_hz}
                                               : std::nullopt);
  json.text_or_null("description", info.description);
  json.array("recordings", [&] {
    for (const std::string& name : info.recordings) json.value(name);
  });
  json.objects("segments", info.segments, [&](const formats::CaptureSegment& segment) {
    json.field("start", segment.samples.first);
    json.field("count", segment.samples.count);
    json.field("tuning_hz", segment.center_hz);
    json.text_or_null("time", segment.started);
    json.field("lost_before", segment.lost_before);
  });
  json.objects("annotations", info.annotations, [&](const formats::Annotation& annotation) {
    json.field("start", annotation.samples.first);
    json.field("count", annotation.samples.count);
    json.field("lower_hz", annotation.lower_hz);
    json.field("upper_hz", annotation.upper_hz);
    json.text_or_null("label", annotation.label);
    json.text_or_null("comment", annotation.comment);
  });
  json.array("warnings", [&] {
    for (const Error& warning : info.warnings) json.value(warning.message);
  });
}

class InfoCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "signal info",
            .operands = "FILE",
            .summary = "What a capture's header and name say",
            .examples = "  warpglass signal info pass.sigmf --verify\n",
            .least_operands = 1,
            .most_operands = 1};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = input_.capture_options();
    for (Option& more : output_.options()) all.push_back(std::move(more));
    return all;
  }

  Result<int> run(const std::vector<std::string>& operands) override {
    if (const Status status = output_.check(operands); !status) return status.error();
    const auto input = input_.open(operands[0]);
    if (!input) return input.error();
    const std::string verified = input_.for_capture().verify_hash ? "  SHA-512      matches\n" : "";
    const Status status = output_.deliver({.text = [&] { return capture_text(*input) + verified; },
                                           .json = [&](JsonWriter& json) { write_capture(json, input->info); }});
    if (!status) return status.error();
    return kDone;
  }

 private:
  InputFlags input_;
  OutputFlags output_{{".json"}};
};

}  // namespace

std::unique_ptr<Command> signal_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace warpglass::cli
