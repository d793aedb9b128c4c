#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace warpglass {

template <class Signature>
class FunctionRef;

// A callback parameter that neither owns nor allocates, like C++26's std::function_ref.
template <class Return, class... Arguments>
class FunctionRef<Return(Arguments...)> {
 public:
  template <class Callable>
  requires std::is_invocable_r_v<Return, const Callable&, Arguments...> FunctionRef(const Callable& callable)
      : callable_(std::addressof(callable)), call_([](const void* target, Arguments... arguments) -> Return {
          return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  FunctionRef(Return (&function)(Arguments...))
      : callable_(reinterpret_cast<const void*>(&function)), call_([](const void* target, Arguments... arguments) {
          return reinterpret_cast<Return (*)(Arguments...)>(const_cast<void*>(target))(
              std::forward<Arguments>(arguments)...);
        }) {}

  Return operator()(Arguments... arguments) const { return call_(callable_, std::forward<Arguments>(arguments)...); }

 private:
  const void* callable_;
  Return (*call_)(const void*, Arguments...);
};

}  // namespace warpglass
