#include "formats/sample_builder.hpp"

#include "base/text.hpp"

namespace warpglass::formats {

void SampleBuilder::begin(const Source& source, Time start, Duration duration) {
  source_ = nullptr;
  if (!trace_.is_in_range(start, duration)) return;
  KnownSource& known = sources_[{source.kind, source.process, source.device, source.name}];
  if (!trace_.has_room(sources_.size() - 1, kMostSeries, "counters")) return;
  source_ = &known;
  if (!is_set(known.id)) known.id = trace_.catalog().sources.add(source);
  sample_.start = start;
  sample_.duration = duration;
  sample_.source = source_->id;
  sample_.values.clear();
  sensors_ = {};
  next_column_ = 0;
  ++sample_count_;
}

// A source gives its values in the same order each time, so the search starts after the last one found.
SampleBuilder::Column* SampleBuilder::column_named(std::string_view name) {
  std::vector<Column>& columns = source_->columns;
  for (std::size_t tried = 0; tried < columns.size(); ++tried) {
    if (next_column_ >= columns.size()) next_column_ = 0;
    if (Column& column = columns[next_column_++]; column.name == name) return &column;
  }
  if (!is_valid_utf8(name)) return column_named(repaired_utf8(name));
  if (!trace_.has_room(series_count_++, kMostSeries, "counters")) return nullptr;
  columns.push_back({std::string(name), trace_.catalog().series_named(source_->id, name), sensor_named(name)});
  return &columns.back();
}

void SampleBuilder::add(std::string_view series, double value) {
  Column* column = source_ == nullptr ? nullptr : column_named(series);
  if (column == nullptr || std::exchange(column->last_sample, sample_count_) == sample_count_) return;
  sample_.values.push_back({column->series, value});
  if (column->sensor) sensors_[*column->sensor] = value;
}

void SampleBuilder::end() {
  if (source_ == nullptr || sample_.values.empty()) return;
  if (trace_.catalog().sources[source_->id].kind != SourceKind::custom && !is_possible(sensors_)) {
    trace_.catalog().report({ProblemKind::discarded_samples, 1, "counter samples were impossible, and were left out"});
    return;
  }
  widen(source_->covered, {sample_.start, sample_.end()});
  trace_.sink().add(sample_);
}

void SampleBuilder::finish() {
  for (const auto& [key, source] : sources_) {
    if (source.covered) trace_.catalog().coverage.add({source.id, CoverageState::on, *source.covered});
  }
}

}  // namespace warpglass::formats
