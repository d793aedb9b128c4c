#pragma once

#include <string>

#include "base/result.hpp"
#include "model/sink.hpp"

namespace warpglass {

// Reads another tool's trace, plain or gzipped, from a file or a pipe. Its format is told from its content. Damage
// that can be read past becomes a problem in the catalog. Links are the file's own, so give each trace a sink of its
// own, and join them with a Merger.
Status import_trace(const std::string& path, Sink& sink);

}  // namespace warpglass
