#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "model/sink.hpp"

namespace warpglass {

// Reads another tool's trace, plain or gzipped, from a file or a pipe. Its format is told from its content. Damage
// that can be read past becomes a problem in the catalog. Ids and links are the file's own, so give each trace an empty
// sink, and join them with a Merger.
Status import_trace(const std::string& path, Sink& sink);

// The files of one trace. That is one file, except that rocprofv3 writes a process as several CSV tables.
using TraceFiles = std::vector<std::string>;

// In order of their first files. Tables are left out when the JSON of the same process is there too.
std::vector<TraceFiles> group_trace_files(const std::vector<std::string>& paths);
Status import_trace_files(const TraceFiles& files, Sink& sink);

}  // namespace warpglass
