#pragma once

#include <algorithm>
#include <bitset>
#include <optional>

#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass::feed {

enum class Channel : std::uint8_t { telemetry, kernels, profiler, training, debug };
constexpr auto enum_names(Channel) { return std::array{"telemetry", "kernels", "profiler", "training", "debug"}; }

// What a viewer wants. The default is everything.
struct Selection {
  using Channels = std::bitset<enum_names(Channel{}).size()>;

  Channels channels = Channels{}.set();
  std::optional<std::vector<TrackId>> tracks;  // sorted
  std::optional<std::vector<SeriesId>> series;

  bool has(Channel channel) const { return channels[static_cast<std::size_t>(channel)]; }
  bool has_rows() const { return channels.count() > (has(Channel::debug) ? 1 : 0); }

  bool wants(const Catalog& catalog, TrackId track) const {
    return has(is_set(catalog.tracks[track].device) ? Channel::kernels : Channel::profiler) &&
           (!tracks || std::binary_search(tracks->begin(), tracks->end(), track));
  }
  bool wants(const Catalog& catalog, SeriesId id) const {
    const bool is_custom = catalog.sources[catalog.series[id].source].kind == SourceKind::custom;
    return has(is_custom ? Channel::training : Channel::telemetry) &&
           (!series || std::binary_search(series->begin(), series->end(), id));
  }

  bool operator==(const Selection&) const = default;
};

}  // namespace warpglass::feed
