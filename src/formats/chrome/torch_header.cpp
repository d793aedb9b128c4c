#include "formats/chrome/torch_header.hpp"

#include "formats/chrome/device_properties.hpp"

namespace warpglass::formats {
namespace {

Device device_of(const JsonValue& properties, std::int64_t position) {
  Device device{.index = properties["id"].integer().value_or(position), .name = repaired_utf8(properties["name"].text)};
  for (const DeviceProperty& property : kDeviceProperties) {
    if (const auto value = properties[property.key].integer(); value > 0) device.limits.*property.limit = *value;
  }
  return device;
}

}  // namespace

bool TorchHeader::reads(std::string_view key) {
  return key == "deviceProperties" || key == "baseTimeNanoseconds" || key == "distributedInfo" || key == "host_name";
}

void TorchHeader::add(std::string_view key, const JsonValue& value) {
  if (key == "baseTimeNanoseconds") base_time_ns_ = value.integer();
  if (key == "distributedInfo") rank_ = value["rank"].integer();
  if (key == "host_name") host_name_ = repaired_utf8(value.text);
  if (key != "deviceProperties") return;
  for (const JsonValue& properties : value) {
    if (devices_.size() < kMostDevices) devices_.push_back(device_of(properties, std::ssize(devices_)));
  }
}

void TorchHeader::apply(TraceBuilder& trace) const {
  Catalog& catalog = trace.catalog();
  trace.describe_devices(devices_);
  if (base_time_ns_) trace.set_wall_time(Time{}, *base_time_ns_);
  if (rank_ >= 0) catalog.processes.edit(trace.main_process()).rank = rank_;
  if (!host_name_.empty()) catalog.hosts.edit(trace.host()).name = host_name_;
}

}  // namespace warpglass::formats
