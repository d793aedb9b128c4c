#pragma once

#include "base/json_writer.hpp"
#include "formats/chrome/lanes.hpp"

namespace warpglass::formats {

// Writes rows as PyTorch would. The catalog's ids go beside `args`, where viewers do not show them.
class EventWriter {
 public:
  EventWriter(const Catalog& catalog, JsonWriter& json) : catalog_(catalog), json_(json), lanes_(catalog) {}

  void write_process_names();
  // Each kind in order of time.
  void write(const Span& span);
  void write(const Event& event);
  void write(const Allocation& allocation);
  void write(const Sample& sample);

 private:
  // `rest` writes the members that follow the name and the place.
  void write_event(std::string_view phase, std::string_view category, std::string_view name, Place place,
                   FunctionRef<void()> rest);
  void write_label(std::string_view kind, Place place, std::string_view label);
  void write_lane_name(TrackId track, Place place, std::size_t lane);
  void write_args(const Span& span);
  void write_shape(const LaunchShape& shape);
  void write_inputs(NameId inputs);
  void write_call_stack(StackId stack);
  void write_flow(const Span& span, Place place);
  template <class Number>
  void write_if_set(std::string_view key, Number number);

  const Catalog& catalog_;
  JsonWriter& json_;
  Lanes lanes_;
  std::set<Link> launched_;  // whose work has not been seen yet
};

}  // namespace warpglass::formats
