#include "formats/chrome/writer.hpp"

#include "base/numbers.hpp"
#include "formats/chrome/catalog_block.hpp"
#include "formats/chrome/device_properties.hpp"
#include "formats/chrome/event_writer.hpp"

namespace warpglass::formats {
namespace {

// For the tools that read PyTorch's traces, which describe one rank on one host.
void write_torch_header(const Catalog& catalog, JsonWriter& json) {
  json.break_line();
  json.field("schemaVersion", 1);
  json.objects("deviceProperties", catalog.devices, [&](const Device& device) {
    json.field("id", device.index);
    json.field("name", device.name);
    for (const DeviceProperty& property : kDeviceProperties) {
      const std::int64_t value = device.limits.*property.limit;
      if (device.limits.sm_count > 0 && !property.is_rocm_spelling) json.field(property.key, value);
    }
  });
  std::set<std::int64_t> ranks;
  for (const Process& process : catalog.processes) {
    if (process.rank) ranks.insert(*process.rank);
  }
  if (ranks.size() == 1) json.object("distributedInfo", [&] { json.field("rank", *ranks.begin()); });
  if (!catalog.clock.empty()) {
    const ClockSnapshot& snapshot = *catalog.clock.begin();
    json.field("baseTimeNanoseconds", wrapping_difference(nanoseconds(snapshot.wall), nanoseconds(snapshot.time)));
  }
  json.field("displayTimeUnit", "ms");
}

template <class Row>
Status write_rows(const Rows<Row>& rows, EventWriter& events, Output& output) {
  for (const Row* row = rows->next(); row != nullptr && output.drain(); row = rows->next()) events.write(*row);
  return rows->status();
}

}  // namespace

Status write_chrome(const Reader& reader, Output& output) {
  JsonWriter json{output.text()};
  EventWriter events{reader.catalog(), json};
  Status status;
  json.object([&] {
    write_catalog_block(reader.catalog(), json, output);
    write_torch_header(reader.catalog(), json);
    json.break_line();
    json.array("traceEvents", [&] {
      events.write_process_names();
      status = write_rows(reader.spans({}), events, output);
      if (status) status = write_rows(reader.events({}), events, output);
      if (status) status = write_rows(reader.allocations({}), events, output);
      if (status) status = write_rows(reader.samples({}), events, output);
    });
  });
  output.text() += '\n';
  return status;
}

}  // namespace warpglass::formats
