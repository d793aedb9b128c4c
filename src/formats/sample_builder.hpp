#pragma once

#include "formats/trace_builder.hpp"
#include "model/sensor_table.hpp"

namespace warpglass::formats {

// Makes samples from named values, with their sources, series and coverage. Impossible ones are counted and left out.
class SampleBuilder {
 public:
  explicit SampleBuilder(TraceBuilder& trace) : trace_(trace) {}

  void begin(const Source& source, Time start, Duration duration);
  void add(std::string_view series, double value);
  void end();
  void finish();

 private:
  struct Column {
    std::string name;
    SeriesId series{};
    std::optional<Sensor> sensor;
    std::int64_t last_sample = 0;
  };
  struct KnownSource {
    SourceId id{};
    std::vector<Column> columns;
    std::optional<TimeRange> covered;
  };

  Column* column_named(std::string_view name);

  TraceBuilder& trace_;
  std::map<std::tuple<SourceKind, ProcessId, DeviceId, std::string>, KnownSource> sources_;
  std::size_t series_count_ = 0;
  std::int64_t sample_count_ = 0;

  KnownSource* source_ = nullptr;
  std::size_t next_column_ = 0;
  Sample sample_;
  SensorValues sensors_;
};

}  // namespace warpglass::formats
