#include "base/demangle.hpp"

// Without this, libiberty declares a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <csetjmp>

namespace warpglass {
namespace {

// The demangler keeps all that it needs on the stack, and a short symbol can stand for an endless name.
constexpr std::size_t kLongestSymbol = 16 << 10;
constexpr std::size_t kLongestName = 256 << 10;

struct Output {
  std::string text;
  std::jmp_buf too_long;
};

bool demangle_into(const char* symbol, Output& output) {
  if (setjmp(output.too_long) != 0) return false;
  const auto append = [](const char* part, std::size_t size, void* argument) {
    Output& to = *static_cast<Output*>(argument);
    if (to.text.append(part, size).size() > kLongestName) std::longjmp(to.too_long, 1);
  };
  return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append, &output) != 0;
}

}  // namespace

// The C++ runtime has the same demangler, but refuses symbols over 1024 bytes, as CUTLASS's often are.
std::string demangled(const std::string& symbol) {
  Output output;
  const bool is_symbol = symbol.starts_with("_Z") && symbol.size() <= kLongestSymbol;
  return is_symbol && demangle_into(symbol.c_str(), output) ? output.text : symbol;
}

}  // namespace warpglass
