#pragma once

#include "formats/io/input.hpp"
#include "model/sink.hpp"

namespace warpglass::formats {

// Reads what `nsys export --type sqlite` writes. One that is gzipped or piped is first copied to a temporary file.
Status import_nsys(Input& input, const std::string& path, Sink& sink);

}  // namespace warpglass::formats
