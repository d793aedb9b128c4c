#include <fmt/core.h>

#include "base/units.hpp"
#include "report/sections.hpp"

namespace warpglass {

void write_verdict(Page& page, const Analysis& analysis) {
  const Totals& totals = analysis.totals;
  if (!totals.extent) return page.paragraph("Nothing was recorded.", Tone::strong);
  if (totals.devices.empty() || !totals.devices[0].extent) {
    return page.paragraph(fmt::format("No GPU work was recorded in {}.", format_duration(totals.extent->length())),
                          Tone::strong);
  }
  const DeviceTotals& device = totals.devices[0];
  page.paragraph(fmt::format("The GPU ran {} and was busy for {} of {}.", count_of(device.kernels, "kernel", "kernels"),
                             format_duration(device.time.busy()), format_duration(device.time.span())),
                 Tone::strong);
}

}  // namespace warpglass
