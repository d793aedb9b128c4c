#pragma once

#include <optional>

#include "model/catalog.hpp"

namespace warpglass {

// Writes down when one process's trace is whole. Where it may not be, a gap in the work must not read as idle time.
class CoverageWriter {
 public:
  CoverageWriter(Catalog& catalog, SourceId source, Time start)
      : catalog_(catalog), source_(source), seen_until_(start) {}

  void start(Time time);
  // Work that was launched before a resumption runs unseen, so the trace is whole only from the first that is seen.
  void resume(Time time);
  void pause(Time time);
  // For good, and with what the tracer still held.
  void cut_off();

  void see_work(Time start, Time end) {
    if (resumed_at_ && start >= *resumed_at_) open_window(start);
    seen_until_ = std::max(seen_until_, end);
  }
  Time seen_until() const { return seen_until_; }
  void lose(TimeRange range);
  // The present state has lasted until then.
  void extend(Time time);

 private:
  void open_window(Time start);
  void enter(CoverageState state, Time time);

  Catalog& catalog_;
  SourceId source_;
  Time seen_until_;
  CoverageId current_{};
  CoverageId latest_loss_{};
  std::optional<Time> resumed_at_;
  std::optional<Time> paused_again_at_;  // before any of that window's work had arrived
  bool is_cut_off_ = false;
};

}  // namespace warpglass
