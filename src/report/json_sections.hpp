#pragma once

// The groups of keys of the JSON report.

#include "analysis/analysis.hpp"
#include "base/json_writer.hpp"

namespace warpglass {

void write_devices(JsonWriter& json, const Analysis& analysis);
void write_verdict(JsonWriter& json, const Analysis& analysis);
void write_totals(JsonWriter& json, const Totals& totals);

void write_time_account(JsonWriter& json, const TimeAccount& time);
void write_place(JsonWriter& json, const std::optional<CodeLine>& where);
// As its place in "devices", or null.
void write_device_reference(JsonWriter& json, std::string_view key, const Totals& totals, DeviceId id);

}  // namespace warpglass
