#include "report/json_sections.hpp"
#include "report/kernel_table.hpp"

namespace warpglass {
namespace {

void write_energy(JsonWriter& json, const std::optional<Energy>& energy) {
  if (!energy) return json.field("energy", std::nullopt);
  json.object("energy", [&] {
    json.field("joules", energy->joules);
    json.field("over_us", energy->over);
    json.field("estimated", energy->from_power);
  });
}

void write_scaled(JsonWriter& json, const DeviceTotals& device) {
  if (device.traced_share() >= 1 || device.traced_share() <= 0) return json.field("scaled", std::nullopt);
  json.object("scaled", [&] {
    json.field("untraced_us", device.untraced() + device.untraced_after);
    json.field("kernels", device.scaled_kernels());
    json.field("busy_us", device.scaled_busy());
  });
}

void write_idle_causes(JsonWriter& json, const IdleFacts* idle) {
  if (!idle) return json.field("idle_causes_us", std::nullopt);
  json.object("idle_causes_us", [&] {
    idle->whole_span.for_each([&](IdleCause cause, Duration time) { json.field(name_of(cause), time); });
  });
}

void write_communication(JsonWriter& json, const DeviceTotals& device, const Ranks& ranks) {
  const RankFacts* rank = ranks.on(device.id);
  if (!rank) return json.field("communication", std::nullopt);
  json.object("communication", [&] {
    json.field("total_us", rank->communication);
    json.field("overlap_pct", 100 * hidden_share(*rank, device));
    json.field("matched_collectives", rank->is_matched ? ranks.collectives : 0);
    json.field("arrived_last", rank->is_matched ? std::optional{rank->arrived_last} : std::nullopt);
    json.field("waited_us", rank->is_matched ? std::optional{rank->waited} : std::nullopt);
    json.field("clock_offset_us", rank->clock_offset);
    json.field("clock_error_us", rank->clock_error);
  });
}

void write_copy(JsonWriter& json, const CopyTotals& copy) {
  json.field("name", copy.name);
  json.field("direction", direction_name(copy.kind.direction));
  json.text_or_null("host_memory", host_memory_name(copy.kind));
  json.field("count", copy.count);
  json.field("total_us", copy.total);
  json.field("bytes", copy.bytes > 0 ? std::optional{copy.bytes} : std::nullopt);
  json.field("bytes_per_second", copy.bytes_per_second());
  json.field("doubtful_bytes", copy.doubtful_bytes);
}

void write_call(JsonWriter& json, const CallTotals& call) {
  json.field("name", call.name);
  json.field("count", call.durations.count);
  json.field("total_us", call.durations.total);
  json.field("mean_us", call.durations.mean);
  json.field("median_us", call.durations.median);
  json.field("max_us", call.durations.max);
}

void write_memory(JsonWriter& json, const MemoryTotals& memory, const Totals& totals) {
  json.field("kind", name_of(memory.kind));
  write_device_reference(json, "device", totals, memory.device);
  json.field("allocations", memory.allocations);
  json.field("frees", memory.frees);
  json.field("allocated_bytes", memory.allocated_bytes);
  json.field("peak_bytes", memory.peak_bytes);
  json.field("never_freed_bytes", memory.never_freed_bytes);
  json.field("never_freed_blocks", memory.never_freed_blocks);
  json.objects("never_freed_near", memory.holders, [&](const HeldAt& held) {
    json.field("bytes", held.bytes);
    json.field("blocks", held.blocks);
    write_place(json, held.where);
  });
}

void write_range(JsonWriter& json, const RangeTotals& range) {
  json.field("name", range.name);
  json.field("depth", range.depth);
  json.field("count", range.count);
  json.field("total_us", range.total);
  json.field("median_us", range.times.median);
  json.field("max_us", range.times.max);
  json.field("self_us", range.self);
  json.field("device_us", range.device);
}

void write_series(JsonWriter& json, const SeriesTotals& totals) {
  json.field("name", totals.series.name);
  json.field("unit", totals.series.unit);
  json.field("kind", name_of(totals.series.kind));
  json.field("samples", totals.samples);
  json.field("mean", totals.mean);
  json.field("min", totals.min);
  json.field("max", totals.max);
  json.field("total", totals.series.kind == SeriesKind::gauge ? std::nullopt : totals.total);
  json.text_or_null("absent", totals.series.absent);
  if (totals.sensor != Sensor::throttle_reasons || totals.samples == 0) return;
  json.object("reasons_pct", [&] {
    for (std::size_t bit = 0; bit < kThrottleReasons.size(); ++bit) {
      json.field(kThrottleReasons[bit], 100 * totals.bit_shares[bit]);
    }
  });
}

void write_source(JsonWriter& json, const SourceTotals& source, const Totals& totals) {
  json.field("kind", name_of(source.source.kind));
  json.field("name", source.source.name);
  write_device_reference(json, "device", totals, source.source.device);
  json.text_or_null("method", source.source.method);
  json.text_or_null("why", source.source.why);
  json.objects("series", source.series, [&](const SeriesTotals& series) { write_series(json, series); });
}

}  // namespace

void write_time_account(JsonWriter& json, const TimeAccount& time) {
  json.field("span_us", time.span());
  json.field("compute_us", time.compute);
  json.field("exposed_communication_us", time.exposed_communication);
  json.field("exposed_copy_us", time.exposed_copy);
  json.field("idle_us", time.idle);
  json.field("unknown_us", time.unknown);
}

void write_place(JsonWriter& json, const std::optional<CodeLine>& where) {
  if (!where) return json.field("where", std::nullopt);
  json.object("where", [&] {
    json.field("file", where->file);
    json.field("line", where->line > 0 ? std::optional{where->line} : std::nullopt);
    json.field("function", where->function);
  });
}

void write_device_reference(JsonWriter& json, std::string_view key, const Totals& totals, DeviceId id) {
  const DeviceTotals* device = is_set(id) ? totals.device(id) : nullptr;
  json.field(key, device ? std::optional{device - totals.devices.data()} : std::nullopt);
}

void write_devices(JsonWriter& json, const Analysis& analysis) {
  json.objects("devices", analysis.totals.devices, [&](const DeviceTotals& device) {
    json.field("index", device.device.index);
    json.text_or_null("name", device.device.name);
    json.text_or_null("uuid", device.device.uuid);
    json.text_or_null("host", device.host);
    json.field("rank", device.rank);
    json.field("kernels", device.kernels);
    json.field("copies", device.copies);
    json.field("sets", device.sets);
    write_time_account(json, device.time);
    json.field("incomplete", device.incomplete);
    write_scaled(json, device);
    write_idle_causes(json, analysis.idle_on(device.id));
    write_communication(json, device, analysis.ranks);
    write_energy(json, energy_of(analysis.totals.sources, device.id));
    write_ceilings(json, analysis.kernels, device.id);
  });
}

void write_totals(JsonWriter& json, const Totals& totals) {
  json.objects("copies", totals.copies, [&](const CopyTotals& copy) { write_copy(json, copy); });
  json.objects("calls", totals.calls, [&](const CallTotals& call) { write_call(json, call); });
  json.objects("memory", totals.memory, [&](const MemoryTotals& memory) { write_memory(json, memory, totals); });
  json.objects("ranges", totals.ranges, [&](const RangeTotals& range) { write_range(json, range); });
  json.objects("sources", totals.sources, [&](const SourceTotals& source) { write_source(json, source, totals); });
}

}  // namespace warpglass
