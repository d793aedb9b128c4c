#pragma once

#include "engine/watch/incidents.hpp"
#include "store/recording.hpp"

namespace warpglass {

// Where the recordings of incidents go. It deletes only recordings that have a name of its own making for this host.
struct IncidentFolder {
  std::string folder = usual_folder();
  std::int64_t quota_bytes = 1'000'000'000;  // 0 saves none

  static std::string usual_folder();

  // Whether a recording could be saved. It makes nothing.
  Status check() const;
  std::string path_for(WallTime time) const;
  // Joins the excerpts and marks the incidents in them. The file appears, or is replaced, whole; then the oldest go
  // until the rest fit the quota.
  Status save(const std::string& path, std::span<const Recording> excerpts, std::span<const Incident> incidents) const;
};

}  // namespace warpglass
