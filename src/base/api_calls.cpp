#include "base/api_calls.hpp"

#include <array>

namespace warpglass {
namespace {

struct Rule {
  std::string_view start;  // of the name, after the vendor's prefix
  CallRole role;
};

// The first match wins.
constexpr auto kRules = std::to_array<Rule>({
    {"GraphLaunch", CallRole::graph_launch},
    {"Launch", CallRole::launch},
    {"ExtLaunch", CallRole::launch},
    {"ModuleLaunch", CallRole::launch},
    {"ExtModuleLaunch", CallRole::launch},
    {"EnqueueNDRangeKernel", CallRole::launch},
    {"EnqueueTask", CallRole::launch},
    {"Memcpy", CallRole::copy},
    {"MemPrefetch", CallRole::copy},
    {"EnqueueRead", CallRole::copy},
    {"EnqueueWrite", CallRole::copy},
    {"EnqueueCopy", CallRole::copy},
    {"EnqueueMap", CallRole::copy},
    {"EnqueueUnmap", CallRole::copy},
    {"EnqueueSVMMemcpy", CallRole::copy},
    {"Memset", CallRole::set},
    {"EnqueueFill", CallRole::set},
    {"EnqueueSVMMemFill", CallRole::set},
    {"DeviceSynchronize", CallRole::wait},
    {"StreamSynchronize", CallRole::wait},
    {"EventSynchronize", CallRole::wait},
    {"CtxSynchronize", CallRole::wait},
    {"ExecutionCtxSynchronize", CallRole::wait},
    {"ThreadSynchronize", CallRole::wait},
    {"Finish", CallRole::wait},
    {"WaitForEvents", CallRole::wait},
    {"Malloc", CallRole::allocate},
    {"MemAlloc", CallRole::allocate},
    {"HostAlloc", CallRole::allocate},
    {"HostMalloc", CallRole::allocate},
    {"MemHostAlloc", CallRole::allocate},
    {"HostRegister", CallRole::allocate},
    {"MemHostRegister", CallRole::allocate},
    {"MemCreate", CallRole::allocate},
    {"MemMap", CallRole::allocate},
    {"CreateBuffer", CallRole::allocate},
    {"CreateImage", CallRole::allocate},
    {"SVMAlloc", CallRole::allocate},
    {"Free", CallRole::free},
    {"MemFree", CallRole::free},
    {"HostFree", CallRole::free},
    {"HostUnregister", CallRole::free},
    {"MemHostUnregister", CallRole::free},
    {"MemRelease", CallRole::free},
    {"MemUnmap", CallRole::free},
    {"SVMFree", CallRole::free},
    {"Init", CallRole::load},
    {"ModuleLoad", CallRole::load},
    {"LibraryLoad", CallRole::load},
    {"LinkComplete", CallRole::load},
    {"GraphInstantiate", CallRole::load},
    {"BuildProgram", CallRole::load},
    {"CompileProgram", CallRole::load},
    {"LinkProgram", CallRole::load},
});

}  // namespace

CallRole role_of_call(std::string_view name) {
  for (const std::string_view vendor : {"cuda", "cu", "hip", "cl"}) {
    if (!name.starts_with(vendor)) continue;
    for (const Rule& rule : kRules) {
      if (name.substr(vendor.size()).starts_with(rule.start)) return rule.role;
    }
  }
  return CallRole::other;
}

std::string_view without_call_suffixes(std::string_view name) { return name.substr(0, name.find('_', 2)); }

}  // namespace warpglass
