#include "engine/inputs.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "formats/import.hpp"
#include "model/merge.hpp"
#include "store/chunk_file.hpp"
#include "store/memory_chunks.hpp"
#include "store/recording_builder.hpp"

namespace warpglass {
namespace {

bool holds_recording(const std::string& path) {
  // Looking into a pipe would use up its start.
  if (!is_regular_file(path)) return false;
  constexpr std::size_t kHeaderBytes = 100;
  const auto start = read_file(path, kHeaderBytes);
  return start && is_recording(*start);
}

bool is_named_like_trace(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  constexpr std::array kEndings{".json", ".sqlite", ".csv"};
  return std::any_of(kEndings.begin(), kEndings.end(), [&](const char* ending) { return path.ends_with(ending); });
}

Result<Recording> build_in_memory(FunctionRef<Status(Sink&)> fill) {
  const auto chunks = std::make_shared<MemoryChunks>();
  RecordingBuilder builder{*chunks};
  if (auto status = fill(builder); !status) return status.error();
  builder.commit();
  return Recording::open(chunks);
}

Result<Recording> open_trace(const TraceFiles& files) {
  const std::string& path = files.front();
  if (!holds_recording(path)) return build_in_memory([&](Sink& sink) { return import_trace_files(files, sink); });
  auto file = ChunkFile::open(path);
  auto recording = file ? Recording::open(std::move(*file)) : file.error();
  if (!recording) return recording.error().while_doing("cannot read " + path);
  return recording;
}

Status read_traces(const std::vector<TraceFiles>& traces, Sink& sink) {
  if (traces.size() == 1 && !holds_recording(traces[0][0])) return import_trace_files(traces[0], sink);
  Merger merger{sink};
  for (const TraceFiles& files : traces) {
    const auto recording = open_trace(files);
    if (!recording) return recording.error();
    if (auto status = merger.add(*recording); !status) return status.error().while_doing("cannot read " + files[0]);
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> files_at(const std::string& path) {
  if (path == "-") return std::vector<std::string>{"/dev/stdin"};
  if (!is_directory(path)) return std::vector{path};
  std::vector<std::string> recordings;
  std::vector<std::string> traces;
  const std::string folder = path.ends_with('/') ? path : path + "/";
  for (const std::string& name : list_directory(path)) {
    const std::string file = folder + name;
    if (name.starts_with('.') || !is_regular_file(file)) continue;
    if (holds_recording(file)) recordings.push_back(file);
    if (is_named_like_trace(lowercased(name))) traces.push_back(file);
  }
  if (recordings.empty() && traces.empty()) return Error{"the folder " + path + " holds no recording or trace"};
  return recordings.empty() ? traces : recordings;
}

Result<std::vector<std::string>> input_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    const auto found = files_at(path);
    if (!found) return found.error();
    std::copy_if(found->begin(), found->end(), std::back_inserter(files),
                 [&](const std::string& file) { return seen.insert(real_path(file)).second; });
  }
  return files;
}

Result<Recording> open_inputs(const std::vector<std::string>& paths) {
  const auto files = input_files(paths);
  if (!files) return files.error();
  const std::vector<TraceFiles> traces = group_trace_files(*files);
  if (traces.size() == 1) return open_trace(traces.front());
  return build_in_memory([&](Sink& sink) { return read_traces(traces, sink); });
}

Status read_inputs(const std::vector<std::string>& paths, Sink& sink) {
  const auto files = input_files(paths);
  return files ? read_traces(group_trace_files(*files), sink) : files.error();
}

}  // namespace warpglass
