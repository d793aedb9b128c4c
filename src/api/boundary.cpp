#include "api/boundary.hpp"

#include <array>
#include <cstdint>
#include <memory>

#include "base/text.hpp"

namespace warpglass::api {
namespace {

// Plain data: keeping an error cannot fail, and works in exit handlers too.
thread_local std::array<char, 2048> last_error;

void keep_error(std::string_view text) {
  const auto continues_a_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; };
  std::size_t size = text.copy(last_error.data(), last_error.size() - 1);
  while (size > 0 && size < text.size() && continues_a_character(text[size])) --size;
  last_error[size] = '\0';
}

}  // namespace

std::string sentence_of(const Error& error) {
  return repaired_utf8(error.fix.empty() ? error.message : error.message + "; " + error.fix);
}

warpglass_status guarded(FunctionRef<Status()> body, warpglass_status failure) noexcept {
  try {
    const Status status = body();
    if (status) return WARPGLASS_OK;
    keep_error(sentence_of(status.error()));
    return failure;
  } catch (const UnsizedOptions&) {
    keep_error("the size of a struct is 0; set its member `size` to its sizeof");
    return WARPGLASS_BAD_INPUT;
  } catch (const std::bad_alloc&) {
    keep_error("out of memory");
  } catch (const std::exception& exception) {
    keep_error(exception.what());
  } catch (...) {
    keep_error("an unknown exception");
  }
  return WARPGLASS_FAILED;
}

warpglass_status guarded_after(FunctionRef<Status()> need, FunctionRef<Status()> body) noexcept {
  const warpglass_status status = guarded(need, WARPGLASS_UNAVAILABLE);
  return status == WARPGLASS_OK ? guarded(body) : status;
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
