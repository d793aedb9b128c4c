// Marks go through the tracer, which is loaded only in a process that a recorder started or may wake.

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "api/mark_names.hpp"
#include "wire/channel.hpp"
#include "wire/marks_table.hpp"

namespace warpglass::api {
namespace {

constexpr wire::MarksTable kNotLookedFor{};
// Null when there is no tracer, which is then all that a mark costs.
std::atomic<const wire::MarksTable*> tracers_table = &kNotLookedFor;

// Threads that race here find the same table.
[[gnu::noinline]] const wire::MarksTable* look_for_tracer() noexcept {
  const int programs_error = errno;
  const char* const path = secure_getenv(wire::kTracerVariable);
  void* const library = path && *path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  auto* const get = library ? reinterpret_cast<wire::GetMarksTable*>(dlsym(library, wire::kMarksEntryPoint)) : nullptr;
  const wire::MarksTable* const table = get && get()->size >= sizeof(wire::MarksTable) ? get() : nullptr;
  errno = programs_error;
  return tracers_table = table;
}

const wire::MarksTable* tracer() noexcept {
  const wire::MarksTable* const table = tracers_table.load(std::memory_order_acquire);
  return table == &kNotLookedFor ? look_for_tracer() : table;
}

}  // namespace
}  // namespace warpglass::api

using warpglass::api::text_of_name;
using warpglass::api::tracer;

int warpglass_is_recorded() { return tracer() && tracer()->takes_values() ? 1 : 0; }

warpglass_range warpglass_range_begin(warpglass_name name) {
  const auto* const table = tracer();
  return table ? table->begin_range(text_of_name(name)) : 0;
}

void warpglass_range_end(warpglass_range range) {
  if (range != 0 && tracer()) tracer()->end_range(range);
}

void warpglass_mark(warpglass_name name) {
  if (tracer()) tracer()->mark(text_of_name(name));
}

void warpglass_log(const warpglass_name* names, const double* values, size_t count, int64_t time_ns) {
  if (!tracer() || !names || !values) return;
  constexpr std::size_t kAtOnce = 512;
  std::array<const char*, kAtOnce> texts;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled before each use
  for (std::size_t at = 0; at < count; at += kAtOnce) {
    const std::size_t some = std::min(count - at, kAtOnce);
    std::transform(names + at, names + at + some, texts.begin(), text_of_name);
    tracer()->log(texts.data(), values + at, some, time_ns);
  }
}

void warpglass_describe_model(uint32_t number, const char* json) {
  if (tracer() && json) tracer()->describe_model(number, json);
}

void warpglass_notice(const char* text) {
  if (tracer() && text) tracer()->notice(text);
}
