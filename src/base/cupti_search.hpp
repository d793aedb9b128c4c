#pragma once

#include <string>
#include <vector>

#include "base/shared_library.hpp"

namespace warpglass {

inline constexpr const char* kCuptiVariable = "WARPGLASS_CUPTI";

// Loads a CUPTI that a driver of this version (as cuDriverGetVersion gives it, 0 when unknown) supports. In order: the
// one that the process has loaded, since two in one process do not work; the one that WARPGLASS_CUPTI names; the
// preferred path, if given; then those beside the CUDA runtime in use, on the library path, in the Python environment
// and in the toolkits. Call CUPTI only while a driver is loaded: 13.2 overflows its stack without one.
Result<SharedLibrary> load_cupti(int driver_version, const std::string& preferred_path = "");

// Where the search looks for the CUPTI of one major CUDA version, best first.
std::vector<std::string> cupti_candidates(int cuda_major);

}  // namespace warpglass
