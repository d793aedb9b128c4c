#include "server/feed/backlog.hpp"

namespace warpglass::feed {

SharedBatch Backlog::add(TimelineRows rows, Time time) {
  constexpr std::size_t kMostMarks = 3600;
  if (marks_.empty() || time - marks_.back().sent >= std::chrono::seconds{1}) marks_.push_back({end_, time, time});
  if (marks_.size() > kMostMarks) marks_.pop_front();
  std::size_t bytes = sizeof(Batch);
  for_each_row_list(rows, [&]<class Row>(const std::vector<Row>& list) {
    bytes += list.capacity() * sizeof(Row);
    for (const Row& row : list) marks_.back().earliest = std::min(marks_.back().earliest, row.start);
  });
  for (const Sample& sample : rows.samples) bytes += sample.values.capacity() * sizeof(SeriesValue);
  entries_.push_back({std::make_shared<Batch>(Batch{end_++, time, std::move(rows)}), bytes});
  for (bytes_ += bytes; bytes_ > kMostBytes && entries_.size() > 1; entries_.pop_front())
    bytes_ -= entries_.front().bytes;
  return entries_.back().batch;
}

void Backlog::forget_before(Time time) {
  for (; !entries_.empty() && entries_.front().batch->sent < time; entries_.pop_front())
    bytes_ -= entries_.front().bytes;
}

std::optional<Time> Backlog::earliest_since(std::int64_t sequence) const {
  Time earliest = Time::max();
  // NOLINTNEXTLINE(modernize-loop-convert): clang-tidy 14 cannot parse the reverse view that it asks for.
  for (auto mark = marks_.rbegin(); mark != marks_.rend(); ++mark) {
    earliest = std::min(earliest, mark->earliest);
    if (mark->first_sequence <= sequence) return earliest;
  }
  return std::nullopt;
}

}  // namespace warpglass::feed
