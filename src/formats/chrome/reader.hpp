#pragma once

#include "formats/io/input.hpp"
#include "model/sink.hpp"

namespace warpglass::formats {

// Reads a document with `traceEvents`, a bare list of events, or one event on each line.
Status import_chrome(Input& input, Sink& sink);

}  // namespace warpglass::formats
