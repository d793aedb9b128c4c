#include "store/save_recording.hpp"

#include <cstdio>

#include "base/output_file.hpp"
#include "store/file_writer.hpp"
#include "store/recording_builder.hpp"

namespace warpglass {

Status save_recording(const std::string& path, FunctionRef<Status(Sink&)> fill) {
  auto draft = OutputFile::create(path);
  if (!draft) return draft.error();
  auto file = ChunkFile::create(draft->temporary_path());
  if (!file) return file.error().while_doing("saving " + path);
  // No program waits on these rows, so a slow disk is no reason to drop any.
  FileWriter writer{std::move(*file), {.queued_bytes = SIZE_MAX}};
  RecordingBuilder builder{writer};
  const Status filled = fill(builder);
  builder.commit();
  // Also after a failure, since this is what removes the draft's journal.
  const Status written = writer.finish();
  if (!filled) return filled.error();
  if (!written) return written.error().while_doing("saving " + path);
  // A journal left by a killed recorder would be played back into the new file.
  std::remove((real_path(path) + "-journal").c_str());
  return draft->publish();
}

}  // namespace warpglass
