#include "report/kernel_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/numbers.hpp"
#include "base/units.hpp"

namespace warpglass {

namespace {

constexpr std::size_t kBriefRows = 5;
constexpr std::size_t kFullRows = 20;
constexpr std::size_t kCounterRows = 10;
constexpr std::size_t kLongestName = 200;
constexpr std::size_t kShapesInJson = 8;

Duration total_of(std::span<const Kernel> kernels) {
  Duration total{};
  for (const Kernel& kernel : kernels) add_saturating(total, kernel.durations.total);
  return total;
}

std::string name_cell(const Kernel& kernel) {
  return (kernel.overruns > 0 ? "(!) " : "") + short_kernel_name(kernel.name, kLongestName);
}

std::string rate_cell(const Kernel& kernel, Rate rate) {
  const std::optional<double> value = kernel.counters.value(rate);
  if (!value) return std::string{kNotAvailable};
  return rate == Rate::threads_per_warp ? fmt::format("{:.1f}", *value) : fmt::format("{:.0f}%", *value);
}

std::string bound_cell(const Kernel& kernel) {
  return std::string{kernel.roofline && kernel.roofline->bound ? name_of(*kernel.roofline->bound) : kNotAvailable};
}

bool has_bound(const Kernel& kernel) { return kernel.roofline && kernel.roofline->bound; }

void write_times(Page& page, std::span<const Kernel> kernels, Duration all) {
  TextTable table{{{"Kernel", TextColumn::text},
                   {"Share"},
                   {"Time"},
                   {"Count"},
                   {"Min", TextColumn::extra},
                   {"Mean"},
                   {"Median", TextColumn::extra},
                   {"p95", TextColumn::extra},
                   {"p99", TextColumn::extra},
                   {"Deviation", TextColumn::extra}}};
  for (const Kernel& kernel : kernels) {
    const DurationStatistics& times = kernel.durations;
    table.rows.push_back({name_cell(kernel), format_percent(fraction(times.total, all)), format_duration(times.total),
                          format_count(times.count), format_duration(times.min), format_duration(times.mean),
                          format_duration(times.median), format_duration(times.p95), format_duration(times.p99),
                          times.deviation ? format_duration(*times.deviation) : std::string{kNotAvailable}});
  }
  page.table(std::move(table));
}

void write_brief_table(Page& page, std::span<const Kernel> kernels, Duration all) {
  TextTable table{{{"Kernel", TextColumn::text}, {"Share"}, {"Time"}, {"Count"}, {"Mean"}}};
  const bool shows_bound = std::any_of(kernels.begin(), kernels.end(), has_bound);
  if (shows_bound) table.columns.push_back({"Bound by", TextColumn::extra});
  for (const Kernel& kernel : kernels) {
    const DurationStatistics& times = kernel.durations;
    table.rows.push_back({name_cell(kernel), format_percent(fraction(times.total, all)), format_duration(times.total),
                          format_count(times.count), format_duration(times.mean)});
    if (shows_bound) table.rows.back().push_back(bound_cell(kernel));
  }
  page.table(std::move(table));
}

// A column for each thing that is known of some kernel.
void write_use(Page& page, std::span<const Kernel> kernels) {
  TextTable table{{{"Kernel", TextColumn::text},
                   {"Bound by"},
                   {"Tensor"},
                   {"DRAM"},
                   {"Occupancy limit", TextColumn::extra},
                   {"Achieved", TextColumn::extra},
                   {"Threads/warp", TextColumn::extra},
                   {"FLOP/s", TextColumn::extra}}};
  for (const Kernel& kernel : kernels) {
    table.rows.push_back(
        {name_cell(kernel), bound_cell(kernel), rate_cell(kernel, Rate::tensor_active), rate_cell(kernel, Rate::dram),
         format_occupancy(kernel.launches.front().occupancy), rate_cell(kernel, Rate::occupancy),
         rate_cell(kernel, Rate::threads_per_warp),
         kernel.work ? format_si(kernel.work->flops / seconds(kernel.work->time), "") : std::string{kNotAvailable}});
  }
  table.drop_unknown_columns();
  if (table.columns.size() <= 1) return;
  page.heading("How the top kernels use the GPU");
  page.table(std::move(table));
  if (std::any_of(kernels.begin(), kernels.end(),
                  [](const Kernel& kernel) { return kernel.counters[Rate::dram].has_value(); })) {
    page.note("Counters are estimated from samples of the whole GPU. --kernel REGEX shows their errors.", Tone::faint);
  }
}

void write_estimates(JsonWriter& json, const KernelCounters& counters, double Estimate::*part) {
  for (std::size_t index = 0; index < kRateCount; ++index) {
    const std::optional<Estimate>& estimate = counters.rates[index];
    json.field(name_of(static_cast<Rate>(index)), estimate ? std::optional{*estimate.*part} : std::nullopt);
  }
}

std::optional<double> percent_of(std::optional<double> share) {
  return share ? std::optional{*share * 100} : std::nullopt;
}

void write_occupancy(JsonWriter& json, const std::optional<Occupancy>& occupancy) {
  json.field("theoretical_occupancy_pct", occupancy ? percent_of(occupancy->share) : std::nullopt);
  json.text_or_null("occupancy_limiter", occupancy ? name_of(occupancy->limiter) : "");
}

void write_sizes(JsonWriter& json, std::string_view key, const std::array<std::int64_t, 3>& sizes) {
  if (sizes[0] == 0) return json.field(key, std::nullopt);
  json.array(key, [&] {
    for (const std::int64_t size : sizes) json.value(size);
  });
}

void write_launches(JsonWriter& json, const Launches& launches) {
  const LaunchShape shape = launches.shape.value_or(LaunchShape{});
  json.field("count", launches.count);
  json.field("total_us", launches.total);
  write_sizes(json, "grid", shape.grid);
  write_sizes(json, "block", shape.block);
  json.field("registers", shape.registers > 0 ? std::optional{shape.registers} : std::nullopt);
  json.field("shared_bytes", launches.shape ? std::optional{shape.shared_bytes} : std::nullopt);
  // PyTorch's traces leave it out, which a recording cannot tell from none.
  json.field("local_bytes", shape.local_bytes > 0 ? std::optional{shape.local_bytes} : std::nullopt);
  write_occupancy(json, launches.occupancy);
}

void write_roofline(JsonWriter& json, const Roofline& roofline) {
  json.field("compute_pct", percent_of(roofline.compute_share));
  json.field("memory_pct", percent_of(roofline.memory_share));
  json.field("flops_per_second", roofline.flops_per_second);
  json.text_or_null("flops_from", !roofline.flops_per_second ? "" : roofline.from_shapes ? "shapes" : "counters");
  json.field("bytes_per_second", roofline.bytes_per_second);
  json.field("flops_per_byte", roofline.flops_per_byte());
}

void write_peak(JsonWriter& json, std::string_view key, const std::optional<Peak>& peak) {
  if (!peak) return json.field(key, std::nullopt);
  json.object(key, [&] {
    json.field("value", peak->value);
    json.field("measured", peak->is_measured);
  });
}

void write_product(JsonWriter& json, const std::optional<KernelWork>& work) {
  if (!work) return json.field("product", std::nullopt);
  json.object("product", [&] {
    json.field("batch", work->longest.batch);
    json.field("m", work->longest.m);
    json.field("n", work->longest.n);
    json.field("k", work->longest.k);
    json.field("element_bytes", work->longest.element_bytes);
  });
}

}  // namespace

void write_ceilings(JsonWriter& json, const KernelFacts& facts, DeviceId device) {
  const Peaks peaks = index_of(device) < facts.peaks.size() ? facts.peaks[index_of(device)] : Peaks{};
  json.object("ceilings", [&] {
    write_peak(json, "memory_bytes_per_second", peaks.memory_bytes_per_second);
    write_peak(json, "fp32_flops", peaks.fp32_flops);
    write_peak(json, "tensor_flops", peaks.tensor_flops);
  });
}

std::string format_occupancy(const std::optional<Occupancy>& occupancy) {
  if (!occupancy) return std::string{kNotAvailable};
  if (occupancy->share >= 1) return "100%";
  return fmt::format("{:.0f}% ({})", occupancy->share * 100, name_of(occupancy->limiter));
}

void write_kernels(Page& page, const KernelFacts& facts) {
  if (facts.table.empty()) return;
  const std::span<const Kernel> all{facts.table};
  const bool brief = page.options().brief;
  const auto shown = all.first(std::min(all.size(), brief ? kBriefRows : kFullRows));
  page.heading("Kernels");
  brief ? write_brief_table(page, shown, total_of(all)) : write_times(page, shown, total_of(all));
  if (const auto rest = all.subspan(shown.size()); !rest.empty()) {
    page.note(fmt::format("and {} more, with {} of the kernel time", format_count(std::ssize(rest)),
                          format_percent(fraction(total_of(rest), total_of(all)))),
              Tone::faint);
  }
  if (std::any_of(shown.begin(), shown.end(), [](const Kernel& kernel) { return kernel.overruns > 0; })) {
    page.note("(!) Some launches end long after the next kernel of their stream starts. They count up to that start.",
              Tone::warning);
  }
  if (!brief) write_use(page, all.first(std::min(all.size(), kCounterRows)));
}

void write_kernel(JsonWriter& json, const Kernel& kernel, std::size_t most_shapes) {
  const DurationStatistics& times = kernel.durations;
  json.field("name", kernel.name);
  json.field("kind", name_of(kernel.traits.kind));
  json.field("on_tensor_cores", kernel.traits.on_tensor_cores || kernel.traits.on_fp32_cores
                                    ? std::optional{kernel.traits.on_tensor_cores}
                                    : std::nullopt);
  write_product(json, kernel.work);
  json.field("count", times.count);
  json.field("total_us", times.total);
  json.field("min_us", times.min);
  json.field("max_us", times.max);
  json.field("mean_us", times.mean);
  json.field("median_us", times.median);
  json.field("p95_us", times.p95);
  json.field("p99_us", times.p99);
  json.field("deviation_us", times.deviation);
  json.field("overruns", kernel.overruns);
  json.field("overrun_us", kernel.overrun_time);
  write_occupancy(json, kernel.launches.front().occupancy);
  json.field("shape_count", kernel.launches.size());
  json.objects("shapes", std::span{kernel.launches}.first(std::min(kernel.launches.size(), most_shapes)),
               [&](const Launches& launches) { write_launches(json, launches); });
  json.object("counters", [&] { write_estimates(json, kernel.counters, &Estimate::value); });
  if (kernel.counters.absent.empty()) {
    json.object("counter_errors", [&] { write_estimates(json, kernel.counters, &Estimate::error); });
  } else {
    json.field("counter_errors", std::nullopt);
  }
  json.text_or_null("counters_absent", kernel.counters.absent);
  json.field("more_launches_needed", kernel.counters.more_launches);
  const std::optional<double> watts = kernel.counters.value(Rate::power);
  json.field("energy_joules", watts ? std::optional{*watts * seconds(times.total)} : std::nullopt);
  json.text_or_null("bound", has_bound(kernel) ? name_of(*kernel.roofline->bound) : "");
  if (!kernel.roofline) return json.field("roofline", std::nullopt);
  json.object("roofline", [&] { write_roofline(json, *kernel.roofline); });
}

void write_kernels(JsonWriter& json, const KernelFacts& facts) {
  json.objects("kernels", facts.table, [&](const Kernel& kernel) { write_kernel(json, kernel, kShapesInJson); });
}

}  // namespace warpglass
