#pragma once

#include <memory>

#include "formats/captures/capture.hpp"
#include "server/signal/request_arrays.hpp"

namespace warpglass::service {

inline constexpr const char* kMissingSamples = "Missing IQ data";

// What "capture" in a request asks for.
struct CaptureRequest {
  std::string path;
  formats::CaptureOptions options;
  std::string start;
  std::string length;
};

// The samples of a request, or of all the requests of a batch that bring none. They are read at the first use.
class CallInput {
 public:
  // With no root, captures are refused.
  CallInput(const Request& request, const JsonValue& object, const std::string& root)
      : request_(request), object_(object), root_(root) {}

  static bool is_in(const JsonValue& object);

  // One channel.
  Result<dsp::Samples> samples();
  // A row for each channel.
  Result<dsp::MatrixView> channels();

  // Null unless `samples` has opened one.
  const formats::Capture* capture() const { return capture_ ? &*capture_ : nullptr; }
  formats::SampleRange range() const { return range_; }

 private:
  bool names_capture() const;
  Result<CaptureRequest> capture_request() const;
  Status read_array();
  Status open_capture();

  const Request& request_;
  const JsonValue& object_;
  const std::string& root_;
  std::optional<RequestArray> array_;
  std::optional<formats::Capture> capture_;
  formats::SampleRange range_;
  std::unique_ptr<dsp::SampleSource> source_;
  formats::NumberArray capture_channels_;
};

}  // namespace warpglass::service
