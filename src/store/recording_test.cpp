#include <random>

#include "store/chunk_codec.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;

// Three tracks, several chunks' worth, arriving in no order at all.
class ShuffledSpans : public testing::Test {
 protected:
  ShuffledSpans() {
    for (int track = 0; track < 3; ++track) memory.catalog().tracks.add({});
    std::mt19937 random{1};
    for (std::int64_t row = 0; row < 40'000; ++row) {
      spans.push_back({.start = time_at(row * 1000),
                       .duration = Duration{random() % 900},
                       .link = Link{row},
                       .track = static_cast<TrackId>(1 + random() % 3),
                       .name = memory.catalog().intern(std::to_string(random() % 50))});
    }
    std::vector<Span> shuffled = spans;
    std::shuffle(shuffled.begin(), shuffled.end(), random);
    for (const Span& span : shuffled) memory.sink().add(span);
  }

  MemoryRecording memory;
  std::vector<Span> spans;
};

TEST_F(ShuffledSpans, ComeBackInOrder) { EXPECT_TRUE(all_of(memory.read().spans({})) == spans); }

TEST_F(ShuffledSpans, AreSelectedByTrackAndRange) {
  const Query query{{Time{10ms + 100ns}, Time{12ms}}, {TrackId{2}}};
  std::erase_if(spans, [](const Span& span) {
    return span.track != TrackId{2} || span.end() <= Time{10ms + 100ns} || span.start >= Time{12ms};
  });
  EXPECT_GT(spans.size(), 500);
  EXPECT_TRUE(all_of(memory.read().spans(query)) == spans);
}

TEST_F(ShuffledSpans, RollUpToTheSameTotalsAtEveryResolution) {
  Duration busy{};
  for (const Span& span : spans) busy += span.duration;
  const Recording recording = memory.read();
  for (const Duration resolution : {Duration{20us}, Duration{5ms}, Duration{1h}}) {
    Rollup total;
    for (const Rollup& rollup : must(recording.span_rollups({}, resolution))) {
      total.count += rollup.count;
      total.covered += rollup.covered;
    }
    EXPECT_EQ(total.count, spans.size());
    EXPECT_EQ(total.covered, busy);
  }
}

TEST(Samples, KeepTheirGapsAndTheirSpikes) {
  MemoryRecording memory;
  const SourceId source = memory.catalog().sources.add({});
  const SeriesId power = memory.catalog().series_named(source, "power_watts");
  const SeriesId rare = memory.catalog().series_named(source, "rare");
  std::vector<Sample> samples;
  for (int row = 0; row < 10'000; ++row) {
    samples.push_back({Time{row * 1ms}, 1ms, source, {{power, row == 7777 ? 900.5 : 100.0 + row % 10}}});
    if (row % 1000 == 0) samples.back().values.push_back({rare, 0});
    memory.sink().add(samples.back());
  }
  const Recording recording = memory.read();
  EXPECT_TRUE(all_of(recording.samples({})) == samples);
  EXPECT_EQ(all_of(recording.samples({.series = {rare}})).size(), 10);
  EXPECT_THAT(must(recording.sample_rollups({.series = {power}}, 1h)),
              testing::ElementsAre(Rollup{static_cast<std::uint32_t>(power), Time{}, 10'000, {100, 100, 900.5, 109}}));
}

TEST(Watermark, HoldsBackRecentRowsAndAcceptsLateOnes) {
  const auto chunks = std::make_shared<MemoryChunks>();
  RecordingBuilder builder{*chunks};
  const auto starts = [&] {
    std::vector<Time> times;
    for (const Event& event : all_of(must(Recording::open(chunks)).events({}))) times.push_back(event.start);
    return times;
  };
  builder.add(Event{Time{2s}});
  builder.add(Event{Time{4s}});
  builder.commit(Time{3s});
  EXPECT_THAT(starts(), testing::ElementsAre(Time{2s}));
  builder.add(Event{Time{1s}});
  builder.commit();
  EXPECT_THAT(starts(), testing::ElementsAre(Time{1s}, Time{2s}, Time{4s}));
}

TEST(StoredCatalog, TakesTheLatestEdit) {
  MemoryRecording memory;
  const ProcessId process = memory.catalog().processes.add({.pid = 12, .rank = 0});
  EXPECT_EQ(memory.read().catalog().processes[process].exit_code, std::nullopt);
  memory.catalog().processes.edit(process).exit_code = 0;
  const Process read = memory.read().catalog().processes[process];
  EXPECT_EQ(read.exit_code, 0);
  EXPECT_EQ(read.rank, 0);
  EXPECT_EQ(read.pid, 12);
}

std::string refusal_of_chunks(const std::vector<Chunk>& chunks) {
  const auto memory = std::make_shared<MemoryChunks>();
  memory->commit(chunks);
  const auto recording = Recording::open(memory);
  return error_of(recording ? for_each_row(recording->events({}), [](const Event&) {}) : recording.error());
}

TEST(StoredIndex, MustBeTrueOfItsRows) {
  Chunk chunk = encode_chunk(std::vector<Event>{{Time{1s}}, {Time{2s}}});
  EXPECT_EQ(refusal_of_chunks({chunk}), "(no error)");
  chunk.info.first += 1ns;
  EXPECT_THAT(refusal_of_chunks({chunk}), testing::HasSubstr("a row lies outside its chunk"));
  chunk.info.first = Time::min();
  EXPECT_THAT(refusal_of_chunks({chunk}), testing::HasSubstr("its index holds a value that is out of range"));
}

// A chunk with no columns is that many rows of zeros.
TEST(StoredIndex, CannotAskForAllOfMemory) {
  const Chunk chunk{{.table = std::string(kEventsTable), .rows = kMostChunkRows}};
  EXPECT_THAT(refusal_of_chunks(std::vector(1025, chunk)), testing::HasSubstr("limit of 67,108,864 events"));
}

}  // namespace
}  // namespace warpglass::test
