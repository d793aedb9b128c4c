#include "server/feed/history/idle_history.hpp"

namespace warpglass::feed {
namespace {

constexpr std::uint32_t kIdleCauses = enum_names(IdleCause{}).size();

TrackId idle_track(DeviceId device, IdleCause cause) {
  return TrackId{static_cast<std::uint32_t>(device) * kIdleCauses + static_cast<std::uint32_t>(cause) + 1};
}

IdleRow idle_row(TrackId track, Time start, Duration duration, double covered_ns, std::uint32_t count) {
  const std::uint32_t number = static_cast<std::uint32_t>(track) - 1;
  return {
      DeviceId{number / kIdleCauses}, start, duration, covered_ns, count, static_cast<IdleCause>(number % kIdleCauses)};
}

void add_buckets(const Buckets& level, std::vector<IdleRow>& rows) {
  std::map<std::pair<DeviceId, Time>, std::pair<IdleRow, double>> joined;
  for (const Bucket& bucket : level.buckets) {
    const IdleRow part = idle_row(track_in(bucket.key), bucket.start, level.width, bucket.total, bucket.count);
    const auto [entry, is_new] = joined.try_emplace({part.device, part.start}, part, part.covered_ns);
    auto& [row, most_of_one_cause] = entry->second;
    if (is_new) continue;
    row.count += part.count;
    row.covered_ns += part.covered_ns;
    if (part.covered_ns > most_of_one_cause) row.cause = part.cause;
    most_of_one_cause = std::max(most_of_one_cause, part.covered_ns);
  }
  for (const auto& entry : joined) rows.push_back(entry.second.first);
}

}  // namespace

IdleGathering::IdleGathering(const Catalog& recorded) : growing_(recorded.devices.id_limit()) {
  for (std::size_t track = 0; track < growing_.size() * kIdleCauses; ++track) catalog_.tracks.add({});
}

void IdleGathering::add(DeviceId device, IdleCause cause, TimeRange stretch) {
  Span& span = growing_[index_of(device)];
  const TrackId track = idle_track(device, cause);
  if (span.track != track || span.end() != stretch.start) {
    if (is_set(span.track)) shelf_.add(span, catalog_);
    span = {.start = stretch.start, .track = track};
  }
  span.duration = stretch.end - span.start;
}

SharedHistory IdleGathering::finish() {
  for (const Span& span : growing_) {
    if (is_set(span.track)) shelf_.add(span, catalog_);
  }
  History history{std::make_shared<Catalog>(catalog_), shelf_.chunks()};
  history.sort_chunks();
  return std::make_shared<History>(std::move(history));
}

Result<std::vector<IdleRow>> zoom_idle(const History& idle, const Window& window) {
  const Selection all;
  auto scene = zoom(idle, window, all);
  if (!scene) return scene.error();
  if (!scene->span_buckets.empty()) {
    // Short stretches of a rare cause would lie over the buckets of the others.
    SceneFold fold{*idle.catalog, all, window.bucket_width(), window.range};
    for (const Span& span : std::exchange(scene->rows.spans, {})) fold.add(span);
    fold.add(*scene);
    scene = fold.take();
  }
  std::vector<IdleRow> rows;
  for (const Buckets& level : scene->span_buckets) add_buckets(level, rows);
  for (const Span& span : scene->rows.spans)
    rows.push_back(idle_row(span.track, span.start, span.duration, static_cast<double>(span.duration.count()), 1));
  std::stable_sort(rows.begin(), rows.end(), [](const IdleRow& a, const IdleRow& b) {
    return std::tie(a.device, a.start) < std::tie(b.device, b.start);
  });
  return rows;
}

}  // namespace warpglass::feed
