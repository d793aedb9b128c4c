#pragma once

// For tests that link warpglass_formats and zlib.

#include <fmt/core.h>
#include <zlib.h>

#include "formats/import.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {

class Imported {
 public:
  explicit Imported(const TraceFiles& files) : recording(read(files)), spans(all_of(recording.spans({}))) {}
  static Imported from_text(std::string_view content, const std::string& name = "trace") {
    const TemporaryDirectory directory;
    return Imported{{directory.write(name, content)}};
  }

  const Catalog& catalog() const { return recording.catalog(); }
  const Track& track(const Span& span) const { return catalog().tracks[span.track]; }
  std::int64_t count_of(ProblemKind kind) const { return catalog().count_of(kind); }
  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(spans.size());
    for (const Span& span : spans) names.emplace_back(catalog().text(span.name));
    return names;
  }
  const Span& span(std::string_view name) const {
    for (const Span& span : spans) {
      if (catalog().text(span.name) == name) return span;
    }
    throw std::runtime_error(fmt::format("no span is named {}", name));
  }

  Recording recording;
  std::vector<Span> spans;

 private:
  static Recording read(const TraceFiles& files) {
    MemoryRecording memory;
    must(import_trace_files(files, memory.sink()));
    return memory.read();
  }
};

// The message and the fix.
inline std::string refusal_of(std::string_view content, const std::string& name = "trace") {
  const TemporaryDirectory directory;
  MemoryRecording memory;
  const Status status = import_trace(directory.write(name, content), memory.sink());
  return status ? "(no error)" : status.error().message + "\n" + status.error().fix;
}

// With zlib, which shares nothing with the library that we read gzip with.
inline std::string gzipped(std::string_view text) {
  const TemporaryDirectory directory;
  gzFile file = gzopen(directory.path("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return contents_of(directory.path("packed"));
}

}  // namespace warpglass::test
