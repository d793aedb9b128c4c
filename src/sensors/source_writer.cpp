#include "sensors/source_writer.hpp"

namespace warpglass {
namespace {

// Each edit of a row is another write to the recording.
constexpr Duration kCoverageLag = std::chrono::seconds{1};

// Gaps this close share a row. The distance doubles with every hundred rows, which bounds their number however long a
// source keeps losing samples.
Duration merging_distance(int rows) {
  constexpr int kRowsPerDoubling = 100;
  return std::chrono::milliseconds{std::int64_t{1} << (rows / kRowsPerDoubling)};
}

}  // namespace

SourceWriter::SourceWriter(Sink& sink, Source source)
    : sink_(sink), source_(sink.catalog().sources.add(std::move(source))) {}

void SourceWriter::write(const Message& message) {
  std::visit([this](const auto& content) { this->apply(content); }, message);
}

void SourceWriter::close_coverage() {
  if (is_set(on_)) sink_.catalog().coverage.edit(on_).range.end = covered_until_;
  on_ = {};
  last_loss_ = {};
}

void SourceWriter::apply(const Method& method) {
  close_coverage();
  longest_pause_ = method.longest_pause;
  Source& source = sink_.catalog().sources.edit(source_);
  source.method = method.name;
  source.why = repaired_utf8(method.why);
}

void SourceWriter::apply(const Reading& reading) {
  cover(reading.range);
  Sample sample{.start = reading.range.start, .duration = reading.range.length(), .source = source_};
  for (const SensorInfo& info : kSensors) {
    if (const auto& value = reading.values[info.sensor]) sample.values.push_back({series_of(info.sensor), *value});
  }
  if (!sample.values.empty()) sink_.add(sample);
}

void SourceWriter::apply(const Absence& absence) {
  const SeriesId series = series_of(absence.sensor);
  sink_.catalog().series.edit(series).absent = repaired_utf8(absence.reason);
}

void SourceWriter::apply(const Problem& problem) { sink_.catalog().report(problem); }

void SourceWriter::cover(TimeRange range) {
  auto& coverage = sink_.catalog().coverage;
  if (!is_set(on_)) {
    on_ = coverage.add({source_, CoverageState::on, range});
  } else if (range.start - covered_until_ > longest_pause_) {
    mark_lost({covered_until_, range.start});
  }
  covered_until_ = range.end;
  if (covered_until_ - coverage[on_].range.end >= kCoverageLag) coverage.edit(on_).range.end = covered_until_;
}

void SourceWriter::mark_lost(TimeRange gap) {
  auto& coverage = sink_.catalog().coverage;
  if (is_set(last_loss_) && gap.start - coverage[last_loss_].range.end < merging_distance(loss_rows_)) {
    coverage.edit(last_loss_).range.end = gap.end;
    return;
  }
  last_loss_ = coverage.add({source_, CoverageState::losing, gap});
  ++loss_rows_;
}

SeriesId SourceWriter::series_of(Sensor sensor) {
  SeriesId& series = series_[index_of(sensor)];
  if (!is_set(series)) series = sink_.catalog().series_named(source_, info_of(sensor).name);
  return series;
}

}  // namespace warpglass
