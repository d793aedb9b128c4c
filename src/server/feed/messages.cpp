#include "server/feed/messages.hpp"

#include <algorithm>

#include "model/columns.hpp"
#include "model/sensor_table.hpp"

namespace warpglass::feed {
namespace {

template <class Row>
constexpr bool kIsSentWhole = !std::is_same_v<Row, Name> && !std::is_same_v<Row, LaunchShape> &&
                              !std::is_same_v<Row, Stack> && !std::is_same_v<Row, ClockSnapshot>;

template <class Field>
void write_column(JsonWriter& json, const char* name, const Field& field, Time origin) {
  if constexpr (NamedEnum<Field>) {
    json.field(name, name_of(field));
  } else if constexpr (std::is_enum_v<Field>) {
    json.field(name, index_of(field));
  } else if constexpr (std::is_same_v<Field, Time>) {
    json.field(name, (field - origin).count());
  } else {
    json.field(name, field);
  }
}

template <class Id, class Row>
void write_table(JsonWriter& json, const char* name, const Table<Id, Row>& table, const std::vector<Id>& ids,
                 Time origin = {}) {
  if (ids.empty()) return;
  json.objects(name, ids, [&](Id id) {
    json.field("id", index_of(id));
    for_each_column(table[id],
                    [&](const char* column, const auto& field) { write_column(json, column, field, origin); });
    if constexpr (std::is_same_v<Row, Series>) {
      const auto sensor = sensor_named(table[id].name);
      json.field("label", sensor ? info_of(*sensor).label : "");
      json.field("help", sensor ? info_of(*sensor).help : "");
    }
  });
}

template <class Id>
void sort_uniquely(std::vector<Id>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

// Gives whether it was new.
template <class Id>
bool meet(Id id, std::vector<bool>& known, std::vector<Id>& met) {
  if (index_of(id) >= known.size()) known.resize(2 * index_of(id) + 1);
  if (!is_set(id) || known[index_of(id)]) return false;
  known[index_of(id)] = true;
  met.push_back(id);
  return true;
}

}  // namespace

void References::remove_repeats() {
  sort_uniquely(names);
  sort_uniquely(shapes);
  sort_uniquely(stacks);
}

void write_range(JsonWriter& json, TimeRange range, Time origin) {
  json.field("from", (range.start - origin).count());
  json.field("to", (range.end - origin).count());
}

std::string whole_catalog_message(const Catalog& catalog, Time origin) {
  return json_of_type("catalog", [&](JsonWriter& json) {
    for_each_table(catalog, [&]<class Id, class Row>(const char* name, const Table<Id, Row>& table) {
      if constexpr (kIsSentWhole<Row>) {
        std::vector<Id> ids;
        for (const Row& row : table) ids.push_back(table.id_of(row));
        write_table(json, name, table, ids, origin);
      }
    });
  });
}

std::optional<std::string> catalog_changes_message(Catalog& catalog, Time origin) {
  bool has_any = false;
  std::string text = json_of_type("catalog", [&](JsonWriter& json) {
    for_each_table(catalog, [&]<class Id, class Row>(const char* name, Table<Id, Row>& table) {
      if constexpr (kIsSentWhole<Row>) {
        const std::vector<Id> ids = table.take_changes();
        has_any = has_any || !ids.empty();
        write_table(json, name, table, ids, origin);
      }
    });
  });
  return has_any ? std::optional{std::move(text)} : std::nullopt;
}

std::optional<std::string> Acquaintance::introduce(const References& references, const Catalog& catalog) {
  References met;
  for (const NameId name : references.names) meet(name, names_, met.names);
  for (const ShapeId shape : references.shapes) meet(shape, shapes_, met.shapes);
  for (StackId stack : references.stacks) {
    for (; meet(stack, stacks_, met.stacks); stack = catalog.stacks[stack].caller) {
      meet(catalog.stacks[stack].function, names_, met.names);
      meet(catalog.stacks[stack].file, names_, met.names);
    }
  }
  if (met.names.empty() && met.shapes.empty() && met.stacks.empty()) return std::nullopt;
  return json_of_type("catalog", [&](JsonWriter& json) {
    write_table(json, "names", catalog.names, met.names);
    write_table(json, "shapes", catalog.shapes, met.shapes);
    write_table(json, "stacks", catalog.stacks, met.stacks);
  });
}

}  // namespace warpglass::feed
