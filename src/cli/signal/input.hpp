#pragma once

// What the signal commands read: a capture, or one series of a recording.

#include "cli/command.hpp"
#include "engine/signal/capture_samples.hpp"

namespace warpglass::cli {

struct SignalInput {
  std::string path;
  std::string title;
  formats::CaptureInfo info;
  formats::SampleRange range;
  std::optional<formats::Capture> capture;
  std::shared_ptr<const dsp::SampleSource> source;
  std::vector<float> series;  // less its mean, when there is no capture
  std::string unit;           // of a series

  // Those of the range. They last as long as this.
  dsp::Samples samples() const;
  scan::Input scan_input() const;
  // 1 when unknown, which makes times and frequencies per sample.
  double rate() const { return info.sample_rate_hz.value_or(1); }
  double start_time() const { return static_cast<double>(range.first) / rate(); }

  // What frequencies are relative to. 0 when it or the sample rate is unknown.
  double tuning_at(std::int64_t sample) const;
  // With their units, for people.
  std::string frequency_text(double frequency) const;
  std::string time_text(double time) const;
  // "1,048,576 cu8 samples at 1.60 MS/s (655 ms), tuned to 868.95 MHz"
  std::string description() const;
};

class InputFlags {
 public:
  // How to read a capture, and which samples of it.
  std::vector<Option> capture_options();
  // Those, and the choice of a recording's series.
  std::vector<Option> options();

  const formats::CaptureOptions& for_capture() const { return capture_; }
  const std::string& start() const { return start_; }
  const std::string& length() const { return length_; }
  // Prints the file's warnings.
  Result<SignalInput> open(const std::string& path) const;

 private:
  Result<SignalInput> open_capture(const std::string& path) const;
  Result<SignalInput> open_series(const std::string& path) const;

  formats::CaptureOptions capture_;
  std::string start_;
  std::string length_;
  std::string series_;
  std::optional<int> gpu_;
};

// To the hertz, without the zeros at its end: "433.92 MHz".
std::string exact_frequency(double hertz);

}  // namespace warpglass::cli
