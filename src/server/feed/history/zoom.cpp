#include "server/feed/history/zoom.hpp"

#include <map>

#include "base/parallel.hpp"
#include "store/chunk_codec.hpp"

namespace warpglass::feed {
namespace {

using Chunks = std::vector<const IndexedChunk*>;

// Chunks with no more rows than this together are read whole, to give the rows of tracks that have few.
constexpr std::int64_t kRowsWorthReading = 70'000;
constexpr std::int64_t kRowsPerPixel = 2;
constexpr std::size_t kMostLongSpans = 500'000;

void keep_if_any(std::vector<Buckets>& list, Buckets buckets) {
  if (!buckets.buckets.empty()) list.push_back(std::move(buckets));
}

template <class Row>
void append(std::vector<Row>& to, std::vector<Row>& from) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
}

class Zooming {
 public:
  Zooming(const History& history, const Window& window, const Selection& selection)
      : history_(history),
        catalog_(*history.catalog),
        selection_(selection),
        window_(window),
        width_(window.bucket_width()),
        padded_{window.range.start - 2 * width_, window.range.end + width_},
        fold_(catalog_, selection, width_, window.range) {}

  Result<Scene> run() {
    Status status;
    if (!selection_.tracks || !selection_.tracks->empty()) {
      status = add_tracks<Span>();
      if (status) status = add_tracks<Event>();
    }
    if (status) status = add_sources();
    if (!status) return status.error();
    add_scene(fold_.take());
    if (!coarse_.empty()) add_coarse();
    scene_.sort_rows();
    return std::move(scene_);
  }

 private:
  void add_scene(Scene part) {
    append(scene_.rows.spans, part.rows.spans);
    append(scene_.span_buckets, part.span_buckets);
    append(scene_.event_buckets, part.event_buckets);
    append(scene_.sample_buckets, part.sample_buckets);
  }

  // Takes out those that have lost their rows.
  template <class Row>
  Chunks with_rows(Chunks chunks) {
    std::erase_if(chunks, [&](const IndexedChunk* chunk) {
      if (!chunk->info.is_thinned) return false;
      const Buckets* level = chunk->level_for(width_);
      level ? fold_.add_level<Row>(*chunk, *level) : coarse_.push_back(chunk);
      return true;
    });
    return chunks;
  }

  void add_coarse() {
    Duration width = width_;
    for (const IndexedChunk* chunk : coarse_) width = std::max(width, chunk->levels.front().width);
    SceneFold fold{catalog_, selection_, width, window_.range};
    for (const IndexedChunk* chunk : coarse_) {
      chunk->info.table == kSamplesTable ? fold.add_level<Sample>(*chunk, chunk->levels.front())
                                         : fold.add_level<Span>(*chunk, chunk->levels.front());
    }
    add_scene(fold.take());
  }

  // Those that must be read are read side by side, and all are then joined in their order.
  template <class Row>
  Status fold_chunks(const Chunks& chunks) {
    std::vector<std::size_t> unread;
    for (std::size_t at = 0; at < chunks.size(); ++at) {
      if (!chunks[at]->level_for(width_)) unread.push_back(at);
    }
    std::vector<Result<Scene>> parts(chunks.size());
    parallel_for(unread.size(), worker_count(unread.size()), [&](std::size_t task, std::size_t) {
      SceneFold fold{catalog_, selection_, width_, window_.range};
      const Status status = history_.visit<Row>(*chunks[unread[task]], padded_, [&](const Row& row) { fold.add(row); });
      parts[unread[task]] = status ? Result<Scene>{fold.take()} : status.error();
    });
    for (std::size_t at = 0; at < chunks.size(); ++at) {
      if (!parts[at]) return parts[at].error();
      const Buckets* level = chunks[at]->level_for(width_);
      level ? fold_.add_level<Row>(*chunks[at], *level) : fold_.add(*parts[at]);
    }
    return {};
  }

