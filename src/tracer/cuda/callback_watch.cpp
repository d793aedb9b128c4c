#include "tracer/cuda/callback_watch.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/files.hpp"
#include "base/numbers.hpp"
#include "base/shared_library.hpp"

namespace warpglass::tracer {
namespace {

struct KnownTool {
  std::string_view library;
  std::string_view name;
};

// Tools that are there only to profile come first.
constexpr auto kTools = std::to_array<KnownTool>({{"libToolsInjection64", "Nsight Systems"},
                                                  {"libcuda-injection", "Nsight Compute"},
                                                  {"libsanitizer-collection", "Compute Sanitizer"},
                                                  {"libhpcrun", "HPCToolkit"},
                                                  {"libproton", "Triton's Proton"},
                                                  {"libtorch_cpu", "torch.profiler"},
                                                  {"xla_cuda_plugin", "JAX's profiler"},
                                                  {"libtensorflow", "TensorFlow's profiler"}});

struct Search {
  std::uintptr_t in_library;
  const void* value;
  const void* const* found = nullptr;
};

// It reads across the library's variables and the gaps between them, which a sanitizer would take for an overrun.
[[gnu::no_sanitize_address]] const void* const* place_of(const void* value, const void* const* first,
                                                         const void* const* last) {
  for (; first != last; ++first) {
    if (*first == value) return first;
  }
  return nullptr;
}

int search_library(dl_phdr_info* library, std::size_t, void* argument) {
  Search& search = *static_cast<Search*>(argument);
  const std::span segments{library->dlpi_phdr, library->dlpi_phnum};
  const bool is_wanted = std::any_of(segments.begin(), segments.end(), [&](const auto& segment) {
    return segment.p_type == PT_LOAD && search.in_library - (library->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  });
  if (!is_wanted) return 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    const auto* first = reinterpret_cast<const void* const*>(rounded_up(start, sizeof(void*)));
    const auto* last = reinterpret_cast<const void* const*>((start + segment.p_memsz) / sizeof(void*) * sizeof(void*));
    if (const auto* place = place_of(search.value, first, last)) search.found = place;
  }
  return 1;
}

}  // namespace

CallbackWatch::CallbackWatch(const void* in_cupti, const void* callback) : callback_(callback) {
  Search search{reinterpret_cast<std::uintptr_t>(in_cupti), callback};
  dl_iterate_phdr(search_library, &search);
  variable_ = search.found;
}

std::optional<std::string> CallbackWatch::usurper() const {
  const void* const current = variable_ ? __atomic_load_n(variable_, __ATOMIC_RELAXED) : callback_;
  if (current == callback_) return std::nullopt;
  const std::string library{file_name_of(library_holding(current).value_or(""))};
  for (const KnownTool& tool : kTools) {
    if (library.starts_with(tool.library)) return std::string(tool.name);
  }
  return library.empty() ? other_profiler() : "a profiler in " + library;
}

std::string other_profiler() {
  for (const KnownTool& tool : kTools) {
    if (loaded_library(tool.library)) return std::string(tool.name);
  }
  return "another profiler";
}

}  // namespace warpglass::tracer
