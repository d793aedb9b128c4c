#include "formats/tables/plain_table.hpp"

#include "formats/stack_text.hpp"
#include "model/columns.hpp"

namespace warpglass::formats {
namespace {

struct Reading {
  const Sample& sample;
  SeriesValue value;
};

// The model has 0 for "not known" in these.
template <class Row>
bool is_zero_absent(std::string_view column) {
  if constexpr (std::is_same_v<Row, Device>) return column != "device_index" && column != "compute_minor";
  if constexpr (std::is_same_v<Row, Span>) return column == "bytes" || column == "graph";
  if constexpr (std::is_same_v<Row, LaunchShape>) return column == "registers" || column.starts_with("block_");
  return column == "address" || column == "start_ticks";
}

// Lays a row out as cells, and names their columns on the way.
class Flattener {
 public:
  Flattener(const Catalog& catalog, References references) : catalog_(catalog), references_(references) {}

  template <class Row>
  void flatten(const Row& row, std::optional<std::size_t> id = {}) {
    cells_.clear();
    columns_.clear();
    if (id) put({"id", "INTEGER PRIMARY KEY"}, static_cast<std::int64_t>(*id));
    if constexpr (std::is_same_v<Row, Reading>) {
      add_columns(row.sample);
      add("series", row.value.series);
      put({"value", "REAL"}, row.value.value);
    } else {
      add_columns(row);
    }
  }

  std::span<const Cell> cells() const { return cells_; }
  const std::vector<PlainColumn>& columns() const { return columns_; }

 private:
  void put(PlainColumn column, Cell cell) {
    columns_.push_back(column);
    cells_.push_back(cell);
  }
  void add_integer(std::string_view column, std::int64_t value, bool is_present) {
    put({column, "INTEGER"}, is_present ? Cell{value} : Cell{});
  }
  void add_text(std::string_view column, std::string_view text) { put({column, "TEXT"}, text.empty() ? Cell{} : text); }

  template <class Row>
  void add_columns(const Row& row, bool is_present = true) {
    for_each_column(row, [&]<class Field>(const char* column, const Field& field) {
      if constexpr (std::is_integral_v<Field>) {
        add_integer(column, static_cast<std::int64_t>(field),
                    is_present && (field != 0 || !is_zero_absent<Row>(column)));
      } else {
        this->add(column, field);
      }
    });
  }

  template <class Field>
  void add(std::string_view column, const Field& field) {
    if constexpr (NamedEnum<Field>) {
      add_text(column, name_of(field));
    } else if constexpr (std::is_same_v<Field, Link>) {
      add_integer(column, static_cast<std::int64_t>(field), is_set(field));
    } else if constexpr (std::is_enum_v<Field>) {
      references_ == References::names ? add_named(column, field) : add_integer(column, index_of(field), is_set(field));
    } else if constexpr (std::is_same_v<Field, std::string>) {
      add_text(column, field);
    } else if constexpr (std::is_same_v<Field, Duration>) {
      add_integer(column, field.count(), true);
    } else if constexpr (std::is_same_v<Field, std::optional<std::int64_t>>) {
      add_integer(column, field.value_or(0), field.has_value());
    } else {
      add_integer(column, nanoseconds(field), true);
    }
  }

  void add_named(std::string_view column, NameId name) { add_text(column, catalog_.text(name)); }
  void add_named(std::string_view column, HostId host) { add_text(column, catalog_.hosts[host].name); }
  void add_named(std::string_view, ShapeId shape) { add_columns(catalog_.shapes[shape], is_set(shape)); }
  void add_named(std::string_view column, DeviceId device) {
    add_integer(column, catalog_.devices[device].index, is_set(device));
  }
  void add_named(std::string_view, ProcessId id) {
    const Process& process = catalog_.processes[id];
    add_integer("pid", process.pid, process.pid != 0);
    add("rank", process.rank);
  }
  void add_named(std::string_view, TrackId id) {
    const Track& track = catalog_.tracks[id];
    add_named({}, track.process);
    add_integer("thread", track.number, !is_set(track.device));
    add_named("device", track.device);
    add_integer("stream", track.number, is_set(track.device));
  }
  void add_named(std::string_view column, SourceId id) {
    const Source& source = catalog_.sources[id];
    add_text(column, source.name);
    add_named({}, source.process);
    add_named("device", source.device);
  }
  void add_named(std::string_view column, SeriesId series) {
    add_text(column, catalog_.series[series].name);
    add_text("unit", catalog_.series[series].unit);
  }
  void add_named(std::string_view column, StackId stack) {
    stack_ = stack_text(catalog_, stack);
    add_text(column, stack_);
  }

  const Catalog& catalog_;
  References references_;
  std::vector<Cell> cells_;
  std::vector<PlainColumn> columns_;
  std::string stack_;  // a row has at most one
};

template <class Row, class Visit>
Status visit_until_refused(const Rows<Row>& rows, Visit visit) {
  const Row* row = rows->next();
  while (row != nullptr && visit(*row)) row = rows->next();
  return rows->status();
}

}  // namespace

std::vector<std::string> plain_table_names() {
  std::vector<std::string> names{"spans", "events", "allocations", "samples"};
  const Catalog catalog;
  for_each_table(catalog, [&](const char* name, const auto&) { names.emplace_back(name); });
  return names;
}

std::vector<PlainColumn> plain_columns(std::string_view table, References references) {
  const Catalog catalog;
  Flattener flattener{catalog, references};
  if (table == "spans") flattener.flatten(Span{});
  if (table == "events") flattener.flatten(Event{});
  if (table == "allocations") flattener.flatten(Allocation{});
  if (table == "samples") flattener.flatten(Reading{Sample{}, {}});
  for_each_table(catalog, [&]<class Id, class Row>(const char* name, const Table<Id, Row>&) {
    if (table == name) flattener.flatten(Row{}, 0);
  });
  return flattener.columns();
}

Status for_each_plain_row(const Reader& reader, std::string_view table, References references,
                          FunctionRef<bool(std::span<const Cell>)> visit) {
  Flattener flattener{reader.catalog(), references};
  const auto visit_row = [&](const auto& row, std::optional<std::size_t> id = {}) {
    flattener.flatten(row, id);
    return visit(flattener.cells());
  };
  if (table == "spans") return visit_until_refused(reader.spans({}), visit_row);
  if (table == "events") return visit_until_refused(reader.events({}), visit_row);
  if (table == "allocations") return visit_until_refused(reader.allocations({}), visit_row);
  if (table == "samples") {
    return visit_until_refused(reader.samples({}), [&](const Sample& sample) {
      return std::all_of(sample.values.begin(), sample.values.end(), [&](const SeriesValue& value) {
        return visit_row(Reading{sample, value});
      });
    });
  }
  for_each_table(reader.catalog(), [&](const char* name, const auto& rows) {
    if (table != name) return;
    for (const auto& row : rows) {
      if (!visit_row(row, index_of(rows.id_of(row)))) return;
    }
  });
  return {};
}

}  // namespace warpglass::formats
