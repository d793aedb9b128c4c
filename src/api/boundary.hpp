#pragma once

// What every function of the C interface uses to keep the promises at the top of warpglass.h.

#include <algorithm>
#include <cstring>
#include <string>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "warpglass/warpglass.h"

namespace warpglass::api {

// Runs the body, and keeps its error or exception for warpglass_last_error. An error gives `failure`.
warpglass_status guarded(FunctionRef<Status()> body, warpglass_status failure = WARPGLASS_BAD_INPUT) noexcept;

// The bytes move into the buffer, uncopied.
Status hand_over(std::string bytes, warpglass_buffer* buffer);

// The caller's options, which may be null, or of a release with fewer members or more.
template <class Options>
Options options_from(const Options* given) {
  Options options{};
  if (given) std::memcpy(&options, given, std::min<std::size_t>(given->size, sizeof options));
  return options;
}

}  // namespace warpglass::api
