#pragma once

#include "store/memory_chunks.hpp"
#include "store/recording.hpp"
#include "store/recording_builder.hpp"
#include "support/environment.hpp"

namespace warpglass::test {

// A sink whose rows can be read back.
class MemoryRecording {
 public:
  Sink& sink() { return builder_; }
  Catalog& catalog() { return builder_.catalog(); }
  // All that has been added so far.
  Recording read();

 private:
  std::shared_ptr<MemoryChunks> chunks_ = std::make_shared<MemoryChunks>();
  RecordingBuilder builder_{*chunks_};
};

template <class Row>
std::vector<Row> all_of(const Rows<Row>& rows) {
  std::vector<Row> all;
  must(for_each_row(rows, [&](const Row& row) { all.push_back(row); }));
  return all;
}

}  // namespace warpglass::test
