#pragma once

// Many programs, and all in Python, only set a flag when they are asked to end. A held one would never look at it. So
// for the length of a hold, its handlers of HUP, INT, QUIT and TERM are called through one of ours, which takes note.

namespace warpglass::tracer {

void watch_ending_signals();
void stop_watching_ending_signals();
// Since the watch began. For any thread.
bool has_ending_signal_come();

}  // namespace warpglass::tracer
