#include <fmt/core.h>

#include <algorithm>

#include "cli/top/readouts.hpp"
#include "cli/top/sections.hpp"
#include "cli/top/widgets.hpp"

namespace warpglass::top {
namespace {

constexpr int kRoomyWidth = 132;
constexpr int kMeterWidth = 8;
constexpr int kShortestName = 14;
constexpr int kShortestSparkline = 12;

// The order in which columns get room.
namespace rank {
enum : std::uint8_t { always, memory, sm, power, heat, tensor, dram, name, first_meters, other_meters, clock };
}

std::string short_name(const DeviceIdentity& device) {
  constexpr std::string_view kMaker = "NVIDIA ";
  if (!device.mig_profile.empty()) return device.mig_profile;
  return device.name.starts_with(kMaker) ? device.name.substr(kMaker.size()) : device.name;
}

class DeviceColumns {
 public:
  DeviceColumns(const Model& model, bool tight) : model_(model), devices_(model.now.machine.devices), tight_(tight) {}

  void add_identity(int chosen) {
    Column titles{" DEVICE"};
    Column names{.title = "NAME", .rank = rank::name, .least = kShortestName};
    Column health{"HEALTH"};
    for (int at = 0; at < std::ssize(devices_); ++at) {
      const std::string title = title_of(devices_[at].identity);
      titles.cells.push_back(at == chosen ? strong("▸" + title, Ink::accent) : plain(" " + title));
      names.cells.push_back(plain(short_name(devices_[at].identity)));
      health.cells.push_back(health_word(devices_[at], model_.now.health[at]));
    }
    columns.insert(columns.end(), {titles, names, health});
  }

  // A sensor that no device has ever given gets no column.
  bool add(const char* title, Sensor sensor, int place, std::optional<int> meter_place = {}) {
    const Plot* plot = plot_of(sensor);
    const bool is_given = std::any_of(devices_.begin(), devices_.end(), [&](const DeviceSnapshot& device) {
      return device.readings[sensor] || (plot && model_.history.has_seen(device.identity.uuid, *plot));
    });
    if (!is_given) return false;
    Column numbers{.title = title, .rank = place, .is_number = true};
    for (const DeviceSnapshot& device : devices_) {
      numbers.cells.push_back(readout(device.readings, sensor, plot ? plot->limit : Sensor::sm_clock_max, tight_));
    }
    columns.push_back(std::move(numbers));
    if (plot && meter_place) add_meters(*plot, *meter_place);
    return true;
  }

  std::vector<Column> columns;

 private:
  void add_meters(const Plot& plot, int place) {
    Column meters{.rank = place};
    for (const DeviceSnapshot& device : devices_) {
      const auto value = device.readings.value(plot.sensor);
      const auto full = full_scale(device.readings, plot);
      meters.cells.push_back(value && full ? meter(*value / *full, kMeterWidth, plot.ink)
                                           : plain(std::string(kMeterWidth, ' ')));
    }
    columns.push_back(std::move(meters));
  }

  const Model& model_;
  const std::vector<DeviceSnapshot>& devices_;
  bool tight_;
};

}  // namespace

void draw_devices(Canvas& canvas, Rect area, const Model& model, const View& view) {
  const int chosen = chosen_device(model, view);
  DeviceColumns table{model, area.width < kRoomyWidth};
  table.add_identity(chosen);
  table.add("BUSY", Sensor::busy, rank::always, rank::first_meters);
  table.add("SM", Sensor::sm_active, rank::sm, rank::first_meters);
  table.add("TENSOR", Sensor::tensor_active, rank::tensor, rank::other_meters);
  if (!table.add("DRAM", Sensor::dram, rank::dram, rank::other_meters)) {
    table.add("MEM BUSY", Sensor::memory_busy, rank::dram, rank::other_meters);
  }
  table.add("MEMORY", Sensor::memory_used, rank::memory, rank::other_meters);
  table.add("POWER", Sensor::power, rank::power);
  table.add("TEMP", Sensor::temperature, rank::heat);
  table.add("CLOCK", Sensor::sm_clock, rank::clock);

  const auto& devices = model.now.machine.devices;
  const int gap = area.width < kNarrowWidth ? 1 : 2;
  const int spare = fit_columns(table.columns, area.width, gap) - gap;
  if (view.shows_past && spare >= kShortestSparkline && devices.size() > 1) {
    Column history{.title = "ACTIVITY", .width = spare};
    for (const DeviceSnapshot& device : devices) history.cells.push_back(sparkline(model, view, device, spare));
    table.columns.push_back(std::move(history));
  }

  const int count = static_cast<int>(devices.size());
  const bool is_cut = count >= area.height;
  const int rows = is_cut ? std::max(area.height - 2, 1) : count;
  const int first = std::clamp(chosen - rows / 2, 0, count - rows);
  draw_columns(canvas, {area.x, area.y, area.width, rows + 1}, table.columns, gap, first);
  if (is_cut && area.height > rows + 1) {
    canvas.put(area.x, area.bottom() - 1, faint(fmt::format(" {}-{} of {} devices", first + 1, first + rows, count)),
               area.width);
  }
}

}  // namespace warpglass::top
