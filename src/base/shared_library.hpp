#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass {

// A vendor's library, loaded at run time. It is never unloaded: drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  static Result<SharedLibrary> open(const std::string& name_or_path);

  // Sets the pointer, to null when the library lacks the function.
  template <class Function>
  bool bind(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(find(name));
    return function != nullptr;
  }
  void* find(const char* name) const;
  std::string path() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}

  void* handle_;
};

// The paths of all that this process has loaded.
std::vector<std::string> loaded_libraries();
// The first of them whose file name starts so.
std::optional<std::string> loaded_library(std::string_view name_prefix);
std::optional<std::string> library_holding(const void* address);

}  // namespace warpglass
