#pragma once

// The columns of every table. They drive the recording's chunks, the plain exports and the merging of recordings, so
// a new field is one more line here. Names are stored: never change one.

#include <concepts>
#include <type_traits>

#include "model/definitions.hpp"
#include "model/timeline.hpp"

namespace warpglass {

template <class Row, class Wanted>
concept RowOf = std::same_as<std::remove_const_t<Row>, Wanted>;

void for_each_column(RowOf<Host> auto& row, auto&& visit) { visit("name", row.name); }

void for_each_column(RowOf<Process> auto& row, auto&& visit) {
  visit("host", row.host);
  visit("pid", row.pid);
  visit("start_ticks", row.start_ticks);
  visit("rank", row.rank);
  visit("command", row.command);
  visit("exit_code", row.exit_code);
  visit("exit_signal", row.exit_signal);
}

void for_each_column(RowOf<Device> auto& row, auto&& visit) {
  visit("host", row.host);
  visit("device_index", row.index);
  visit("uuid", row.uuid);
  visit("mig_parent_uuid", row.mig_parent_uuid);
  visit("name", row.name);
  visit("memory_bytes", row.limits.memory_bytes);
  visit("memory_bytes_per_second", row.limits.memory_bytes_per_second);
  visit("sm_count", row.limits.sm_count);
  visit("compute_major", row.limits.compute_major);
  visit("compute_minor", row.limits.compute_minor);
  visit("warp_size", row.limits.warp_size);
  visit("threads_per_sm", row.limits.threads_per_sm);
  visit("blocks_per_sm", row.limits.blocks_per_sm);
  visit("registers_per_sm", row.limits.registers_per_sm);
  visit("shared_bytes_per_sm", row.limits.shared_bytes_per_sm);
  visit("measured_memory_bytes_per_second", row.measured.memory_bytes_per_second);
  visit("measured_fp32_flops", row.measured.fp32_flops);
  visit("measured_tensor_flops", row.measured.tensor_flops);
  visit("measured_upload_bytes_per_second", row.measured.upload_bytes_per_second);
  visit("measured_download_bytes_per_second", row.measured.download_bytes_per_second);
  visit("measured_launch_ns", row.measured.launch_ns);
}

void for_each_column(RowOf<Track> auto& row, auto&& visit) {
  visit("process", row.process);
  visit("device", row.device);
  visit("number", row.number);
  visit("name", row.name);
}

void for_each_column(RowOf<Name> auto& row, auto&& visit) { visit("text", row.text); }

void for_each_column(RowOf<LaunchShape> auto& row, auto&& visit) {
  visit("grid_x", row.grid[0]);
  visit("grid_y", row.grid[1]);
  visit("grid_z", row.grid[2]);
  visit("block_x", row.block[0]);
  visit("block_y", row.block[1]);
  visit("block_z", row.block[2]);
  visit("registers", row.registers);
  visit("shared_bytes", row.shared_bytes);
  visit("local_bytes", row.local_bytes);
}

void for_each_column(RowOf<Stack> auto& row, auto&& visit) {
  visit("caller", row.caller);
  visit("function", row.function);
  visit("file", row.file);
  visit("line", row.line);
}

void for_each_column(RowOf<Source> auto& row, auto&& visit) {
  visit("kind", row.kind);
  visit("name", row.name);
  visit("process", row.process);
  visit("device", row.device);
  visit("method", row.method);
  visit("why", row.why);
}

void for_each_column(RowOf<Series> auto& row, auto&& visit) {
  visit("source", row.source);
  visit("name", row.name);
  visit("unit", row.unit);
  visit("kind", row.kind);
  visit("absent", row.absent);
}

void for_each_column(RowOf<Coverage> auto& row, auto&& visit) {
  visit("source", row.source);
  visit("state", row.state);
  visit("start_ns", row.range.start);
  visit("end_ns", row.range.end);
}

void for_each_column(RowOf<Problem> auto& row, auto&& visit) {
  visit("kind", row.kind);
  visit("count", row.count);
  visit("detail", row.detail);
  visit("fix", row.fix);
}

void for_each_column(RowOf<ClockSnapshot> auto& row, auto&& visit) {
  visit("host", row.host);
  visit("time_ns", row.time);
  visit("unix_ns", row.wall);
}

void for_each_column(RowOf<Span> auto& row, auto&& visit) {
  visit("track", row.track);
  visit("kind", row.kind);
  visit("name", row.name);
  visit("start_ns", row.start);
  visit("duration_ns", row.duration);
  visit("link", row.link);
  visit("bytes", row.bytes);
  visit("shape", row.shape);
  visit("stack", row.stack);
  visit("inputs", row.inputs);
  visit("graph", row.graph);
  visit("status", row.status);
}

void for_each_column(RowOf<Event> auto& row, auto&& visit) {
  visit("track", row.track);
  visit("name", row.name);
  visit("start_ns", row.start);
  visit("stack", row.stack);
}

void for_each_column(RowOf<Allocation> auto& row, auto&& visit) {
  visit("process", row.process);
  visit("device", row.device);
  visit("kind", row.kind);
  visit("start_ns", row.start);
  visit("address", row.address);
  visit("bytes", row.bytes);
  visit("link", row.link);
  visit("stack", row.stack);
}

// Its values form one more column for each series.
void for_each_column(RowOf<Sample> auto& row, auto&& visit) {
  visit("source", row.source);
  visit("start_ns", row.start);
  visit("duration_ns", row.duration);
}

}  // namespace warpglass
