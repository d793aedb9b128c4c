#pragma once

#include "base/shared_library.hpp"

namespace warpglass {

// A function of a vendor's library that returns 0 or an error code. Where the library is too old to have it, calling it
// gives `MissingCode`.
template <int MissingCode, class... Arguments>
class DriverCall {
 public:
  DriverCall(const SharedLibrary& library, const char* name) : name_(name) { library.bind(name, function_); }

  int operator()(Arguments... arguments) const { return function_ ? function_(arguments...) : MissingCode; }
  bool exists() const { return function_ != nullptr; }
  const char* name() const { return name_; }

 private:
  const char* name_;
  int (*function_)(Arguments...) = nullptr;
};

}  // namespace warpglass
