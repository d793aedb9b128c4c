#pragma once

#include <string>
#include <vector>

#include "store/recording.hpp"

namespace warpglass {

// The path itself or, for a folder, the recordings in it; failing those, the traces in it.
Result<std::vector<std::string>> files_at(const std::string& path);

// Recordings and other tools' traces, told apart by their content, and folders of them, as one recording.
Result<Recording> open_inputs(const std::vector<std::string>& paths);

}  // namespace warpglass
