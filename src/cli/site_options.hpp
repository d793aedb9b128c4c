#pragma once

#include "cli/command.hpp"
#include "server/site.hpp"

namespace warpglass::cli {

// Those of every command that serves the dashboard.
std::vector<Option> site_options(SiteOptions& target);
Option history_option(std::int64_t& bytes, std::string_view usual);

// The lines that follow the address: the read-only one, and how to reach them over SSH.
std::string more_addresses(const SiteAddresses& addresses);

}  // namespace warpglass::cli
