#include "report/kernel_table.hpp"

#include "base/units.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kBriefRows = 5;
constexpr std::size_t kFullRows = 20;

}  // namespace

void write_kernels(Page& page, const KernelFacts& facts) {
  if (facts.table.empty()) return;
  TextTable table{{{"Kernel", TextColumn::text}, {"Count"}, {"Time"}, {"Mean"}, {"p95", TextColumn::extra}}};
  for (const Kernel& kernel : facts.table) {
    if (table.rows.size() == (page.options().brief ? kBriefRows : kFullRows)) break;
    const DurationStatistics& times = kernel.durations;
    table.rows.push_back({kernel.name, format_count(times.count), format_duration(times.total),
                          format_duration(times.mean), format_duration(times.p95)});
  }
  page.heading("Kernels");
  page.table(std::move(table));
}

void write_kernels(JsonWriter& json, const KernelFacts& facts) {
  json.objects("kernels", facts.table, [&](const Kernel& kernel) {
    json.field("name", kernel.name);
    json.field("count", kernel.durations.count);
    json.field("total_us", kernel.durations.total);
  });
}

}  // namespace warpglass
