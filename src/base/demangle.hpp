#pragma once

#include <string>

namespace warpglass {

// What is not a C++ symbol comes back as it is.
std::string demangled(const std::string& symbol);

}  // namespace warpglass
