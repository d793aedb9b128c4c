// What the recorder takes from a ring. A line is a record: "TYPE CLOCK WORD... |TEXT", where a word is 64 bits, or
// two halves as "LOW:HIGH", and "\0" in the text is a NUL. A text of "|=" and words is those words' bytes. A TYPE of
// "cupti" is an activity record for the tracer to turn into ours. "poke AT WORD" writes over the ring. After
// "lane N", records and pokes go to that lane, and the lanes up to it are said to be in use.

#include "base/numbers.hpp"
#include "capture/traced_process.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/pipeline.hpp"
#include "fuzz/targets.hpp"
#include "support/memory_recording.hpp"
#include "tracer/cuda/activity_decoder.hpp"

namespace warpglass::fuzz {
namespace {

namespace cupti = tracer::cupti;

std::string bytes_of_words(std::string_view words) {
  std::string bytes;
  while (!words.empty()) {
    std::string_view high = take_until(words, ' ');
    const bool has_halves = contains(high, ":");
    std::string_view low = take_until(high, ':');
    auto word = static_cast<std::uint64_t>(take_number(low));
    if (has_halves) word = (word & UINT32_MAX) | static_cast<std::uint64_t>(take_number(high)) << 32;
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  return bytes;
}

std::string text_of_record(std::string_view spelled) {
  if (spelled.starts_with('=')) return bytes_of_words(spelled.substr(1));
  std::string text{spelled};
  for (std::size_t at = 0; (at = text.find("\\0", at)) != std::string::npos;) text.replace(at, 2, 1, '\0');
  return text;
}

// Both ends of one ring, and a way to write over it.
struct Ring {
  wire::RingMemory memory = test::must(wire::RingMemory::create(wire::kSmallestRing));
  FileDescriptor file = memory.take_file();
  wire::RingReader reader{another_mapping()};
  wire::RingSpace space = memory.ring();

  wire::RingMemory another_mapping() const { return test::must(wire::RingMemory::attach(file)); }

  void append(wire::Header header, const std::string& record, const std::string& text) const {
    const std::size_t size = rounded_up(sizeof header + record.size() + text.size(), sizeof header);
    const std::uint64_t position = space.cursors->written;
    if (position + size > space.capacity) return;
    header.text_size = static_cast<std::uint16_t>(text.size());
    header.size = static_cast<std::uint32_t>(size);
    std::memcpy(space.at(position), &header, sizeof header);
    (record + text).copy(space.at(position) + sizeof header, std::string::npos);
    space.cursors->written += size;
  }
};

const tracer::TracedCalls& some_calls() {
  static const tracer::TracedCalls calls{{.callback_name =
                                              [](cupti::Domain, std::uint32_t callback, const char** name) {
                                                *name = callback == 1 ? "cudaLaunchKernel_v7000" : "cuMemAlloc_v2";
                                                return callback <= 2 ? cupti::Code::success
                                                                     : cupti::Code::not_initialized;
                                              }},
                                         cupti::Domain::runtime};
  return calls;
}

// CUPTI's pointers are good, whatever else it writes.
void decode_activity(tracer::ActivityDecoder& decoder, wire::Producer& producer, std::string bytes,
                     const std::string& name) {
  bytes.resize(std::max(sizeof(cupti::Kernel), sizeof(cupti::Device)));
  const auto& kind = *reinterpret_cast<const cupti::Kind*>(bytes.data());
  const char* const pointer = name.empty() ? nullptr : name.c_str();
  const auto point_at_name = [&](std::size_t offset) { std::memcpy(&bytes[offset], &pointer, sizeof pointer); };
  if (kind == cupti::Kind::concurrent_kernel) point_at_name(offsetof(cupti::Kernel, name));
  if (kind == cupti::Kind::marker) point_at_name(offsetof(cupti::Marker, name));
  if (kind == cupti::Kind::device) point_at_name(offsetof(cupti::Device, name));
  auto batch = producer.batch();
  decoder.decode(kind, batch);
}

void write_records(std::string_view lines, Ring& plain, Ring& decoded) {
  wire::Producer producer;
  producer.attach(decoded.another_mapping());
  tracer::ActivityDecoder decoder{some_calls(), some_calls()};
  while (!lines.empty()) {
    std::string_view spelled_text = take_until(lines, '\n');
    std::string_view words = trimmed(take_until(spelled_text, '|'));
    std::string_view type = take_until(words, ' ');
    const std::string text = text_of_record(spelled_text);
    if (type == "cupti") {
      decode_activity(decoder, producer, bytes_of_words(words), text);
    } else if (type == "lane") {
      const auto lane = static_cast<std::uint32_t>(take_number(words));
      plain.memory.state().lanes_in_use = lane + 1;
      plain.space = plain.memory.lane(lane % wire::kLanes);
    } else if (type == "poke") {
      char* const place = plain.space.at(static_cast<std::uint64_t>(take_number(words)) * 8);
      bytes_of_words(words).copy(place, 8);
    } else {
      const wire::Header header{static_cast<wire::Type>(take_number(type)),
                                static_cast<wire::Clock>(take_number(words))};
      std::string record = bytes_of_words(words);
      // A record of no fields has one byte, and one may end after the first half of a word.
      record.resize(record.empty() ? 1 : record.size() - (words.ends_with(':') ? 4 : 0));
      plain.append(header, record, text);
    }
  }
}

class NoObserver final : public CaptureObserver {
  void on_process(ProcessId) override {}
  void on_calling_thread(ProcessId, std::int64_t) override {}
  void on_device_in_use(DeviceId, const std::string&) override {}
};

}  // namespace

void try_wire(std::string_view input) {
  std::array<Ring, 2> rings;
  write_records(input, rings[0], rings[1]);

  test::MemoryRecording memory;
  ProcessDirectory directory{memory.catalog()};
  NoObserver observer;
  CaptureContext context{memory.sink(), directory, observer};
  TracedProcess process{context, directory.process(1, 1), 1};
  for (Ring& ring : rings)
    is_accepted(ring.reader.drain(SIZE_MAX, [&](const wire::RecordView& record) { process.receive(record); }));
  process.close(now());

  const Recording recording = memory.read();
  require(reads_whole(recording), "whatever a tracer sends leaves a recording that can be read");
  require_report(recording);
}

}  // namespace warpglass::fuzz
