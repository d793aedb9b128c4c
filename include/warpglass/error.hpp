#pragma once

// The C++ interface is these headers alone, over the C one, and needs C++17. What fails throws warpglass::Error.

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "warpglass/warpglass.h"

namespace warpglass {
inline namespace v1 {

// `what()` says what failed, and what to do.
class Error : public std::runtime_error {
 public:
  Error(warpglass_status status, const std::string& message) : std::runtime_error(message), status_(status) {}

  // WARPGLASS_BAD_INPUT, WARPGLASS_UNAVAILABLE or WARPGLASS_FAILED.
  warpglass_status status() const noexcept { return status_; }

 private:
  warpglass_status status_;
};

namespace detail {

inline void check(warpglass_status status) {
  if (status != WARPGLASS_OK) throw Error(status, warpglass_last_error());
}

template <auto Free>
struct FreeWith {
  template <class Handle>
  void operator()(Handle* handle) const noexcept {
    Free(handle);
  }
};

template <class Handle, auto Free>
using Owned = std::unique_ptr<Handle, FreeWith<Free>>;

// Calls `make(Handle**)`, and owns what it made.
template <class Handle, auto Free, class Make>
Owned<Handle, Free> made_by(Make make) {
  Handle* handle = nullptr;
  check(make(&handle));
  return Owned<Handle, Free>(handle);
}

// Copies and frees.
inline std::string take(warpglass_buffer& buffer) {
  const Owned<warpglass_buffer, warpglass_buffer_free> owner(&buffer);
  return {reinterpret_cast<const char*>(buffer.data), buffer.size};
}

// Calls `fill(warpglass_buffer*)`, and gives the bytes.
template <class Fill>
std::string bytes_from(Fill fill) {
  warpglass_buffer buffer{};
  check(fill(&buffer));
  return take(buffer);
}

// A struct of options with every default.
template <class Options>
Options default_options() {
  Options options{};
  options.size = sizeof options;
  return options;
}

inline std::optional<double> unless_nan(double value) {
  return std::isnan(value) ? std::nullopt : std::optional<double>(value);
}

// The C interface takes null for a default.
inline const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace detail
}  // namespace v1
}  // namespace warpglass
