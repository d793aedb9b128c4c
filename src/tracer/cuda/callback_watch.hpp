#pragma once

#include <optional>
#include <string>

namespace warpglass::tracer {

// Notices when another profiler takes CUPTI's buffer callbacks, as torch.profiler does. CUPTI has no call that tells,
// and subscribing to its callbacks would silently break the other profiler. But it keeps the pointer in a global
// variable, which can be found by its value and then read.
class CallbackWatch {
 public:
  // After the callback has been registered. `in_cupti` is any address within the library.
  CallbackWatch(const void* in_cupti, const void* callback);

  // The tool that has the callback now, unless that is still us, or the variable was not found.
  std::optional<std::string> usurper() const;

 private:
  const void* callback_;
  const void* const* variable_ = nullptr;
};

// A profiler that is loaded in this process, or "another profiler".
std::string other_profiler();

}  // namespace warpglass::tracer
