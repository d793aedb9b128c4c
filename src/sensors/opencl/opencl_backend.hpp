#pragma once

#include "sensors/backend.hpp"

namespace warpglass {

// Loads every OpenCL driver. Processors are left out, being the CPU's back end's.
Survey survey_opencl();

// The files that register drivers with the loader.
std::vector<std::string> opencl_drivers();
// By the names of those, without loading any.
bool may_opencl_add_a_device(bool has_found_a_gpu);

}  // namespace warpglass
