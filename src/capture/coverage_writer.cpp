#include "capture/coverage_writer.hpp"

#include <utility>

namespace warpglass {

void CoverageWriter::enter(CoverageState state, Time time) {
  if (is_cut_off_) return;
  if (is_set(current_)) {
    if (catalog_.coverage[current_].state == state) return;
    TimeRange& range = catalog_.coverage.edit(current_).range;
    time = range.end = std::max(time, range.start);
  }
  current_ = catalog_.coverage.add({source_, state, {time, time}});
}

void CoverageWriter::start(Time time) { enter(CoverageState::on, time); }

void CoverageWriter::resume(Time time) {
  enter(CoverageState::off, time);
  resumed_at_ = time;
  paused_again_at_.reset();
}

void CoverageWriter::pause(Time time) {
  if (resumed_at_) paused_again_at_ = time;
  if (is_set(current_)) enter(CoverageState::off, time);
}

void CoverageWriter::open_window(Time start) {
  resumed_at_.reset();
  enter(CoverageState::on, start);
  if (const auto end = std::exchange(paused_again_at_, std::nullopt)) enter(CoverageState::off, *end);
}

void CoverageWriter::cut_off() {
  enter(CoverageState::off, seen_until_);
  is_cut_off_ = true;
}

void CoverageWriter::lose(TimeRange range) {
  range.start = std::min(range.start, range.end);
  if (is_set(latest_loss_) && catalog_.coverage[latest_loss_].range.end >= range.start) {
    catalog_.coverage.edit(latest_loss_).range.end = range.end;
  } else {
    latest_loss_ = catalog_.coverage.add({source_, CoverageState::losing, range});
  }
}

void CoverageWriter::extend(Time time) {
  if (is_set(current_) && time > catalog_.coverage[current_].range.end)
    catalog_.coverage.edit(current_).range.end = time;
}

}  // namespace warpglass
