#include "base/demangle.hpp"

#include <csetjmp>

// libiberty's. conda-forge has the library without its header.
extern "C" int cplus_demangle_v3_callback(const char* symbol, int options,
                                          void (*append)(const char*, std::size_t, void*), void* argument);

namespace warpglass {
namespace {

// The demangler keeps all that it needs on the stack, and a short symbol can stand for an endless name.
constexpr std::size_t kLongestSymbol = 16 << 10;
constexpr std::size_t kLongestName = 256 << 10;

constexpr int kWithParameters = 1 << 0;
constexpr int kWithQualifiers = 1 << 1;
constexpr int kAtAnyDepth = 1 << 18;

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
  return cplus_demangle_v3_callback(symbol, kWithParameters | kWithQualifiers | kAtAnyDepth, append, &output) != 0;
}

}  // namespace

// The C++ runtime has the same demangler, but refuses symbols over 1024 bytes, as CUTLASS's often are.
std::string demangled(const std::string& symbol) {
  Output output;
  const bool is_symbol = symbol.starts_with("_Z") && symbol.size() <= kLongestSymbol;
  return is_symbol && demangle_into(symbol.c_str(), output) ? output.text : symbol;
}

}  // namespace warpglass
