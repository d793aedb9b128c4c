#include "capture/demangle.hpp"

// Without this, libiberty declares a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace warpglass {

// The C++ runtime has the same demangler, but refuses symbols over 1024 bytes, as CUTLASS's often are.
std::string demangled(const std::string& symbol) {
  std::string text;
  const auto append = [](const char* part, std::size_t size, void* to) {
    static_cast<std::string*>(to)->append(part, size);
  };
  const int options = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
  return symbol.starts_with("_Z") && cplus_demangle_v3_callback(symbol.c_str(), options, append, &text) != 0 ? text
                                                                                                             : symbol;
}

}  // namespace warpglass
