#include "report/kernel_detail.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analysis/kernels/kernel_search.hpp"
#include "analysis/kernels/rules.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "report/kernel_table.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kKernelsInText = 5;
constexpr std::size_t kShapesInText = 8;
constexpr std::size_t kShapesInDetailJson = 1000;
constexpr std::size_t kKernelsWithCommands = 100;
constexpr std::size_t kLongestDetailName = 1000;

std::string_view program_of(const Analysis& analysis) {
  // An imported trace has only the name of the program.
  if (!analysis.is_live) return {};
  for (const Process& process : analysis.processes) {
    if (!process.command.empty()) return process.command;
  }
  return {};
}

std::optional<Diagnosis> diagnosis_of(const KernelFacts& facts, const Kernel& kernel) {
  // The steady range's entry leaves out warm-up, and is the one that the verdict judged.
  const Kernel* judged = &kernel;
  if (const DeviceKernels* device = facts.steady_on(kernel.device)) {
    for (const Kernel& steady : device->kernels) judged = steady.name == kernel.name ? &steady : judged;
  }
  return diagnose({*judged, judged->launches.front(), facts.devices[index_of(kernel.device)], facts.repeats});
}

void write_times(Page& page, const Kernel& kernel) {
  const DurationStatistics& times = kernel.durations;
  page.labelled("Time",
                fmt::format("{} in {}", format_duration(times.total), count_of(times.count, "launch", "launches")));
  if (!times.deviation) return;
  page.labelled("Each", fmt::format("min {}, median {}, mean {}, p95 {}, p99 {}, max {}, deviation {}",
                                    format_duration(times.min), format_duration(times.median),
                                    format_duration(times.mean), format_duration(times.p95), format_duration(times.p99),
                                    format_duration(times.max), format_duration(*times.deviation)));
}

std::vector<std::string> shape_row(const Launches& launches, const DeviceLimits& limits) {
  const std::string absent{kNotAvailable};
  const LaunchShape shape = launches.shape.value_or(LaunchShape{});
  const bool has_waves = launches.occupancy && limits.sm_count > 0;
  const double wave =
      has_waves ? static_cast<double>(launches.occupancy->blocks_per_sm) * static_cast<double>(limits.sm_count) : 1;
  return {blocks_in(shape) > 0 ? format_sizes(shape.grid) : absent,
          threads_in_block(shape) > 0 ? format_sizes(shape.block) : absent,
          format_count(launches.count),
          format_duration(launches.mean()),
          shape.registers > 0 ? std::to_string(shape.registers) : absent,
          launches.shape ? format_bytes(shape.shared_bytes) : absent,
          format_occupancy(launches.occupancy),
          launches.occupancy ? std::to_string(launches.occupancy->blocks_per_sm) : absent,
          has_waves ? fmt::format("{:.2f}", blocks_in(shape) / wave) : absent};
}

void write_shapes(Page& page, const Kernel& kernel, const Device& device) {
  if (kernel.launches.size() == 1 && !kernel.launches[0].shape) return page.labelled("Shapes", "not recorded");
  TextTable table{{{"Grid", TextColumn::text},
                   {"Block", TextColumn::text},
                   {"Launches"},
                   {"Mean"},
                   {"Registers"},
                   {"Shared"},
                   {"Occupancy limit"},
                   {"Blocks/SM", TextColumn::extra},
                   {"Waves", TextColumn::extra}}};
  std::int64_t local_bytes = 0;
  for (const Launches& launches : kernel.launches) {
    if (table.rows.size() < kShapesInText) table.rows.push_back(shape_row(launches, device.limits));
    if (launches.shape) local_bytes = std::max(local_bytes, launches.shape->local_bytes);
  }
  if (local_bytes > 0) {
    page.labelled("Spills", format_bytes(local_bytes) +
                                " of local memory for each thread, for spilled registers or indexed arrays");
  }
  table.drop_unknown_columns();
  page.gap();
  page.table(std::move(table));
  if (kernel.launches.size() <= kShapesInText) return;
  page.note(
      "and " + count_of(static_cast<std::int64_t>(kernel.launches.size() - kShapesInText), "more shape", "more shapes"),
      Tone::faint);
}

