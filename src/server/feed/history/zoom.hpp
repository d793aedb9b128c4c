#pragma once

#include "engine/live/live_outlet.hpp"
#include "server/feed/history/history.hpp"
#include "server/feed/selection.hpp"

namespace warpglass::feed {

struct Window {
  TimeRange range;
  std::int64_t pixels = 1;

  Duration bucket_width() const { return bucket_width_for(range.length() / pixels); }
};

// What is to be seen in a window: rows where they are few or long, and buckets of the rest. Buckets are wider than
// asked for only where nothing finer is left.
struct Scene {
  TimelineRows rows;
  std::vector<Buckets> span_buckets;
  std::vector<Buckets> event_buckets;
  std::vector<Buckets> sample_buckets;

  void sort_rows();
};

// Its work grows with the pixels and what is selected, and hardly with the rows in the range.
Result<Scene> zoom(const History& history, const Window& window, const Selection& selection);

// Folds rows into a scene, as they come.
class SceneFold {
 public:
  SceneFold(const Catalog& catalog, const Selection& selection, Duration width, TimeRange range = {});

  void add(const Span& span);
  void add(const Event& event);
  void add(const Sample& sample);
  void add(const Allocation&) {}
  // Of that table, with no need to read its rows.
  template <class Row>
  void add_level(const IndexedChunk& chunk, const Buckets& level);
  // Of the same width.
  void add(const Scene& part);
  Scene take();

 private:
  bool wants(TrackId track) const { return selection_.wants(catalog_, track); }

  const Catalog& catalog_;
  const Selection& selection_;
  TimeRange range_;
  std::vector<Span> long_spans_;
  BucketFold spans_;
  BucketFold events_;
  BucketFold samples_;
};

}  // namespace warpglass::feed
