#pragma once

#include "formats/json/value.hpp"
#include "formats/trace_builder.hpp"

namespace warpglass::formats {

// What PyTorch writes beside the events, before or after them.
class TorchHeader {
 public:
  static bool reads(std::string_view key);

  void add(std::string_view key, const JsonValue& value);
  void apply(TraceBuilder& trace) const;

 private:
  std::vector<Device> devices_;
  std::optional<std::int64_t> base_time_ns_;
  std::optional<std::int64_t> rank_;
  std::string host_name_;
};

}  // namespace warpglass::formats
