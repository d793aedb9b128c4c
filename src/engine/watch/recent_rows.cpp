#include "engine/watch/recent_rows.hpp"

#include "store/memory_chunks.hpp"
#include "store/recording_builder.hpp"

namespace warpglass {
namespace {

std::size_t size_of(const Sample& sample) { return sizeof sample + sample.values.size() * sizeof(SeriesValue); }

template <class Row>
void forget_before(Time time, std::deque<Row>& rows) {
  while (!rows.empty() && rows.front().start < time) rows.pop_front();
}

template <class Row>
void copy_within(TimeRange range, const std::deque<Row>& rows, Sink& sink) {
  for (const Row& row : rows) {
    if (row.start >= range.start && row.start < range.end) sink.add(row);
  }
}

}  // namespace

void RecentRows::Samples::drop_oldest() {
  bytes -= size_of(rows.front());
  whole_from = rows.front().end();
  rows.pop_front();
}

void RecentRows::add(const Sample& sample) {
  Samples& samples = samples_[sample.source];
  samples.rows.push_back(sample);
  samples.bytes += size_of(sample);
  while (samples.bytes > kMostBytesPerSource) samples.drop_oldest();
}

void RecentRows::advance(Time time, Duration kept) {
  for (const Problem& problem : std::exchange(catalog_.problems, {})) problems_.push_back({time, problem});
  catalog_.clock = {};
  const Time oldest = time - kept;
  forget_before(oldest, spans_);
  forget_before(oldest, events_);
  forget_before(oldest, allocations_);
  forget_before(oldest, problems_);
  for (auto& [source, samples] : samples_) {
    while (!samples.rows.empty() && samples.rows.front().start < oldest) samples.drop_oldest();
  }
}

Time RecentRows::whole_from(SourceId source) const {
  const auto samples = samples_.find(source);
  return samples == samples_.end() ? traces_whole_from_ : samples->second.whole_from;
}

Result<Recording> RecentRows::excerpt(TimeRange range) const {
  const auto chunks = std::make_shared<MemoryChunks>();
  RecordingBuilder builder{*chunks};
  Catalog& catalog = builder.catalog() = catalog_;
  for (Coverage row : std::exchange(catalog.coverage, {})) {
    row.range = {std::max({row.range.start, range.start, whole_from(row.source)}), std::min(row.range.end, range.end)};
    if (row.range.start < row.range.end) catalog.coverage.add(row);
  }
  for (const DatedProblem& dated : problems_) {
    if (dated.start >= range.start) catalog.report(dated.problem);
  }
  const TimeRange traced{std::max(range.start, traces_whole_from_), range.end};
  copy_within(traced, spans_, builder);
  copy_within(traced, events_, builder);
  copy_within(traced, allocations_, builder);
  for (const auto& [source, samples] : samples_) copy_within(range, samples.rows, builder);
  builder.commit();
  return Recording::open(chunks);
}

}  // namespace warpglass
