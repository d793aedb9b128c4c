#include "server/feed/history/lookups.hpp"

#include <map>

#include "analysis/places.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "store/chunk_codec.hpp"

namespace warpglass::feed {
namespace {

constexpr std::size_t kMostLinkedSpans = 100;
constexpr std::size_t kMostLinkedChunks = 32;
constexpr std::size_t kMostFoundNames = 100;

Duration distance(Time time, Time first, Time last) { return std::max({first - time, time - last, Duration{}}); }

class SpanInspection {
 public:
  SpanInspection(const History& history, const Span& span) : history_(history), details_{span} {}

  Result<SpanDetails> run() {
    Status status = follow_link();
    const Span& on_host = details_.launch ? *details_.launch : details_.span;
    if (status) status = find_scopes(on_host);
    if (status) status = find_stack(on_host);
    if (status) status = find_readings();
    return status ? Result<SpanDetails>{std::move(details_)} : status.error();
  }

 private:
  Status follow_link() {
    const Span& span = details_.span;
    if (!is_set(span.link)) return {};
    std::vector<const IndexedChunk*> chunks = history_.chunks_of<Span>({});
    std::erase_if(chunks, [&](const IndexedChunk* chunk) { return !chunk->may_hold(span.link); });
    std::stable_sort(chunks.begin(), chunks.end(), [&](const IndexedChunk* a, const IndexedChunk* b) {
      return distance(span.start, a->info.first, a->info.last) < distance(span.start, b->info.first, b->info.last);
    });
    chunks.resize(std::min(chunks.size(), kMostLinkedChunks));
    for (const IndexedChunk* chunk : chunks) {
      Status status = history_.visit<Span>(*chunk, {}, [&](const Span& other) {
        if (other.link != span.link) return;
        if (is_device_work(span.kind) && other.kind == SpanKind::call) details_.launch = other;
        if (span.kind == SpanKind::call && is_device_work(other.kind)) details_.work.push_back(other);
      });
      if (!status || details_.launch) return status;
    }
    std::sort(details_.work.begin(), details_.work.end(), comes_before<Span>);
    details_.work.resize(std::min(details_.work.size(), kMostLinkedSpans));
    return {};
  }

  Status find_scopes(const Span& inner) {
    Status status = history_.visit<Span>({inner.start, inner.start + Duration{1}}, [&](const Span& outer) {
      const bool is_scope =
          outer.kind == SpanKind::range || outer.kind == SpanKind::op || outer.kind == SpanKind::frame;
      if (is_scope && outer.track == inner.track && outer != inner && outer.end() >= inner.end())
        details_.within.push_back(outer);
    });
    std::sort(details_.within.begin(), details_.within.end(), comes_before<Span>);
    return status;
  }

  Status find_stack(const Span& span) {
    details_.stack = span.stack;
    if (is_set(span.stack)) return {};
    Duration nearest = Duration::max();
    return history_.visit<Event>({span.start - kNearSample, span.end() + kNearSample}, [&](const Event& sample) {
      const Duration away = distance(sample.start, span.start, span.end());
      if (sample.track != span.track || !is_set(sample.stack) || away >= nearest) return;
      nearest = away;
      details_.stack = sample.stack;
      details_.stack_offset = sample.start < span.start ? -away : away;
    });
  }

  Status find_readings() {
    const Catalog& catalog = *history_.catalog;
    const DeviceId device = catalog.tracks[details_.span.track].device;
    const TimeRange range{details_.span.start, std::max(details_.span.end(), details_.span.start + Duration{1})};
    std::map<SeriesId, MeanReading> sums;
    for (const IndexedChunk* chunk : history_.chunks_of<Sample>(range)) {
      if (!is_set(device) || catalog.sources[chunk->source].device != device) continue;
      Status status = history_.visit<Sample>(*chunk, range, [&](const Sample& sample) {
        for (const SeriesValue& value : sample.values) {
          sums[value.series].mean += shown_value(catalog, sample, value);
          ++sums[value.series].samples;
        }
      });
      if (!status) return status;
    }
    for (const auto& [series, sum] : sums)
      details_.readings.push_back({series, sum.mean / static_cast<double>(sum.samples), sum.samples});
    return {};
  }

