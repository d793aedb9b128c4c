#pragma once

#include "model/reader.hpp"
#include "model/sink.hpp"

namespace warpglass {

// Copies recordings into one. Devices of the same UUID become one device, and each recording is moved onto the first
// one's clock by way of their wall-clock snapshots.
class Merger {
 public:
  explicit Merger(Sink& sink) : sink_(sink) {}

  Status add(const Reader& reader);

 private:
  Duration shift_for(const Catalog& catalog);

  Sink& sink_;
  std::optional<Duration> wall_offset_;
  std::int64_t link_base_ = 0;
};

}  // namespace warpglass
