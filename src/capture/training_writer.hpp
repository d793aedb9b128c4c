#pragma once

#include <span>

#include "capture/coverage_writer.hpp"
#include "model/sink.hpp"
#include "wire/records.hpp"

namespace warpglass {

// Writes what one process logs, and the networks that it describes.
class TrainingWriter {
 public:
  static constexpr std::size_t kMostSeries = 4096;
  static constexpr std::size_t kLongestName = 256;

  TrainingWriter(Sink& sink, ProcessId process) : sink_(sink), process_(process) {}

  // None for a name that is empty or too long, or past the limit.
  SeriesId series_named(std::string_view name);
  void add(Time time, TrackId thread, std::span<const SeriesValue> values);
  void describe(const wire::ModelPart& part, std::string_view text);

  // Whether the process has been told to send its values.
  void set_on(bool on, Time time);
  void extend(Time time);

 private:
  struct Model {
    SourceId source{};
    std::string json;  // so far
  };

  Sink& sink_;
  ProcessId process_;
  SourceId source_{};
  std::optional<CoverageWriter> coverage_;
  std::map<std::string, SeriesId, std::less<>> series_;
  std::map<std::uint32_t, Model> models_;
};

}  // namespace warpglass
