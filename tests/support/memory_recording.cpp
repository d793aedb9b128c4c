#include "support/memory_recording.hpp"

namespace warpglass::test {

Recording MemoryRecording::read() {
  builder_.commit();
  return must(Recording::open(chunks_));
}

}  // namespace warpglass::test
