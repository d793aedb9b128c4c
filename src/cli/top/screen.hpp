#pragma once

#include "cli/top/view.hpp"

namespace warpglass::top {

// Fails, with what to do instead, when there is no terminal to take over.
Status check_terminal();

// Shows the feed on the whole terminal until the user or a signal ends it, and then puts the terminal back. Gives the
// exit status.
Result<int> run_screen(Feed& feed, View view, bool colour);

}  // namespace warpglass::top
