#include "cli/command.hpp"

namespace warpglass::cli {

CommandGroup signal_commands() { return {.name = "signal", .summary = "Analyse a radio capture"}; }

}  // namespace warpglass::cli
