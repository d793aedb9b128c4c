#pragma once

#include "formats/chrome/event.hpp"
#include "model/sink.hpp"

namespace warpglass::formats {

// Turns the events of our own export back into its rows. They give the ids of a catalog that has been read already.
class OwnEvents {
 public:
  explicit OwnEvents(Sink& sink);

  // False when it lacks what its phase needs, or refers to what the catalog lacks.
  bool add(const ChromeEvent& event, const JsonValue& object);

 private:
  bool add_span(const ChromeEvent& event, const JsonValue& object, Time start);
  bool add_allocation(const JsonValue& args, const JsonValue& object, Time start);
  bool add_sample(const JsonValue& args, const JsonValue& object, Time start);
  template <class Row>
  bool add_if_sound(const Row& row);

  Sink& sink_;
  Catalog& catalog_;
  std::map<std::pair<SourceId, std::string_view>, SeriesId> series_;
};

}  // namespace warpglass::formats
