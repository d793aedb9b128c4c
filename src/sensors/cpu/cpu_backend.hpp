#pragma once

#include "sensors/backend.hpp"

namespace warpglass {

// All the machine's processors, as one device. None where there is no /proc/stat.
Survey survey_cpu(const Sysroot& root);

}  // namespace warpglass
