#pragma once

#include <map>
#include <vector>

#include "model/columns.hpp"

namespace warpglass {

// What one pixel column needs, so that zooming out loses no peak.
struct Candle {
  double first = 0;
  double min = 0;
  double max = 0;
  double last = 0;

  bool operator==(const Candle&) const = default;
};

// One bucket of one series or one track.
struct Rollup {
  std::uint32_t key = 0;   // the series' or the track's id
  Time start;              // of the bucket
  std::int64_t count = 0;  // of the rows that start in it
  Candle candle;           // of their values; for spans, of their durations in nanoseconds
  Duration covered{};      // by spans; overlapping ones each count, up to the bucket's width

  bool operator==(const Rollup&) const = default;
};

void for_each_column(RowOf<Rollup> auto& row, auto&& visit) {
  visit("key", row.key);
  visit("start_ns", row.start);
  visit("count", row.count);
  visit("first", row.candle.first);
  visit("min", row.candle.min);
  visit("max", row.candle.max);
  visit("last", row.candle.last);
  visit("covered_ns", row.covered);
}

// Widths are powers of two, so that fine buckets nest in coarse ones. This is the widest that is no coarser than asked.
Duration bucket_width_for(Duration resolution);

// Folds rows, or finer roll-ups, into the buckets that touch a range. Give each key's rows in order of time.
class RollupBuilder {
 public:
  explicit RollupBuilder(Duration width, TimeRange range = {});

  void add(const Span& span);
  void add(const Sample& sample);
  void add(const Rollup& finer);
  // By key, then by time.
  std::vector<Rollup> take();

 private:
  Time bucket_of(Time time) const;
  Rollup& bucket(std::uint32_t key, Time start);
  void add_value(std::uint32_t key, Time time, double value);

  Duration width_;
  TimeRange range_;
  std::map<std::pair<std::uint32_t, Time>, Rollup> buckets_;
  Rollup* latest_ = nullptr;
};

}  // namespace warpglass
