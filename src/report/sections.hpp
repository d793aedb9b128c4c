#pragma once

// The sections of the text report. One that has nothing to say writes nothing.

#include "analysis/analysis.hpp"
#include "report/page.hpp"

namespace warpglass {

void write_verdict(Page& page, const Analysis& analysis);
void write_steps(Page& page, const Analysis& analysis);
void write_idle_causes(Page& page, const Analysis& analysis);
void write_ranks(Page& page, const Analysis& analysis);

void write_time_accounts(Page& page, const Totals& totals);
void write_copies(Page& page, const Totals& totals);
void write_calls(Page& page, const Totals& totals);
void write_memory(Page& page, const Totals& totals);
void write_ranges(Page& page, const Totals& totals);

void write_readings(Page& page, const Totals& totals);
void write_sources(Page& page, const Totals& totals);
void write_processes(Page& page, const std::vector<Process>& processes);
void write_losses(Page& page, const Analysis& analysis);

}  // namespace warpglass