std::string format_rate(Rate rate, double value) {
  switch (rate) {
    case Rate::threads_per_warp:
      return fmt::format("{:.1f}", value);
    case Rate::dram_bytes:
      return format_si(value, "B/s");
    case Rate::warp_instructions:
    case Rate::l1_sectors:
      return format_si(value, "/s");
    case Rate::power:
      return fmt::format("{:.0f} W", value);
    default:
      return fmt::format("{:.1f}%", value);
  }
}

void write_counter_table(Page& page, const KernelCounters& counters) {
  TextTable table{{{"Counter", TextColumn::text}, {"While it runs"}, {"Standard error"}}};
  for (std::size_t index = 0; index < kRateCount; ++index) {
    const auto rate = static_cast<Rate>(index);
    if (const std::optional<Estimate>& estimate = counters[rate]) {
      table.rows.push_back(
          {std::string{label_of(rate)}, format_rate(rate, estimate->value), format_rate(rate, estimate->error)});
    } else {
      table.rows.push_back({std::string{label_of(rate)}, std::string{kNotAvailable}, ""});
    }
  }
  page.table(std::move(table));
  page.gap();
}

void write_counters(Page& page, const Kernel& kernel, bool device_has_counters) {
  const KernelCounters& counters = kernel.counters;
  page.gap();
  counters.absent.empty() ? write_counter_table(page, counters) : page.labelled("Counters", "none: " + counters.absent);
  if (counters.more_launches.value_or(0) > 0) {
    page.labelled("Sampling", fmt::format("about {} would bring tensor, DRAM and occupancy within 2 points",
                                          count_of(*counters.more_launches, "more launch", "more launches")));
  } else if (counters.more_launches) {
    page.labelled("Sampling", "enough launches: tensor, DRAM and occupancy are within 2 points, where sampled");
  } else if (device_has_counters) {
    page.labelled("Sampling", "for surer counters, raise --counter-rate, or run the kernel alone in a loop");
  }
  const double each = seconds(kernel.durations.mean);
  const std::optional<double> sectors = counters.value(Rate::l1_sectors);
  if (const double instructions = counters.value(Rate::warp_instructions).value_or(0); sectors && instructions > 0) {
    const std::optional<double> dram = counters.value(Rate::dram_bytes);
    page.labelled("Sectors", fmt::format("{:.2f} for each instruction; a launch asks L1 for {}{}",
                                         *sectors / instructions, format_si(*sectors * each * kSectorBytes, "B"),
                                         dram ? ", and DRAM moves " + format_si(*dram * each, "B") : ""));
  }
  if (const auto watts = counters.value(Rate::power))
    page.labelled("Energy", fmt::format("{:.3g} J for each launch", *watts * each));
}

std::string describe(const Peak& peak, std::string_view unit) {
  return fmt::format("{} {}", format_si(peak.value, unit), peak.is_measured ? "measured" : "rated");
}

void write_roofline(Page& page, const Kernel& kernel, const Peaks& peaks) {
  if (!kernel.roofline) return page.labelled("Roofline", "none: it needs counters, or the shapes of a matrix product");
  const Roofline& roofline = *kernel.roofline;
  const auto share = [](std::optional<double> part) { return part ? fmt::format("{:.0f}%", *part * 100) : "n/a"; };
  page.labelled("Roofline",
                fmt::format("{}compute at {} of its ceiling, memory at {}",
                            roofline.bound ? fmt::format("{}-bound: ", name_of(*roofline.bound)) : "",
                            share(roofline.compute_share), share(roofline.memory_share)),
                Tone::strong);
  if (roofline.flops_per_second) {
    const std::optional<double> intensity = roofline.flops_per_byte();
    page.labelled(
        "",
        fmt::format("{}{}{}", roofline.from_shapes ? "" : "at most ", format_si(*roofline.flops_per_second, "FLOP/s"),
                    intensity ? fmt::format(", {:.{}f} FLOP for each byte", *intensity, *intensity < 10 ? 2 : 0) : ""));
  }
  if (kernel.work)
    page.labelled("", "from recorded shapes; the longest product is " + format_product(kernel.work->longest));
  if (!peaks.memory_bytes_per_second) return;
  page.labelled("Ceilings", "memory " + describe(*peaks.memory_bytes_per_second, "B/s"));
  const auto write_ceiling = [&](std::string_view unit, const std::optional<Peak>& peak) {
    if (!peak) return;
    page.labelled("", fmt::format("{} {}, reached from {:.0f} FLOP for each byte", unit, describe(*peak, "FLOP/s"),
                                  peak->value / peaks.memory_bytes_per_second->value));
  };
  write_ceiling("FP32", peaks.fp32_flops);
  write_ceiling("16-bit tensor", peaks.tensor_flops);
}