  template <class Row>
  Status add_tracks() {
    const Chunks chunks = with_rows<Row>(history_.chunks_of<Row>(padded_));
    std::int64_t rows = 0;
    for (const IndexedChunk* chunk : chunks) rows += chunk->info.rows;
    if (rows > kRowsWorthReading) return fold_chunks<Row>(chunks);

    std::vector<Result<SharedRows<Row>>> parts(chunks.size());
    parallel_for(chunks.size(), worker_count(chunks.size()),
                 [&](std::size_t at, std::size_t) { parts[at] = chunks[at]->read<Row>(catalog_); });
    std::vector<std::int64_t> in_track(catalog_.tracks.id_limit());
    for (const auto& part : parts) {
      if (!part) return part.error();
      for (const Row& row : **part) in_track[index_of(row.track)] += padded_.touches(row.start, row.end()) ? 1 : 0;
    }
    for (const auto& part : parts) {
      for (const Row& row : **part) {
        if (in_track[index_of(row.track)] > kRowsPerPixel * window_.pixels) {
          fold_.add(row);
        } else if (window_.range.touches(row.start, row.end()) && selection_.wants(catalog_, row.track)) {
          scene_.rows.of<Row>().push_back(row);
        }
      }
    }
    return {};
  }

  Status add_sources() {
    std::map<SourceId, Chunks> wanted;
    for (const Series& series : catalog_.series) {
      if (selection_.wants(catalog_, catalog_.series.id_of(series))) wanted[series.source];
    }
    if (wanted.empty()) return {};
    Chunks thinned;
    for (const IndexedChunk* chunk : history_.chunks_of<Sample>({})) {
      if (chunk->info.is_thinned && chunk->touches(padded_)) thinned.push_back(chunk);
      const auto source = chunk->info.is_thinned ? wanted.end() : wanted.find(chunk->source);
      if (source != wanted.end()) source->second.push_back(chunk);
    }
    with_rows<Sample>(thinned);
    Chunks dense;
    for (const auto& [source, chunks] : wanted) {
      if (likely_samples(chunks) > static_cast<double>(kRowsPerPixel * window_.pixels)) {
        std::copy_if(chunks.begin(), chunks.end(), std::back_inserter(dense),
                     [&](const IndexedChunk* chunk) { return chunk->touches(padded_); });
      } else if (Status status = add_samples(chunks); !status) {
        return status;
      }
    }
    return fold_chunks<Sample>(dense);
  }

  double likely_samples(const Chunks& chunks) const {
    double count = 0;
    for (const IndexedChunk* chunk : chunks) count += chunk->likely_rows(padded_);
    return count;
  }

  // With the one before the range and the one after it, so that a line reaches the edges.
  Status add_samples(const Chunks& chunks) {
    const TimeRange range = window_.range;
    TimeRange read = range;
    Time latest_before = Time::min();
    Time earliest_after = Time::max();
    for (const IndexedChunk* chunk : chunks) {
      if (chunk->info.first < range.start)
        latest_before = std::max(latest_before, std::min(chunk->info.last, range.start));
      if (chunk->info.last >= range.end)
        earliest_after = std::min(earliest_after, std::max(chunk->info.first, range.end));
    }
    if (latest_before != Time::min()) read.start = latest_before;
    if (earliest_after != Time::max()) read.end = earliest_after + Duration{1};

    std::optional<Sample> before;
    std::optional<Sample> after;
    for (const IndexedChunk* chunk : chunks) {
      if (!chunk->touches(read)) continue;
      const Sample* last = before ? &*before : nullptr;
      const Sample* next = after ? &*after : nullptr;
      const auto rows = chunk->read<Sample>(catalog_);
      if (!rows) return rows.error();
      for (const Sample& row : **rows) {
        if (range.touches(row.start, row.end())) {
          scene_.rows.samples.push_back(row);
        } else if (row.start < range.start) {
          if (!last || row.start > last->start) last = &row;
        } else if (!next || row.start < next->start) {
          next = &row;
        }
      }
      if (last) before = Sample{*last};
      if (next) after = Sample{*next};
    }
    if (before) scene_.rows.samples.push_back(std::move(*before));
    if (after) scene_.rows.samples.push_back(std::move(*after));
    return {};
  }

