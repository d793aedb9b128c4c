#include "wire/range_sender.hpp"

namespace warpglass::wire {

RangeSender::RangeSender(Producer& producer, std::uint32_t thread)
    : producer_(producer), clock_(producer.quickest_clock()), thread_(thread) {}

RangeSender::~RangeSender() {
  for (Way& way : ways_) way.leave_lane();
}

void RangeSender::Way::leave_lane() {
  if (pool) pool->give_back(std::move(lane));
}

bool RangeSender::Way::change_lane() {
  leave_lane();
  lane = pool->borrow();
  return lane != nullptr;
}

void RangeSender::find_ways() {
  changes_seen_ = producer_.changes();
  for (Way& way : ways_) {
    way.leave_lane();
    way.pool = producer_.lanes_to(way.outlet);
    if (way.pool) way.change_lane();
  }
}

void RangeSender::take_ranges() {
  static std::atomic<std::uint64_t> untaken = kFirstMarkedRange;
  next_range_ = untaken.fetch_add(kRangesAtOnce);
}

bool RangeSender::begin_slowly(Way& way, std::int64_t time, std::uint64_t range, LastingName name) {
  const RangeBegin record{time, range, thread_};
  const auto write = [&] { return way.lane && way.lane->write(clock_, record, name); };
  return write() || (way.change_lane() && write()) || producer_.batch_for(way.outlet, clock_).event(record, name.text);
}

void RangeSender::end_slowly(Way& way, std::int64_t time, std::uint64_t range) {
  const RangeEnd record{time, range};
  const auto write = [&] { return way.lane && way.lane->write(clock_, record); };
  if (!write() && !(way.change_lane() && write())) producer_.batch_for(way.outlet, clock_).essential(record);
}

}  // namespace warpglass::wire
