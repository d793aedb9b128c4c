#pragma once

#include <string>
#include <vector>

#include "model/sink.hpp"
#include "store/recording.hpp"

namespace warpglass {

// The path itself or, for a folder, the recordings in it; failing those, the traces in it.
Result<std::vector<std::string>> files_at(const std::string& path);
// Those at all of the paths, each once.
Result<std::vector<std::string>> input_files(const std::vector<std::string>& paths);

// Recordings and other tools' traces, told apart by their content, and folders of them, as one recording.
Result<Recording> open_inputs(const std::vector<std::string>& paths);
// The same into an empty sink. At most one input at a time is held in memory, and a lone one is not.
Status read_inputs(const std::vector<std::string>& paths, Sink& sink);

}  // namespace warpglass
