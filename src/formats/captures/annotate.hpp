#pragma once

#include "formats/captures/capture.hpp"

namespace warpglass::formats {

struct NewAnnotation {
  Annotation core;
  std::vector<std::pair<std::string, double>> measures;  // written as "warpglass:NAME"
};

// Where a capture's own metadata is or, for a file of another format, would be.
Result<std::string> metadata_path_of(const Capture& capture);

struct AnnotatedMetadata {
  std::string json;
  std::size_t added = 0;
  std::vector<Error> warnings;
};

// What to write to the .sigmf-meta at `path`: all that the capture's metadata holds, or the file there if it describes
// the same samples, and those annotations that it lacks. Fails when the file there is about something else.
Result<AnnotatedMetadata> annotated_metadata(const Capture& capture, const std::string& path,
                                             const std::vector<NewAnnotation>& annotations);

}  // namespace warpglass::formats