  const History& history_;
  SpanDetails details_;
};

std::vector<bool> names_holding(const Catalog& catalog, std::string_view text) {
  const std::string wanted = lowercased(text);
  std::vector<bool> matches(catalog.names.id_limit());
  for (const Name& name : catalog.names)
    matches[index_of(catalog.names.id_of(name))] = contains(lowercased(name.text), wanted);
  return matches;
}

// Gives the chunks that hold any.
std::vector<const IndexedChunk*> count_matches(const History& history, const std::vector<bool>& matches, Found& found) {
  std::map<NameId, NameTotal> totals;
  std::vector<const IndexedChunk*> holders;
  for (const IndexedChunk* chunk : history.chunks_of<Span>({})) {
    const std::int64_t before = found.count;
    for (const NameTotal& part : chunk->names) {
      if (!matches[index_of(part.name)]) continue;
      NameTotal& total = totals.try_emplace(part.name, NameTotal{part.name}).first->second;
      total.count += part.count;
      found.count += part.count;
      add_saturating(total.time, part.time);
    }
    if (found.count > before) holders.push_back(chunk);
  }
  for (const auto& [name, total] : totals) found.names.push_back(total);
  std::stable_sort(found.names.begin(), found.names.end(),
                   [](const NameTotal& a, const NameTotal& b) { return a.time > b.time; });
  found.names.resize(std::min(found.names.size(), kMostFoundNames));
  return holders;
}

}  // namespace

Result<SpanDetails> span_details(const History& history, const SpanPick& pick) {
  const auto rank = [&](const Span& span) {
    return std::tuple{distance(pick.at, span.start, span.end()), span.start != pick.at, span.duration};
  };
  std::optional<Span> best;
  const Status status =
      history.visit<Span>({pick.at - pick.slack, pick.at + pick.slack + Duration{1}}, [&](const Span& span) {
        if (span.track != pick.track || (is_set(pick.name) && span.name != pick.name)) return;
        if (!best || rank(span) < rank(*best)) best = span;
      });
  if (!status) return status.error();
  if (!best) return Error{"that track has no span at that time"};
  return SpanInspection{history, *best}.run();
}

Result<Found> search_spans(const History& history, const Search& search) {
  const std::vector<bool> matches = names_holding(*history.catalog, search.text);
  Found found;
  std::vector<const IndexedChunk*> chunks = count_matches(history, matches, found);
  // How far a time lies in the direction of the search; negative for what is behind it.
  const auto ahead = [&](Time time) {
    return search.is_backward ? search.from - Duration{1} - time : time - search.from;
  };
  const auto nearest = [&](const IndexedChunk* chunk) {
    return std::min(ahead(chunk->info.first), ahead(chunk->info.last));
  };
  std::erase_if(chunks, [&](const IndexedChunk* chunk) {
    return std::max(ahead(chunk->info.first), ahead(chunk->info.last)) < Duration{};
  });
  std::stable_sort(chunks.begin(), chunks.end(), [&](const auto* a, const auto* b) { return nearest(a) < nearest(b); });
  for (const IndexedChunk* chunk : chunks) {
    if (found.spans.size() == search.limit && nearest(chunk) > ahead(found.spans.back().start)) break;
    const Status status = history.visit<Span>(*chunk, {}, [&](const Span& span) {
      if (matches[index_of(span.name)] && ahead(span.start) >= Duration{}) found.spans.push_back(span);
    });
    if (!status) return status.error();
    std::stable_sort(found.spans.begin(), found.spans.end(),
                     [&](const Span& a, const Span& b) { return ahead(a.start) < ahead(b.start); });
    found.spans.resize(std::min(found.spans.size(), search.limit));
  }
  return found;
}

}  // namespace warpglass::feed
