// Marks go through the tracer, which is loaded only in a process that is recorded, or may be.

#include "api/marks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "api/mark_names.hpp"
#include "wire/channel.hpp"

// These are the functions behind the header's macros.
#undef warpglass_range_begin
#undef warpglass_range_end

namespace warpglass::api {
namespace {

std::atomic<const wire::MarksTable*> tracers_table = nullptr;
// With no tracer, it says whether to look for one.
wire::RangeFlag range_flag = 1;

const char* tracers_path() {
  const char* const path = secure_getenv(wire::kTracerVariable);
  return path && *path ? path : nullptr;
}

// Threads that race here find the same table.
[[gnu::noinline]] const wire::MarksTable* look_for_tracer() noexcept {
  const char* const path = tracers_path();
  const int programs_error = errno;
  void* const library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  auto* const get = library ? reinterpret_cast<wire::GetMarksTable*>(dlsym(library, wire::kMarksEntryPoint)) : nullptr;
  errno = programs_error;
  if (get && get()->size >= sizeof(wire::MarksTable)) {
    tracers_table = get();
    get()->keep_flag(&range_flag);
  } else {
    range_flag = 0;
    if (tracers_path() != path) range_flag = 1;  // a profile has just begun
  }
  return tracers_table;
}

}  // namespace

const wire::MarksTable* tracer() noexcept {
  const wire::MarksTable* const table = tracers_table.load(std::memory_order_acquire);
  return table || range_flag.load(std::memory_order_relaxed) == 0 ? table : look_for_tracer();
}

}  // namespace warpglass::api

const uint32_t* const warpglass_range_flag = reinterpret_cast<const uint32_t*>(&warpglass::api::range_flag);

using warpglass::api::text_of_name;
using warpglass::api::tracer;

int warpglass_is_recorded() { return tracer() && tracer()->takes_values() ? 1 : 0; }

warpglass_range warpglass_range_begin(warpglass_name name) {
  if (warpglass::api::range_flag.load(std::memory_order_relaxed) == 0) return 0;
  const auto* const table = tracer();
  return table ? table->begin_range(text_of_name(name), name) : 0;
}

void warpglass_range_end(warpglass_range range) {
  if (range == 0) return;
  if (const auto* const table = tracer()) table->end_range(range);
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
