#pragma once

// The text messages of docs/protocol.md that more than one part writes.

#include "base/function_ref.hpp"
#include "base/json_writer.hpp"
#include "model/catalog.hpp"
#include "net/websocket.hpp"

namespace warpglass::feed {

// The names, shapes and stacks that a message uses.
struct References {
  std::vector<NameId> names;
  std::vector<ShapeId> shapes;
  std::vector<StackId> stacks;

  void remove_repeats();
};

struct Outgoing {
  net::SocketMessage message;
  References references;
};

using Fields = FunctionRef<void(JsonWriter&)>;

// "from" and "to".
void write_range(JsonWriter& json, TimeRange range, Time origin);

// The tables that every viewer has whole.
std::string whole_catalog_message(const Catalog& catalog, Time origin);
// Their rows that were added or edited since the last call, if any.
std::optional<std::string> catalog_changes_message(Catalog& catalog, Time origin);

// Which names, shapes and stacks one viewer has been sent.
class Acquaintance {
 public:
  // The message that gives it those that it lacks, if any.
  std::optional<std::string> introduce(const References& references, const Catalog& catalog);

 private:
  std::vector<bool> names_;
  std::vector<bool> shapes_;
  std::vector<bool> stacks_;
};

}  // namespace warpglass::feed
