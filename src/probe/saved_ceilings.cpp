#include "probe/saved_ceilings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/output_file.hpp"
#include "probe/ceiling_table.hpp"

namespace warpglass {
namespace {

using probe::CeilingInfo;
using probe::kCeilings;

constexpr std::string_view kFirstLine = "warpglass ceilings 1\n";
constexpr std::string_view kExtension = ".txt";
constexpr std::size_t kMostFileBytes = 4096;
constexpr std::size_t kLongestFileName = 200;

std::string file_name_for(const Device& device) {
  std::string name = device.uuid.substr(0, kLongestFileName);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char each) { return std::isalnum(each) == 0; }, '-');
  return name.append(kExtension);
}

std::optional<Device> parse(std::string_view text) {
  if (!text.starts_with(kFirstLine) || !text.ends_with('\n')) return std::nullopt;
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view line : split(text, '\n')) {
    if (const std::size_t at = line.find('='); at != std::string_view::npos)
      values[line.substr(0, at)] = line.substr(at + 1);
  }
  Device device{.uuid = std::string{values["uuid"]}, .name = std::string{values["name"]}};
  device.limits.sm_count = parse_integer(values["compute_units"]).value_or(0);
  for (const CeilingInfo& info : kCeilings) {
    const auto value = parse_integer(values[info.key]);
    if (!value || *value < 0) return std::nullopt;
    device.measured.*info.field = *value;
  }
  return device;
}

std::vector<Device> saved_devices() {
  std::vector<Device> devices;
  const auto folder = ceilings_folder();
  if (!folder) return devices;
  for (const std::string& name : list_directory(*folder)) {
    const std::string path = *folder + "/" + name;
    std::error_code ignored;
    if (!name.ends_with(kExtension) || !std::filesystem::is_regular_file(path, ignored)) continue;
    const auto text = read_file(path, kMostFileBytes);
    if (auto device = text ? parse(*text) : std::nullopt) devices.push_back(std::move(*device));
  }
  return devices;
}

// CUDA does not tell a MIG instance's UUID from a card's, so what precedes the first dash is left out.
std::string identity(const Device& device) { return printable(device.uuid.substr(device.uuid.find('-') + 1)); }

const Device* match(const std::vector<Device>& saved, const Device& device) {
  const Device* by_name = nullptr;
  for (const Device& each : saved) {
    const std::int64_t sm_count = device.limits.sm_count;
    if (sm_count != 0 && each.limits.sm_count != sm_count) continue;
    if (!device.uuid.empty() && identity(each) == identity(device)) return &each;
    // An instance may carry the name of its whole card.
    const bool is_size_in_doubt = sm_count == 0 && !device.mig_parent_uuid.empty();
    if (!device.name.empty() && each.name == printable(device.name) && !is_size_in_doubt) by_name = &each;
  }
  return by_name;
}

}  // namespace

Result<std::string> ceilings_folder() {
  const auto cache = environment_variable("XDG_CACHE_HOME");
  if (cache && cache->starts_with('/')) return *cache + "/warpglass/ceilings";
  if (const auto home = environment_variable("HOME")) return *home + "/.cache/warpglass/ceilings";
  return Error{"there is no home folder", "set XDG_CACHE_HOME"};
}

Status save_ceilings(const Device& device) {
  const auto folder = ceilings_folder();
  if (!folder) return folder.error();
  std::error_code failure;
  std::filesystem::create_directories(*folder, failure);
  if (failure) {
    return Error{os_error("cannot create " + *folder, failure.value()).message,
                 "set XDG_CACHE_HOME to a folder that you can write to"};
  }
  std::string text = fmt::format("{}uuid={}\nname={}\ncompute_units={}\n", kFirstLine, printable(device.uuid),
                                 printable(device.name), device.limits.sm_count);
  for (const CeilingInfo& info : kCeilings) text += fmt::format("{}={}\n", info.key, device.measured.*info.field);
  return save_whole_file(*folder + "/" + file_name_for(device), text);
}

void apply_saved_ceilings(Catalog& catalog) {
  const std::vector<Device> saved = saved_devices();
  for (const Device& device : catalog.devices) {
    const Device* found = match(saved, device);
    if (found == nullptr) continue;
    Ceilings& measured = catalog.devices.edit(catalog.devices.id_of(device)).measured;
    for (const CeilingInfo& info : kCeilings) {
      if (measured.*info.field == 0) measured.*info.field = found->measured.*info.field;
    }
  }
}

}  // namespace warpglass
