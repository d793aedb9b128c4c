#include "formats/chrome/catalog_block.hpp"

#include <fmt/core.h>

#include "formats/trace_builder.hpp"
#include "model/columns.hpp"

namespace warpglass::formats {
namespace {

constexpr std::int64_t kBlockVersion = 1;

// No catalog has more.
template <class Row>
constexpr std::size_t kMostRows = std::is_same_v<Row, Device> ? kMostDevices : 2 * kMostStacks;

template <class Field>
constexpr bool kIsTime = std::is_same_v<Field, Time> || std::is_same_v<Field, WallTime>;

// What is at its default is left out.
template <class Field>
void write_field(JsonWriter& json, std::string_view column, const Field& field) {
  if constexpr (NamedEnum<Field>) {
    json.field(column, name_of(field));
  } else if (field == Field{}) {
    return;
  } else if constexpr (std::is_enum_v<Field>) {
    json.field(column, index_of(field));
  } else if constexpr (kIsTime<Field>) {
    json.field(column, nanoseconds(field));
  } else {
    json.field(column, field);
  }
}

template <class Field>
bool read_field(const Catalog& catalog, const JsonValue& value, Field& field) {
  if (!value) return true;
  const auto number = value.integer();
  if constexpr (NamedEnum<Field>) {
    field = enum_named<Field>(value.text).value_or(Field{});
  } else if constexpr (std::is_same_v<Field, std::string>) {
    field = repaired_utf8(value.text);
  } else if (!number) {
    return false;
  } else if constexpr (kIsTime<Field>) {
    field = Field{Duration{*number}};
  } else {
    field = static_cast<Field>(*number);
  }
  return is_sound(catalog, field);
}

template <class Id, class Row>
bool read_table(JsonScanner& json, Catalog& catalog, Table<Id, Row>& table) {
  return json.for_each_element([&] {
    const JsonValue* object = json.parse();
    bool sound = object != nullptr && object->is_object() && table.id_limit() <= kMostRows<Row>;
    if (!sound) return false;
    Row row;
    for_each_column(row,
                    [&](const char* column, auto& field) { sound &= read_field(catalog, (*object)[column], field); });
    if (!sound) return false;
    if constexpr (std::is_same_v<Row, Name>) {
      catalog.intern(row.text);
    } else if constexpr (std::is_same_v<Row, Stack> || std::is_same_v<Row, LaunchShape>) {
      catalog.intern(row);
    } else {
      table.add(std::move(row));
    }
    return true;
  });
}

bool read_member(JsonScanner& json, Catalog& catalog, std::string_view key) {
  std::optional<bool> sound;
  for_each_table(catalog, [&]<class Id, class Row>(const char* name, Table<Id, Row>& table) {
    if (key == name) sound = read_table(json, catalog, table);
  });
  return sound ? *sound : json.skip();
}

}  // namespace

void write_catalog_block(const Catalog& catalog, JsonWriter& json, Output& output) {
  json.object(kCatalogBlockKey, [&] {
    json.field("version", kBlockVersion);
    for_each_table(catalog, [&]<class Id, class Row>(const char* name, const Table<Id, Row>& table) {
      json.break_line();
      json.objects(name, table, [&](const Row& row) {
        json.field("id", index_of(table.id_of(row)));
        for_each_column(row, [&](const char* column, const auto& field) { write_field(json, column, field); });
        output.drain();
      });
    });
  });
}

Status read_catalog_block(JsonScanner& json, Catalog& catalog) {
  std::int64_t version = kBlockVersion;
  const bool sound = json.for_each_member([&](std::string_view key) {
    if (key != "version") return read_member(json, catalog, key);
    const JsonValue* value = json.parse();
    if (value != nullptr) version = value->integer().value_or(kBlockVersion);
    return value != nullptr && version <= kBlockVersion;
  });
  if (version > kBlockVersion) {
    return Error{
        fmt::format("it is an export of version {}, and this warpglass reads up to {}", version, kBlockVersion),
        "use a newer warpglass"};
  }
  if (sound || !json.status()) return json.status();
  return Error{"its \"warpglass\" member is damaged or cut off", "export it again, or remove that member"};
}

}  // namespace warpglass::formats
