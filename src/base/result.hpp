#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace warpglass {

// What failed, what we saw, and what to do about it.
struct Error {
  std::string message;
  std::string fix;

  [[nodiscard]] Error while_doing(std::string_view what) const;
};

// "cannot open x: No such file or directory", from errno unless a code is given.
Error os_error(std::string_view what);
Error os_error(std::string_view what, int code);

// The part of C++23's std::expected that we use.
template <class T, class E>
class [[nodiscard]] Expected {
 public:
  Expected() = default;
  Expected(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Expected(E error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<0>(state_); }
  const T& operator*() const { return std::get<0>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const E& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, E> state_;
};

template <class T>
using Result = Expected<T, Error>;

// `return {};` is success.
using Status = Result<std::monostate>;

}  // namespace warpglass
