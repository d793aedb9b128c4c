#include "server/signal/call_input.hpp"

#include <fmt/core.h>

#include "engine/signal/capture_samples.hpp"
#include "formats/arrays/capture_channels.hpp"
#include "server/signal/fields.hpp"
#include "server/signal/limits.hpp"

namespace warpglass::service {

bool CallInput::is_in(const JsonValue& object) {
  return RequestArray::is_in(object, "iq") || object["iq_imag"].is_given() || object["capture"].is_given();
}

bool CallInput::names_capture() const { return object_["capture"].is_given() && !RequestArray::is_in(object_, "iq"); }

Result<CaptureRequest> CallInput::capture_request() const {
  if (root_.empty()) return Error{"this service reads no captures", "start it with --root FOLDER"};
  const JsonValue& capture = object_["capture"];
  CaptureRequest asked{.options = {.root = root_, .most_unpacked_bytes = kMostUnpackedBytes}};
  if (capture.type == JsonValue::Type::string) {
    asked.path = capture.text;
    return asked;
  }
  Fields fields{capture, "capture"};
  asked.path = fields.text("path").value_or("");
  asked.start = capture["start"].is_given() ? capture["start"].text : "";
  asked.length = capture["length"].is_given() ? capture["length"].text : "";
  asked.options.sample_rate_hz = fields.number("sample_rate", kLeastSampleRate, kMostSampleRate);
  asked.options.center_hz = fields.number("center_hz", 0, kMostSampleRate);
  asked.options.zero = fields.number("zero", -0x1p32, 0x1p32);
  asked.options.channel = fields.count("channel", 0, 1 << 16);
  asked.options.recording = fields.text("recording").value_or("");
  const auto format = fields.text("format");
  if (!fields.status()) return fields.status().error();
  if (asked.path.empty()) return Error{"capture has no path"};
  if (capture["start"].holds_any() || capture["length"].holds_any())
    return Error{R"(start and length must be counts of samples, or times such as "1.5s")"};
  if (format) {
    const auto type = formats::sample_type_named(*format);
    if (!type) return type.error();
    asked.options.sample_type = *type;
  }
  return asked;
}

Status CallInput::read_array() {
  if (array_) return {};
  const bool is_described = RequestArray::is_in(object_, "iq");
  if (!is_described && request_.frames().size() != 2) return Error{kMissingSamples};
  auto array = is_described ? RequestArray::read(request_, object_, "iq")
                            : RequestArray::of_frame(request_, formats::kMissingValue, "iq");
  if (!array) return array.error();
  array_ = std::move(*array);
  return {};
}

Status CallInput::open_capture() {
  if (source_) return {};
  const auto asked = capture_request();
  if (!asked) return asked.error();
  auto capture = formats::Capture::open(asked->path, asked->options);
  if (!capture) return capture.error();
  const auto range = formats::select_samples(capture->info(), asked->start, asked->length);
  if (!range) return range.error();
  capture_ = std::move(*capture);
  range_ = *range;
  source_ = std::make_unique<CaptureSamples>(*capture_);
  return {};
}

Result<dsp::Samples> CallInput::samples() {
  if (names_capture()) {
    if (const Status opened = open_capture(); !opened) return opened.error();
    return dsp::Samples{*source_}.slice(range_.first, range_.count);
  }
  if (object_["iq_real"].is_given() != object_["iq_imag"].is_given()) return Error{kMissingSamples};
  if (const Status read = read_array(); !read) return read.error();
  if (array_->rows() != 1)
    return Error{fmt::format("the samples have {} rows, and this command takes one", array_->rows())};
  if (array_->samples().count() == 0) return Error{"there are no samples"};
  return array_->samples();
}

Result<dsp::MatrixView> CallInput::channels() {
  if (!names_capture()) {
    const Status read = read_array();
    return read ? Result<dsp::MatrixView>{array_->matrix()} : read.error();
  }
  const auto asked = capture_request();
  if (!asked) return asked.error();
  auto read = formats::read_capture_channels({&asked->path, 1}, asked->options, asked->start, asked->length,
                                             kMostBinaryResults);
  if (!read) return read.error();
  capture_channels_ = std::move(read->samples);
  return view_of(capture_channels_);
}

}  // namespace warpglass::service
