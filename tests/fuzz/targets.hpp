#pragma once

#include <string_view>

namespace warpglass::fuzz {

// Each gives any bytes to one family of parsers, and throws when what comes out breaks a promise. Each file says how
// it reads its input.
void try_traces(std::string_view input);
void try_recordings(std::string_view input);
void try_captures(std::string_view input);
void try_prices(std::string_view input);
void try_kernel_logs(std::string_view input);
void try_rules(std::string_view input);
void try_wire(std::string_view input);
void try_dashboard(std::string_view input);
void try_signal_service(std::string_view input);

}  // namespace warpglass::fuzz
