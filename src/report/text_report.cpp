#include "report/kernel_table.hpp"
#include "report/report.hpp"
#include "report/sections.hpp"

namespace warpglass {

std::string text_report(const Analysis& analysis, const TextOptions& options) {
  Page page{options};
  const Totals& totals = analysis.totals;
  write_verdict(page, analysis);
  write_steps(page, analysis);
  write_idle_causes(page, analysis);
  write_time_accounts(page, totals);
  write_ranks(page, analysis);
  write_kernels(page, analysis.kernels);
  if (!options.brief) {
    write_copies(page, totals);
    write_calls(page, totals);
    write_memory(page, totals);
    write_ranges(page, totals);
    write_readings(page, totals);
    write_processes(page, analysis.processes);
  }
  write_sources(page, totals);
  write_losses(page, analysis);
  return page.take();
}

}  // namespace warpglass