  const History& history_;
  const Catalog& catalog_;
  const Selection& selection_;
  Window window_;
  Duration width_;
  TimeRange padded_;  // the buckets at both ends reach beyond the range
  SceneFold fold_;
  Chunks coarse_;
  Scene scene_;
};

}  // namespace

void Scene::sort_rows() {
  for_each_row_list(rows, []<class Row>(std::vector<Row>& list) {
    std::stable_sort(list.begin(), list.end(), [](const Row& a, const Row& b) { return comes_before(a, b); });
  });
}

SceneFold::SceneFold(const Catalog& catalog, const Selection& selection, Duration width, TimeRange range)
    : catalog_(catalog),
      selection_(selection),
      range_(range),
      spans_(width, range),
      events_(width, range),
      samples_(width, range) {}

void SceneFold::add(const Span& span) {
  if (!wants(span.track)) return;
  if (span.duration < spans_.width()) return spans_.add(span);
  if (range_.touches(span.start, span.end())) long_spans_.push_back(span);
}

void SceneFold::add(const Event& event) {
  if (wants(event.track)) events_.add(event);
}

void SceneFold::add(const Sample& sample) {
  for (const SeriesValue& value : sample.values) {
    if (selection_.wants(catalog_, value.series))
      samples_.add(value.series, sample.start, shown_value(catalog_, sample, value));
  }
}

template <class Row>
void SceneFold::add_level(const IndexedChunk& chunk, const Buckets& level) {
  constexpr bool kIsOfSamples = std::is_same_v<Row, Sample>;
  BucketFold& fold = kIsOfSamples ? samples_ : std::is_same_v<Row, Span> ? spans_ : events_;
  for (auto first = level.buckets.begin(); first != level.buckets.end();) {
    const std::uint32_t key = first->key;
    const auto end = std::partition_point(first, level.buckets.end(), [&](const Bucket& at) { return at.key == key; });
    if (kIsOfSamples ? selection_.wants(catalog_, SeriesId{key}) : wants(track_in(key)))
      std::for_each(first, end, [&](const Bucket& bucket) { fold.add(bucket); });
    first = end;
  }
  for (auto span = chunk.long_spans.begin(); span != chunk.long_spans.end() && span->duration >= level.width; ++span)
    add(*span);
}

void SceneFold::add(const Scene& part) {
  const auto add_all = [](const std::vector<Buckets>& list, BucketFold& fold) {
    for (const Buckets& buckets : list) {
      for (const Bucket& bucket : buckets.buckets) fold.add(bucket);
    }
  };
  add_all(part.span_buckets, spans_);
  add_all(part.event_buckets, events_);
  add_all(part.sample_buckets, samples_);
  long_spans_.insert(long_spans_.end(), part.rows.spans.begin(), part.rows.spans.end());
}

Scene SceneFold::take() {
  if (long_spans_.size() > kMostLongSpans) {
    std::nth_element(long_spans_.begin(), long_spans_.begin() + kMostLongSpans, long_spans_.end(),
                     [](const Span& a, const Span& b) { return a.duration > b.duration; });
    long_spans_.resize(kMostLongSpans);
  }
  Scene scene{{.spans = std::exchange(long_spans_, {})}};
  keep_if_any(scene.span_buckets, spans_.take());
  keep_if_any(scene.event_buckets, events_.take());
  keep_if_any(scene.sample_buckets, samples_.take());
  return scene;
}

Result<Scene> zoom(const History& history, const Window& window, const Selection& selection) {
  return Zooming{history, window, selection}.run();
}

}  // namespace warpglass::feed