void write_detail(Page& page, const Analysis& analysis, const Kernel& kernel) {
  const KernelFacts& facts = analysis.kernels;
  page.heading(short_kernel_name(kernel.name, page.options().width));
  if (short_kernel_name(kernel.name, kLongestDetailName) != kernel.name) {
    page.labelled("Name", shortened(printable(kernel.name), kLongestDetailName), Tone::faint);
  }
  if (const std::optional<Diagnosis> diagnosis = diagnosis_of(facts, kernel)) {
    page.labelled("Fault", fmt::format("{}: it {}", name_of(diagnosis->cause), diagnosis->fault), Tone::warning);
    std::string_view label = "Evidence";
    for (const std::string& evidence : diagnosis->evidence) page.labelled(std::exchange(label, ""), evidence);
    page.labelled("Gain", fmt::format("this kernel could be about {} as fast", format_times(diagnosis->gain)));
    page.labelled("Try", diagnosis->advice);
  }
  write_times(page, kernel);
  write_shapes(page, kernel, facts.devices[index_of(kernel.device)]);
  const DeviceKernels* const device = facts.steady_on(kernel.device);
  write_counters(page, kernel, device != nullptr && device->counters_absent.empty());
  write_roofline(page, kernel, facts.peaks[index_of(kernel.device)]);
  if (const std::optional<std::string> command = ncu_command(facts, kernel, program_of(analysis))) {
    page.gap();
    page.note("For bank conflicts, stalls and source lines, build with -lineinfo and run:");
    page.command(*command);
  }
}

}  // namespace

Result<std::string> kernel_text_report(const Analysis& analysis, std::string_view pattern, const TextOptions& options) {
  const auto found = kernels_matching(analysis.kernels, pattern);
  if (!found) return found.error();
  Page page{options};
  for (const Kernel* kernel : std::span{*found}.first(std::min(found->size(), kKernelsInText)))
    write_detail(page, analysis, *kernel);
  if (found->size() > kKernelsInText) {
    page.gap();
    page.paragraph(fmt::format("These have the most time of the {} that match. Narrow the pattern, or use --json.",
                               format_count(std::ssize(*found))),
                   Tone::faint);
  }
  return page.take();
}

Result<std::string> kernel_json_report(const Analysis& analysis, std::string_view pattern) {
  const KernelFacts& facts = analysis.kernels;
  const auto found = kernels_matching(facts, pattern);
  if (!found) return found.error();
  std::string text;
  JsonWriter json{text, JsonWriter::Layout::indented};
  std::size_t written = 0;
  json.object([&] {
    json.objects("kernels", *found, [&](const Kernel* kernel) {
      write_kernel(json, *kernel, kShapesInDetailJson);
      write_ceilings(json, facts, kernel->device);
      // Both search the whole table.
      const bool is_detailed = ++written <= kKernelsWithCommands;
      const std::optional<Diagnosis> diagnosis = is_detailed ? diagnosis_of(facts, *kernel) : std::nullopt;
      json.text_or_null("fault", diagnosis ? name_of(diagnosis->cause) : "");
      json.field("ncu_command", is_detailed ? ncu_command(facts, *kernel, program_of(analysis)) : std::nullopt);
    });
  });
  return text + '\n';
}

}  // namespace warpglass
