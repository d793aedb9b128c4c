#pragma once

// What a program that profiles itself and its recorder say to each other, over a socket that is the recorder's standard
// input. A message is some texts. The recorder answers each of these, or says why it cannot and ends:
//
//   the program                                            the recorder
//   its pid, the path or "", the counter and stack rates   its pid, the path, then NAME and VALUE of each variable
//   "connected"                                            once the counters run
//   "stopping"                                             once the tracer has hung up and the file is whole

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace warpglass::profile {

// The first argument of a `warpglass` that is to be such a recorder.
inline constexpr const char* kRecorderWord = "--record-profile";
// The fix of the one refusal that is the caller's fault, and not the machine's.
inline constexpr const char* kFixOfBadPath = "give the profile another path";

using Texts = std::vector<std::string>;

// Neither raises SIGPIPE, and both go on through the program's signals.
void say(int socket, const Result<Texts>& message);
// Empty when nothing has come in time. The other's end is an error.
std::optional<Result<Texts>> hear(int socket, Duration patience);

}  // namespace warpglass::profile
