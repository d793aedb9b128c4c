#pragma once

// What every function of the C interface uses to keep the promises at the top of warpglass.h.

#include <algorithm>
#include <cstring>
#include <string>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "warpglass/warpglass.h"

namespace warpglass::api {

// The message and the fix, as valid UTF-8.
std::string sentence_of(const Error& error);

// Runs the body, and keeps its error or exception for warpglass_last_error. An error gives `failure`.
warpglass_status guarded(FunctionRef<Status()> body, warpglass_status failure = WARPGLASS_BAD_INPUT) noexcept;

// For a step that needs something of the machine, ahead of those that need good input.
warpglass_status guarded_after(FunctionRef<Status()> need, FunctionRef<Status()> body) noexcept;

inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

// The bytes move into the buffer, uncopied.
Status hand_over(std::string bytes, warpglass_buffer* buffer);

struct UnsizedOptions {};

// The caller's options, which may be null, or of a release with fewer members or more. For the body of `guarded`:
// it throws when their size was not set, since every option would be passed over in silence.
template <class Options>
Options options_from(const Options* given) {
  if (given && given->size < sizeof given->size) throw UnsizedOptions{};
  Options options{};
  if (given) std::memcpy(&options, given, std::min<std::size_t>(given->size, sizeof options));
  return options;
}

}  // namespace warpglass::api
