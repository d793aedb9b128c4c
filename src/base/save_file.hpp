#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace warpglass {

// Through an OutputFile, so a failure leaves what was there before.
Status save_whole_file(const std::string& path, std::string_view bytes);

}  // namespace warpglass
