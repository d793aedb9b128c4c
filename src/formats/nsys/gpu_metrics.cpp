#include "base/decimal.hpp"
#include "formats/nsys/readers.hpp"
#include "formats/sample_builder.hpp"

namespace warpglass::formats {
namespace {

// A metric's type has its GPU's id in the lowest byte.
constexpr std::int64_t kGpuMask = 0xFF;

constexpr auto kKnownMetrics = std::to_array<std::pair<std::string_view, Sensor>>({
    {"SMs Active", Sensor::sm_active},
    {"SM Active", Sensor::sm_active},
    {"SM Issue", Sensor::issue_active},
    {"Tensor Active", Sensor::tensor_active},
    {"Compute Warps in Flight", Sensor::warp_occupancy},
    {"Compute Warps In Flight", Sensor::warp_occupancy},
    {"DRAM Read Bandwidth", Sensor::dram_read},
    {"DRAM Read Throughput", Sensor::dram_read},
    {"DRAM Write Bandwidth", Sensor::dram_write},
    {"DRAM Write Throughput", Sensor::dram_write},
    {"GR Active", Sensor::engine_active},
});

// Ours where we have one, and otherwise Nsight Systems' own.
std::string series_name(std::string_view metric) {
  constexpr std::string_view kPercent = " [Throughput %]";
  const std::string_view name =
      metric.substr(0, metric.ends_with(kPercent) ? metric.size() - kPercent.size() : metric.size());
  for (const auto& [known, sensor] : kKnownMetrics) {
    if (name == known) return std::string(info_of(sensor).name);
  }
  return std::string(metric);
}

// The table has a row for each value, stamped with the end of its interval.
class MetricReader {
 public:
  explicit MetricReader(NsysImport& nsys) : nsys_(nsys), samples_(nsys.trace) {}

  void read() {
    nsys_.tables.for_each("TARGET_INFO_GPU_METRICS", {"typeId", "metricId", "metricName"}, [&](const NsysRow& row) {
      names_[{row["typeId"], row["metricId"]}] = series_name(row.text("metricName"));
    });
    nsys_.tables.for_each("GPU_METRICS", {"timestamp", "typeId", "metricId", "value"},
                          [&](const NsysRow& row) { add(row); });
    for (auto& [type, gpu] : gpus_) flush(type, gpu);
    samples_.finish();
  }

 private:
  struct Gpu {
    std::optional<Time> previous_end;
    Duration previous_gap{};
    Time end;
    std::map<std::string_view, double> values;
  };

  void add(const NsysRow& row) {
    const auto name = names_.find({row["typeId"], row["metricId"]});
    const auto value = parse_double(row.text("value"));
    const Time end = time_at(row["timestamp"]);
    if (name == names_.end() || !value || !nsys_.trace.is_in_range(end)) return;
    Gpu& gpu = gpus_[row["typeId"]];
    if (end != gpu.end) flush(row["typeId"], gpu);
    gpu.end = end;
    gpu.values[name->second] = *value;
  }

  void flush(std::int64_t type, Gpu& gpu) {
    if (gpu.values.empty()) return;
    const Duration gap = std::max(gpu.end - gpu.previous_end.value_or(gpu.end), Duration{});
    // After samples were lost, the next covers the usual interval and not the whole gap.
    const bool follows_loss = gpu.previous_gap > Duration{} && gap / 2 >= gpu.previous_gap;
    const Duration interval = follows_loss ? gpu.previous_gap : gap;
    samples_.begin({.kind = SourceKind::counters,
                    .name = "counters",
                    .device = nsys_.trace.device(type & kGpuMask),
                    .method = "Nsight Systems' GPU metrics"},
                   gpu.end - interval, interval);
    for (const auto& [name, value] : gpu.values) samples_.add(name, value);
    samples_.end();
    gpu = {.previous_end = gpu.end, .previous_gap = gap};
  }

  NsysImport& nsys_;
  SampleBuilder samples_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> names_;
  std::map<std::int64_t, Gpu> gpus_;
};

}  // namespace

void read_gpu_metrics(NsysImport& nsys) { MetricReader{nsys}.read(); }

}  // namespace warpglass::formats
