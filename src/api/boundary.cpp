#include "api/boundary.hpp"

#include <array>
#include <memory>

namespace warpglass::api {
namespace {

// Plain data: keeping an error cannot fail, and works in exit handlers too.
thread_local std::array<char, 2048> last_error;

void keep_error(std::string_view text) { last_error[text.copy(last_error.data(), last_error.size() - 1)] = '\0'; }

}  // namespace

warpglass_status guarded(FunctionRef<Status()> body, warpglass_status failure) noexcept {
  try {
    const Status status = body();
    if (status) return WARPGLASS_OK;
    const Error& error = status.error();
    keep_error(error.fix.empty() ? error.message : error.message + "; " + error.fix);
    return failure;
  } catch (const std::bad_alloc&) {
    keep_error("out of memory");
  } catch (const std::exception& exception) {
    keep_error(exception.what());
  } catch (...) {
    keep_error("an unknown exception");
  }
  return WARPGLASS_FAILED;
}

Status hand_over(std::string bytes, warpglass_buffer* buffer) {
  if (!buffer) return Error{"the buffer to fill is null"};
  auto owner = std::make_unique<std::string>(std::move(bytes));
  *buffer = {reinterpret_cast<const std::uint8_t*>(owner->data()), owner->size()};
  buffer->owner = owner.release();
  return {};
}

}  // namespace warpglass::api

const char* warpglass_version() { return WARPGLASS_VERSION; }

const char* warpglass_last_error() { return warpglass::api::last_error.data(); }

void warpglass_buffer_free(warpglass_buffer* buffer) {
  if (buffer) delete static_cast<std::string*>(std::exchange(*buffer, {}).owner);
}
