#pragma once

// The names under which a training run is stored. docs/training.md gives their meaning.

#include <string_view>

#include "model/definitions.hpp"

namespace warpglass {

inline constexpr std::string_view kTrainingSource = "training";
inline constexpr std::string_view kTopologySource = "topology";
inline constexpr std::string_view kLayerSeriesPrefix = "layer/";
inline constexpr std::string_view kNonFiniteSeries = "nonfinite";

inline bool is_training(const Source& source) {
  return source.kind == SourceKind::custom && source.name == kTrainingSource;
}
// Its method is JSON, and not for people.
inline bool is_topology(const Source& source) {
  return source.kind == SourceKind::custom && source.name == kTopologySource;
}

}  // namespace warpglass
