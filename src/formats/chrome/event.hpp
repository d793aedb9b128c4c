#pragma once

#include "formats/json/value.hpp"
#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass::formats {

// Of a counter event: for how long from its time it counted.
inline constexpr std::string_view kIntervalKey = "interval_us";

// The members of one object of a Chrome trace's event list.
struct ChromeEvent {
  explicit ChromeEvent(const JsonValue& object);

  std::optional<Time> time() const;

  char phase = 0;
  std::string_view name;
  std::string_view category;
  const JsonValue* pid = &kMissingValue;
  const JsonValue* tid = &kMissingValue;
  const JsonValue* ts = &kMissingValue;
  const JsonValue* dur = &kMissingValue;
  const JsonValue* args = &kMissingValue;
};

struct Category {
  std::string_view name;
  SpanKind kind{};
  bool on_device = false;
};

// In any case of letters. One that we do not know is of the kind `other`, on the host.
Category category_named(std::string_view name);
// The one that PyTorch would give such a span.
std::string_view category_for(SpanKind kind, bool on_device);

// These read what PyTorch puts in `args`.
ShapeId intern_shape(Catalog& catalog, const JsonValue& args);
// As `[[sizes...],[types...]]`.
NameId intern_inputs(Catalog& catalog, const JsonValue& args);

struct InputParts {
  std::string sizes;
  std::string types;
};
// Empty unless `intern_inputs` would give this text back from its parts.
std::optional<InputParts> split_inputs(std::string_view inputs);

}  // namespace warpglass::formats
