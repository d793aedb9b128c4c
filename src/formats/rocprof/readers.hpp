#pragma once

#include <span>

#include "formats/io/input.hpp"
#include "model/sink.hpp"

namespace warpglass::formats {

Status import_rocprof_json(Input& input, Sink& sink);

struct NamedInput {
  std::string path;
  Input input;
};
// The tables of one process. Errors name the file.
Status import_rocprof_csv(std::span<NamedInput> files, Sink& sink);

}  // namespace warpglass::formats
