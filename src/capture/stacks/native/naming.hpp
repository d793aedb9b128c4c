#pragma once

#include "capture/stacks/job_thread.hpp"

namespace warpglass::stacks {

// The body of the thread that names sites. It answers each twice: soon from the symbol table, and finally from the
// debug information, which may take long to read.
void name_sites(JobThread<Site>& thread, Outbox& outbox);

// What is known of a site with no symbols: its library, and its address there.
Frame bare_frame(const Site& site);

}  // namespace warpglass::stacks
